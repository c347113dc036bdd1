/** The server's additions to LSP, as docs/server.md describes them. The webview imports this too. */

import type { Range } from "vscode-languageclient";

export type DocumentKind = "pipeline" | "manifest" | "other";

export interface DocumentKindParams {
  uri: string;
  kind: DocumentKind;
}

export interface RunResult {
  block: string;
  output: string;
  path: string;
  size: string;
  preview: string | null;
}

export interface RunFailure {
  headline: string;
  cause: string;
  /** The line in which the block's own program says what went wrong. */
  error?: string | null;
  logs: string | null;
  keys?: string[];
}

/** With the fields that we read. The optional ones are absent if the server is older than the extension. */
export interface RunStatus {
  uri: string;
  state: "running" | "succeeded" | "failed" | "cancelled";
  summary: string;
  headline: string;
  log: string;
  logs: string | null;
  results: RunResult[];
  failures: RunFailure[];
  partial?: boolean;
  dryRun?: boolean;
  earlierFailures?: RunFailure[];
  warnings?: number;
  outOfDate?: number;
}

export function allFailures({ failures, earlierFailures = [] }: RunStatus): RunFailure[] {
  return [...failures, ...earlierFailures];
}

export interface Refusal {
  /** Empty for a double click. */
  message: string;
  range: Range | null;
  alreadyRunning: boolean;
}

export interface RunAnswer {
  refusal?: Refusal | null;
}

export type BlockState = "waiting" | "running" | "done" | "cached" | "failed" | "stopped";

export interface Block {
  key: string;
  id: string;
  name: string;
  kind: "standard" | "map" | "reduce";
  context: string[];
  range: Range;
  /** Of its entry, or of the comment that leads it. */
  firstLine?: number;
  problems: { severity: "error" | "warning"; message: string }[];
  run: {
    state: BlockState;
    text: string;
    partial?: boolean;
    outOfDate?: string[];
    warnings?: string[];
    error?: string | null;
  } | null;
}

export interface Edge {
  from: string;
  to: string;
  output: string | null;
  input: string | null;
  broadcast: boolean;
}

export interface Param {
  name: string;
  default: string;
}

export interface Graph {
  outline: string;
  blocks: Block[];
  edges: Edge[];
  /** Absent if the server is older than the extension. */
  params?: Param[];
  /** One that kept a part of the file from being read. */
  syntaxError?: { message: string; range: Range } | null;
}
