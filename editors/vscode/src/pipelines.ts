/** Which documents are pipelines, which of them the user is working on, and the last run of each. */

import path from "node:path";
import { commands, Disposable, EventEmitter, Uri, window, workspace } from "vscode";
import type { RunStatus } from "./protocol";
import type { Server } from "./server";

export class Pipelines implements Disposable {
  /** URIs, the one that was last active at the end. */
  private readonly open = new Set<string>();
  private readonly runs = new Map<string, RunStatus>();
  /** URIs with a dry run under way. It can be cancelled, but never becomes the last run. */
  private readonly dryRuns = new Set<string>();
  private readonly changed = new EventEmitter<void>();
  private readonly subscriptions: Disposable;
  readonly onChanged = this.changed.event;

  constructor(server: Server) {
    this.subscriptions = Disposable.from(
      this.changed,
      server.onDocumentKind(({ uri, kind }) => {
        if (kind === "pipeline") this.open.add(uri);
        else this.open.delete(uri);
        this.update();
      }),
      server.onRunStatus((status) => (status.dryRun ? this.recordDryRun(status) : this.record(status))),
      server.onResultsChanged(async (uri) => {
        const status = await server.lastRun(uri);
        if (status) this.record(status);
        else if (this.runs.delete(uri)) this.update();
      }),
      server.onStopped(() => {
        this.open.clear();
        this.dryRuns.clear();
        for (const uri of this.running) this.runs.delete(uri);
        this.update();
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.open.delete(uri.toString()) && this.update()),
      window.onDidChangeActiveTextEditor(() => this.update()),
    );
  }

  /** The active pipeline. It stays current while the user looks at its graph, a log or a result. */
  get current(): string | undefined {
    return [...this.open].at(-1);
  }

  get running(): string[] {
    const runs = [...this.runs].filter(([, run]) => run.state === "running").map(([uri]) => uri);
    return [...runs, ...this.dryRuns];
  }

  lastRun(uri: string): RunStatus | undefined {
    return this.runs.get(uri);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private record(status: RunStatus): void {
    const hasNewState = status.state !== this.runs.get(status.uri)?.state;
    this.runs.set(status.uri, status);
    if (hasNewState) this.update();
    else this.changed.fire();
  }

  private recordDryRun({ uri, state }: RunStatus): void {
    if (state === "running") this.dryRuns.add(uri);
    else this.dryRuns.delete(uri);
    this.update();
  }

  private update(): void {
    const active = window.activeTextEditor?.document.uri.toString();
    if (active && this.open.delete(active)) this.open.add(active);
    const menuContext = {
      "spade.pipelines": resourcePaths([...this.open]),
      "spade.running": resourcePaths(this.running),
      "spade.hasPipeline": this.open.size > 0,
      "spade.hasRun": this.running.length > 0,
    };
    for (const [key, value] of Object.entries(menuContext)) void commands.executeCommand("setContext", key, value);
    this.changed.fire();
  }
}

/** With its folder's name, where the file's alone would not tell which pipeline it is. */
export function fileName(uri: string): string {
  const { dir, base } = path.posix.parse(Uri.parse(uri).path);
  const isNamesake = (other: Uri) => path.posix.basename(other.path) === base && path.posix.dirname(other.path) !== dir;
  const isAmbiguous =
    /^pipeline(\.spade)?\.ya?ml$/.test(base) ||
    workspace.textDocuments.some((each) => each.uri.scheme === "file" && isNamesake(each.uri));
  return isAmbiguous ? path.posix.join(path.posix.basename(dir), base) : base;
}

/** A menu's `resourcePath` is the native path in a local window, and the URI's path in a remote one. */
function resourcePaths(uris: string[]): string[] {
  return uris.map((uri) => Uri.parse(uri)).flatMap((uri) => [uri.fsPath, uri.path]);
}
