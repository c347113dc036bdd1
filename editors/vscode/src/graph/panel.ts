/** The panel beside the editor, which keeps its webview supplied with the current pipeline's graph. */

import { commands, Disposable, Uri, ViewColumn, type Webview, type WebviewPanel, window } from "vscode";
import { fileName, type Pipelines } from "../pipelines";
import { goTo } from "../places";
import type { Block, Graph } from "../protocol";
import type { Server } from "../server";
import { reason } from "../text";
import type { FromWebview, ToWebview } from "./messages";

/** Keystrokes and run statuses come faster than a graph is worth redrawing. */
const REFRESH_MILLISECONDS = 100;

export class GraphPanel implements Disposable {
  private panel: WebviewPanel | undefined;
  private uri = "";
  private graph: Graph | null = null;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: Disposable;

  constructor(
    private readonly extension: Uri,
    private readonly server: Server,
    pipelines: Pipelines,
  ) {
    let current = pipelines.current;
    this.subscriptions = Disposable.from(
      server.onChecked((uri) => uri === this.uri && this.refreshSoon()),
      pipelines.onChanged(() => {
        if (pipelines.current !== current) this.uri = pipelines.current ?? this.uri;
        current = pipelines.current;
        this.refreshSoon();
      }),
    );
  }

  show(uri: string): void {
    this.uri = uri;
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.createPanel();
    this.refreshSoon();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.panel?.dispose();
    this.subscriptions.dispose();
  }

  private createPanel(): WebviewPanel {
    const assets = Uri.joinPath(this.extension, "dist");
    const panel = window.createWebviewPanel(
      "spade.graph",
      "Graph",
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [assets], retainContextWhenHidden: true },
    );
    panel.webview.html = page(panel.webview, assets);
    panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message));
    panel.onDidChangeViewState(() => this.refreshSoon());
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return panel;
  }

  private refreshSoon(): void {
    if (!this.panel?.visible) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.refresh().catch((error: unknown) => this.server.log.error(`No graph: ${reason(error)}`));
    }, REFRESH_MILLISECONDS);
  }

  private async refresh(): Promise<void> {
    const uri = this.uri;
    const graph = await this.server.graph(uri);
    if (!this.panel || uri !== this.uri) return;
    this.graph = graph;
    this.panel.title = `Graph of ${fileName(uri)}`;
    await this.panel.webview.postMessage({ uri, graph } satisfies ToWebview);
  }

  private receive(message: FromWebview): unknown {
    switch (message.type) {
      case "ready":
        return this.refreshSoon();
      case "jump":
        return this.jump(this.graph?.blocks.find(({ key }) => key === message.key)?.range);
      case "jumpToSyntaxError":
        return this.jump(this.graph?.syntaxError?.range);
      case "showResult":
        return commands.executeCommand("spade.showResult", this.uri, message.id);
    }
  }

  private async jump(range: Block["range"] | undefined): Promise<void> {
    if (range) await goTo(this.uri, range);
  }
}

/** Nothing of the user's goes into this markup: the script sets all of that as text. */
function page(webview: Webview, assets: Uri): string {
  const asset = (name: string) => webview.asWebviewUri(Uri.joinPath(assets, name));
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; base-uri 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${asset("graph.css")}">
    <title>Pipeline graph</title>
  </head>
  <body>
    <main id="viewport">
      <div id="canvas">
        <div id="boxes"></div>
        <svg class="wires" aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0 0 8 4 0 8z"/>
          </marker>
          <g id="edges"></g>
        </svg>
        <div id="captions"></div>
        <div id="labels"></div>
        <div id="blocks"></div>
      </div>
    </main>
    <button id="syntax-error" hidden></button>
    <pre id="notice" hidden></pre>
    <nav>
      <button id="zoom-out" title="Zoom out" aria-label="Zoom out">−</button>
      <button id="zoom-in" title="Zoom in" aria-label="Zoom in">+</button>
      <button id="fit" title="Show the whole graph">Fit</button>
    </nav>
    <script nonce="${nonce}" src="${asset("graph.js")}"></script>
  </body>
</html>`;
}
