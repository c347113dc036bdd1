/** The viewer's tabs, one for each block that was asked for. */

import { type Disposable, Uri, type WebviewPanel, window } from "vscode";
import type { Pipelines } from "../pipelines";
import { columnOf } from "../places";
import type { Server } from "../server";
import { page } from "./page";
import { ResultPanel } from "./panel";
import type { Target } from "./protocol";

const VIEW_TYPE = "spade.result";

export class ResultViewer implements Disposable {
  private readonly panels = new Set<ResultPanel>();
  private readonly assets: Uri;
  private readonly serializer: Disposable;

  constructor(
    extension: Uri,
    private readonly server: Server,
    private readonly pipelines: Pipelines,
  ) {
    this.assets = Uri.joinPath(extension, "dist");
    this.serializer = window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel, target?: Target) => (target ? this.adopt(panel, target) : panel.dispose()),
    });
  }

  show(target: Target): void {
    const panels = [...this.panels];
    const open = panels.find((each) => each.target.uri === target.uri && each.target.block === target.block);
    if (open) {
      open.panel.reveal();
      open.show({ preview: false, ...target });
      return;
    }
    const column = panels.at(-1)?.panel.viewColumn ?? columnOf(target.uri) + 1;
    this.adopt(window.createWebviewPanel(VIEW_TYPE, target.block, column, { retainContextWhenHidden: true }), target);
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private adopt(panel: WebviewPanel, target: Target): void {
    const adopted = new ResultPanel(panel, target, this.server, this.pipelines);
    this.panels.add(adopted);
    panel.onDidDispose(() => this.panels.delete(adopted));
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.assets] };
    panel.webview.html = page(panel.webview, this.assets);
  }
}
