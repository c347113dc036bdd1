/** Tells the user about runs: the status item, the output channel, and a notification at the end. */

import { commands, Disposable, StatusBarAlignment, ThemeColor, Uri, window } from "vscode";
import { notify } from "./notify";
import { fileName, type Pipelines } from "./pipelines";
import type { RunStatus } from "./protocol";
import type { Server } from "./server";
import { literal } from "./text";

const ICONS = {
  idle: "type-hierarchy-sub",
  running: "play",
  succeeded: "check",
  partial: "pie-chart",
  warning: "warning",
  outdated: "history",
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
      server.onRunStatus((status) => this.report(status)),
      pipelines.onChanged(() => this.showStatus()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private report(run: RunStatus): void {
    const { uri, state, headline, log, results, dryRun, failures } = run;
    const [failure] = failures;
    const command = (id: string) => () => commands.executeCommand(id, Uri.parse(uri));
    if (log) this.output.appendLine(log);
    if (dryRun) {
      if (state !== "running") this.output.show(true);
      if (state === "failed") notify("error", failureMessage(run));
    } else if (state === "succeeded") {
      notify(hasProblems(run) ? "warning" : "info", `${headline}.`, {
        "Open Results": command("spade.openResults"),
        ...(hasProblems(run)
          ? { "Show Problems": () => commands.executeCommand("workbench.panel.markers.view.focus") }
          : {}),
      });
    } else if (state === "failed") {
      notify("error", failureMessage(run), {
        ...(failure?.logs ? { "Open Logs": command("spade.openLogs") } : {}),
        ...(results.length > 0 ? { "Open Results": command("spade.openResults") } : {}),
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
    const icon = ICONS[run ? look(run) : "idle"];
    this.status.text = `$(${icon}) Spade${run ? `: ${literal(run.summary)}` : ""}`;
    this.status.tooltip = `Show the ${run ? "run output" : "graph"} of ${fileName(uri)}`;
    this.status.command = run ? "spade.showOutput" : "spade.openGraph";
    this.status.backgroundColor = run?.state === "failed" ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    this.status.show();
  }
}

function hasProblems({ warnings, earlierFailures }: RunStatus): boolean {
  return Boolean(warnings || earlierFailures?.length);
}

function look(run: RunStatus): keyof typeof ICONS {
  if (run.state !== "succeeded") return run.state;
  if (run.outOfDate) return "outdated";
  if (hasProblems(run)) return "warning";
  return run.partial ? "partial" : "succeeded";
}

function failureMessage({ headline, failures: [failure] }: RunStatus): string {
  if (!failure) return `${headline}: see the output`;
  const item = failure.keys?.length ? `in item ${failure.keys.join(" > ")}, ` : "";
  return `${headline}: ${item}${failure.error ?? failure.cause}`;
}
