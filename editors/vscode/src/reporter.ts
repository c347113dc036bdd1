/** Tells the user about runs: the status item, the output channel, and a notification at the end. */

import { commands, Disposable, StatusBarAlignment, ThemeColor, Uri, window } from "vscode";
import { notify } from "./notify";
import { fileName, type Pipelines } from "./pipelines";
import type { RunEventParams } from "./protocol";
import type { Server } from "./server";

const ICONS = {
  idle: "type-hierarchy-sub",
  running: "play",
  succeeded: "check",
  failed: "error",
  cancelled: "circle-slash",
};

export class Reporter implements Disposable {
  readonly output = window.createOutputChannel("Spade");
  private readonly status = window.createStatusBarItem("run", StatusBarAlignment.Left);
  private readonly subscriptions: Disposable;

  constructor(
    server: Server,
    private readonly pipelines: Pipelines,
  ) {
    this.status.name = "Spade";
    this.subscriptions = Disposable.from(
      this.output,
      this.status,
      server.onRunEvent((params) => this.report(params)),
      pipelines.onChanged(() => this.showStatus()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private report({ uri, event, text }: RunEventParams): void {
    if (event.event === "started") this.output.appendLine(`── ${fileName(uri)} ──`);
    if (text) this.output.appendLine(text);
    if (event.event === "finished") this.announce(uri);
  }

  private announce(uri: string): void {
    const run = this.pipelines.lastRun(uri);
    const command = (id: string) => () => commands.executeCommand(id, Uri.parse(uri));
    if (run?.finished?.status === "succeeded") {
      notify("info", `${fileName(uri)}: ${run.summary}.`, { "Open Results": command("spade.openResults") });
    } else if (run?.finished?.status === "failed") {
      const place = run.failure?.block ? ` at ${run.failure.block}` : "";
      notify("error", `${fileName(uri)} failed${place}: ${run.failure?.message ?? "see the output"}`, {
        ...(run.failure?.logs ? { "Open Logs": command("spade.openLogs") } : {}),
        "Show Output": () => this.output.show(),
      });
    }
  }

  private showStatus(): void {
    const uri = this.pipelines.current ?? this.pipelines.running[0];
    if (!uri) {
      this.status.hide();
      return;
    }
    const run = this.pipelines.lastRun(uri);
    const state = run ? (run.finished?.status ?? "running") : "idle";
    this.status.text = `$(${ICONS[state]}) Spade${run ? `: ${run.summary}` : ""}`;
    this.status.tooltip = `Show the ${run ? "run output" : "graph"} of ${fileName(uri)}`;
    this.status.command = run ? "spade.showOutput" : "spade.openGraph";
    this.status.backgroundColor = state === "failed" ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    this.status.show();
  }
}
