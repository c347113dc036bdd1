/** What the extension and the graph's webview say to each other. */

import type { Graph } from "../protocol";

export interface ToWebview {
  uri: string;
  /** Null once the document is closed or is no longer a pipeline. */
  graph: Graph | null;
}

export type FromWebview =
  | { type: "ready" }
  | { type: "jump"; key: string }
  | { type: "jumpToSyntaxError" }
  | { type: "showResult"; id: string };
