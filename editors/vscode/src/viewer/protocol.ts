/** The server's requests for the result viewer, as docs/server.md describes them. The webview imports this too. */

/** Which result to show. */
export interface Target {
  uri: string;
  block: string;
  item?: string[];
  file?: string;
  preview?: boolean;
}

export interface BlockResult {
  block: string;
  origin: "run" | "preview";
  hasRun: boolean;
  heading: string;
  outOfDate: string[];
  remarks: string[];
  items: { keys: string[]; failed: boolean }[];
  item: string[];
  files: string[];
  file: string | null;
  path: string | null;
  version: string;
}

export interface Column {
  name: string;
  type: string;
  isNumeric: boolean;
  isSortable: boolean;
  width: number;
}

export interface Table {
  rows: number;
  columns: Column[];
}

export interface Outline {
  width: number;
  height: number;
  areas: string;
  lines: string;
  points: string;
}

export interface Content {
  facts: string[];
  notes: string[];
  table?: Table;
  outline?: Outline;
  image?: string;
  text?: string;
}

export interface Rows {
  total: number;
  numbers: number[];
  cells: (string | null)[][];
}

export interface Distribution {
  kind: "histogram" | "values";
  bars: { label: string; count: number }[];
  rows: number;
  missing: number;
  summary: string;
}

/** The requests about a table, without its path. */
export interface TableRequests {
  "spade/rows": {
    params: { start: number; count: number; sort?: string; descending?: boolean; search: string };
    answer: Rows;
  };
  "spade/distribution": { params: { column: string; search: string }; answer: Distribution };
}
