/** What the extension and the viewer's webview say to each other. */

import type { BlockResult, Content, TableRequests, Target } from "./protocol";

export type Action = "previousItem" | "pickItem" | "nextItem" | "pickFile" | "togglePreview" | "run" | "openFile";

export interface Place {
  index: number;
  count: number;
}

export interface Heading {
  type: "heading";
  /** The webview stores it, so that it comes back after a reload. */
  target: Target;
  /** Without its lists, which may be long. */
  result: Omit<BlockResult, "items" | "files">;
  items: Place;
  files: Place;
  failedItems: number;
  isRunning: boolean;
}

export type ToViewer =
  | Heading
  | { type: "loading" }
  | { type: "content"; content: Content }
  | { type: "refusal"; message: string }
  | { type: "answer"; id: number; answer?: unknown; failure?: string };

export type FromViewer =
  | { type: "ready" }
  | { type: "action"; action: Action }
  | { type: "copy"; text: string }
  | { type: "ask"; id: number; method: keyof TableRequests; params: object }
  | { type: "cancel"; id: number };
