/** One tab of the viewer. It keeps its webview supplied with one block's result. */

import {
  CancellationTokenSource,
  commands,
  Disposable,
  env,
  Uri,
  ViewColumn,
  type WebviewPanel,
  workspace,
} from "vscode";
import { fileName, type Pipelines } from "../pipelines";
import type { Server } from "../server";
import { literal, reason } from "../text";
import { chooseAnother } from "./choosing";
import type { Action, FromViewer, Heading, ToViewer } from "./messages";
import type { BlockResult, Content, Target } from "./protocol";
import { currentId } from "./renaming";

/** Keystrokes come faster than a result is worth looking up. */
const REFRESH_MILLISECONDS = 200;

export class ResultPanel {
  private result: BlockResult | undefined;
  /** Of the content that the webview has, or is about to get. */
  private shown: { version: string; loading: CancellationTokenSource } | undefined;
  private readonly questions = new Map<number, CancellationTokenSource>();
  /** Of the pipeline's blocks, when it last had the one that is shown. */
  private ids: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  private refreshes = 0;
  private wasRunning = false;
  private isDisposed = false;

  constructor(
    readonly panel: WebviewPanel,
    public target: Target,
    private readonly server: Server,
    private readonly pipelines: Pipelines,
  ) {
    const onPipeline = (uri: string) => uri === this.target.uri && this.refreshSoon();
    const subscriptions = Disposable.from(
      server.onChecked(onPipeline),
      server.onResultsChanged(onPipeline),
      server.onRunStatus(({ uri }) => this.wasRunning !== this.isRunning && onPipeline(uri)),
      // What was being read has failed, so the next server must read it again.
      server.onStopped(() => this.forgetContent()),
      panel.onDidChangeViewState(() => this.refreshSoon()),
      panel.webview.onDidReceiveMessage((message: FromViewer) => this.receive(message)),
    );
    panel.onDidDispose(() => {
      this.isDisposed = true;
      clearTimeout(this.timer);
      for (const source of [this.shown?.loading, ...this.questions.values()]) source?.cancel();
      subscriptions.dispose();
    });
  }

  private get isRunning(): boolean {
    return this.pipelines.running.includes(this.target.uri);
  }

  show(change: Partial<Target>): void {
    this.target = { ...this.target, ...change };
    void this.refresh();
  }

  private receive(message: FromViewer): unknown {
    switch (message.type) {
      case "ready":
        this.forgetContent();
        return this.refresh();
      case "action":
        return this.act(message.action);
      case "copy":
        return env.clipboard.writeText(message.text);
      case "ask":
        return this.answer(message.id, message.method, message.params);
      case "cancel":
        return this.questions.get(message.id)?.cancel();
    }
  }

  private refreshSoon(): void {
    if (!this.panel.visible) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.refresh();
    }, REFRESH_MILLISECONDS);
  }

  private async refresh(): Promise<void> {
    const turn = ++this.refreshes;
    this.wasRunning = this.isRunning;
    try {
      await openPipeline(this.target.uri);
      await this.followRename();
      const { target } = this;
      const result = await this.server.request<BlockResult>("spade/result", target);
      if (turn !== this.refreshes) return;
      this.result = result;
      this.post(heading(target, result, this.isRunning));
      if (result.version !== this.shown?.version) await this.load(result);
    } catch (error) {
      if (turn !== this.refreshes) return;
      this.forgetContent();
      this.result = undefined;
      this.post({ type: "refusal", message: reason(error) });
    }
  }

  private async followRename(): Promise<void> {
    const ids = (await this.server.graph(this.target.uri))?.blocks.map(({ id }) => id) ?? [];
    const block = currentId(this.target.block, this.ids, ids);
    if (!ids.includes(block)) return;
    this.ids = ids;
    this.target = { ...this.target, block };
    if (!this.isDisposed) this.panel.title = block;
  }

  private async load({ version, path }: BlockResult): Promise<void> {
    this.forgetContent();
    const loading = new CancellationTokenSource();
    this.shown = { version, loading };
    this.post({ type: "loading" });
    const content = path
      ? await this.server
          .request<Content>("spade/content", { path }, loading.token)
          .catch((error: unknown) => ({ facts: [], notes: [reason(error)] }))
      : { facts: [], notes: [] };
    if (!loading.token.isCancellationRequested) this.post({ type: "content", content });
  }

  private forgetContent(): void {
    this.shown?.loading.cancel();
    this.shown = undefined;
  }

  private async answer(id: number, method: string, params: object): Promise<void> {
    const source = new CancellationTokenSource();
    this.questions.set(id, source);
    try {
      const answer = await this.server.request(method, { ...params, path: this.result?.path ?? "" }, source.token);
      this.post({ type: "answer", id, answer });
    } catch (error) {
      this.post({ type: "answer", id, failure: reason(error) });
    }
    this.questions.delete(id);
  }

  private async act(action: Action): Promise<unknown> {
    const { result, target } = this;
    if (!result) return;
    switch (action) {
      case "previousItem":
      case "nextItem": {
        const neighbour = result.items[itemIndex(result) + (action === "nextItem" ? 1 : -1)];
        if (!neighbour) return;
        // The next click may come before the server's answer.
        result.item = neighbour.keys;
        return this.show({ item: neighbour.keys });
      }
      case "pickItem": {
        const choices = result.items.map(({ keys, failed }) => ({
          label: literal(keys.join(" > ")),
          description: failed ? "failed" : undefined,
          keys,
        }));
        const choice = await chooseAnother(choices, itemIndex(result), "Which item?");
        return choice && this.show({ item: choice.keys });
      }
      case "pickFile": {
        const choices = result.files.map((file) => ({ label: literal(file), file }));
        const choice = await chooseAnother(choices, fileIndex(result), "Which file?");
        return choice && this.show({ file: choice.file });
      }
      case "togglePreview":
        return this.show({ preview: !target.preview });
      case "run":
        this.target = { ...target, preview: false };
        return commands.executeCommand("spade.run", target.uri, { until: result.block });
      case "openFile":
        return result.path && commands.executeCommand("vscode.open", Uri.file(result.path), ViewColumn.Active);
    }
  }

  private post(message: ToViewer): void {
    if (!this.isDisposed) void this.panel.webview.postMessage(message);
  }
}

/** The server answers only for an open document, which needs no tab. */
async function openPipeline(uri: string): Promise<void> {
  try {
    await workspace.openTextDocument(Uri.parse(uri));
  } catch {
    throw new Error(`${fileName(uri)} cannot be opened. It may have been moved or deleted.`);
  }
}

function heading(target: Target, result: BlockResult, isRunning: boolean): Heading {
  const { items, files, ...rest } = result;
  return {
    type: "heading",
    target,
    result: rest,
    items: { index: itemIndex(result), count: items.length },
    files: { index: fileIndex(result), count: files.length },
    failedItems: items.filter(({ failed }) => failed).length,
    isRunning,
  };
}

function fileIndex({ files, file }: BlockResult): number {
  return files.indexOf(file ?? "");
}

function itemIndex({ items, item }: BlockResult): number {
  return items.findIndex(({ keys }) => keys.every((key, depth) => key === item[depth]));
}
