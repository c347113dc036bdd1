/** Where a pipeline is on the screen, and where its cursor is. */

import { Range, type TextEditor, Uri, ViewColumn, window } from "vscode";
import type { Block } from "./protocol";

export function editorOf(uri: string): TextEditor | undefined {
  const editors = [window.activeTextEditor, ...window.visibleTextEditors];
  return editors.find((editor) => editor?.document.uri.toString() === uri);
}

/** Not the active group, which may hold the pipeline's graph or a result. */
export function columnOf(uri: string): ViewColumn {
  return editorOf(uri)?.viewColumn ?? ViewColumn.One;
}

export async function goTo(uri: string, { start, end }: Block["range"]): Promise<void> {
  const selection = new Range(start.line, start.character, end.line, end.character);
  await window.showTextDocument(Uri.parse(uri), { viewColumn: columnOf(uri), selection });
}

export function blockAtCursor(editor: TextEditor | undefined, blocks: Block[]): Block | undefined {
  const line = editor?.selection.active.line ?? -1;
  return blocks.findLast(({ firstLine, range }) => (firstLine ?? range.start.line) <= line);
}
