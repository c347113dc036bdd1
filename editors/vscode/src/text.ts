import type { Table } from "./protocol";

/** Notifications and labels act on `[text](command:…)` and `$(icon)`; a zero-width space keeps both as text. */
export function literal(text: string): string {
  return text.replaceAll(/([\]$])\(/g, "$1\u200b(");
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function tableSize(table: Table): string {
  return `${count(table.rows, "row")}, ${count(table.columns.length, "column")}`;
}

/** The names, types and first rows in aligned columns. */
export function tableText(table: Table): string {
  const header = [table.columns.map(([name]) => name), table.columns.map(([, type]) => type)];
  const rows = [...header, ...table.head].map((row) => row.map((cell) => cell.replaceAll(/\s/g, " ")));
  const widths = table.columns.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const rule = widths.map((width) => "─".repeat(width));
  const lines = rows
    .toSpliced(header.length, 0, rule)
    .map((row) => widths.map((width, column) => (row[column] ?? "").padEnd(width)).join("  "));
  const hidden = table.rows - table.head.length;
  if (hidden > 0) lines.push(`… and ${count(hidden, "more row")}`);
  return lines.map((line) => line.trimEnd()).join("\n");
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
