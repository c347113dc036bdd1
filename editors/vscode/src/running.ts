/** What comes before and after the server's commands to run and to cancel, wherever the user gave them. */

import { commands, window, workspace } from "vscode";
import { ask, notify } from "./notify";
import { fileName, type Pipelines } from "./pipelines";
import { goTo } from "./places";
import type { Refusal, RunAnswer } from "./protocol";
import type { Server } from "./server";
import { count, literal } from "./text";

/** Cancel takes the place of Run, and so would get the second click. */
const DOUBLE_CLICK_MILLISECONDS = 500;
const FILES_NAMED = 10;
const SAVE = "Save and Run";
const SKIP = "Run Without Saving";

export class Running {
  private readonly startedAt = new Map<string, number>();
  /** URIs of the pipelines whose unsaved files are being asked about. */
  private readonly preparing = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly pipelines: Pipelines,
  ) {
    server.intercept("spade.run", ([uri, options], send) => this.run(String(uri), options, send));
    server.intercept("spade.cancel", ([uri], send) => (this.hasJustStarted(String(uri)) ? undefined : send()));
  }

  /** Cancels the given pipeline's run, or the current one's. It never picks another by itself. */
  async cancel(given?: string): Promise<void> {
    const { current, running } = this.pipelines;
    const uri = given ?? running.find((each) => each === current) ?? (await pickRun(running));
    if (uri) await commands.executeCommand("spade.cancel", uri);
  }

  private async run(uri: string, options: unknown, send: () => Promise<unknown>): Promise<unknown> {
    if (this.preparing.has(uri)) return undefined;
    if (!this.pipelines.running.includes(uri)) {
      this.preparing.add(uri);
      const mayStart = await this.offerToSave(uri, options).finally(() => this.preparing.delete(uri));
      if (!mayStart) return undefined;
      this.startedAt.set(uri, Date.now());
    }
    const answer = (await send()) as RunAnswer | null;
    if (answer?.refusal?.message) explain(uri, answer.refusal);
    return answer;
  }

  /** A run takes the pipeline from its buffer, but data and code from the disk. Returns whether to go on. */
  private async offerToSave(uri: string, options: unknown): Promise<boolean> {
    const dirty = workspace.textDocuments.filter((each) => each.isDirty && each.uri.toString() !== uri);
    if (dirty.length === 0) return true;
    const uris = dirty.map((each) => each.uri.toString());
    const needed = await this.server.neededFiles(uri, uris, options);
    const unsaved = dirty.filter((each) => needed.includes(each.uri.toString()));
    if (unsaved.length === 0) return true;
    const names = unsaved.slice(0, FILES_NAMED).map((each) => workspace.asRelativePath(each.uri));
    const question = `${fileName(uri)} uses ${count(unsaved.length, "file")} with unsaved changes.`;
    const choice = await ask(question, `A run reads what is on disk:\n${names.join("\n")}`, [SAVE, SKIP]);
    if (choice !== SAVE) return choice === SKIP;
    return (await Promise.all(unsaved.map((each) => each.save()))).every(Boolean);
  }

  private hasJustStarted(uri: string): boolean {
    return Date.now() - (this.startedAt.get(uri) ?? 0) < DOUBLE_CLICK_MILLISECONDS;
  }
}

async function pickRun(running: string[]): Promise<string | undefined> {
  if (running.length === 0) return void notify("info", "Nothing is running.");
  const choices = running.map((uri) => ({ label: literal(fileName(uri)), uri }));
  return (await window.showQuickPick(choices, { placeHolder: "This pipeline is not running. Cancel another?" }))?.uri;
}

function explain(uri: string, { message, range, alreadyRunning }: Refusal): void {
  notify(alreadyRunning ? "info" : "error", message, range ? { "Go to Error": () => goTo(uri, range) } : {});
}
