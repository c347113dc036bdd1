/** The server's additions to LSP, as docs/server.md describes them. The webview imports this too. */

import type { Range } from "vscode-languageclient";

export type DocumentKind = "pipeline" | "manifest" | "other";

export interface DocumentKindParams {
  uri: string;
  kind: DocumentKind;
}

export interface Table {
  columns: [name: string, type: string][];
  rows: number;
  head: string[][];
}

export interface Artifact {
  output: string;
  path: string;
  files: number;
  table: Table | null;
}

export interface Failure {
  event: "failure";
  message: string;
  block: string | null;
  logs: string | null;
}

export interface Finished {
  event: "finished";
  status: "succeeded" | "failed" | "cancelled";
  seconds: number;
}

/** The runner's events, with the fields that we read. */
export type RunEvent =
  | { event: "started"; blocks: string[]; logs: string }
  | { event: "notice" }
  | { event: "progress"; block: string; state: BlockState }
  | { event: "outputs"; block: string; artifacts: Artifact[]; published: boolean }
  | Failure
  | Finished;

export interface RunEventParams {
  uri: string;
  event: RunEvent;
  text: string;
}

export type BlockState = "waiting" | "running" | "done" | "cached" | "failed" | "stopped";

export interface Block {
  key: string;
  id: string;
  name: string;
  kind: "standard" | "map" | "reduce";
  context: string[];
  range: Range;
  problems: { severity: "error" | "warning"; message: string }[];
  run: { state: BlockState; text: string } | null;
}

export interface Edge {
  from: string;
  to: string;
  output: string | null;
  input: string | null;
  broadcast: boolean;
}

export interface Graph {
  outline: string;
  blocks: Block[];
  edges: Edge[];
}
