/** Keeps VS Code's list of suggestions from taking the place of what the user has typed. */

import { CompletionItem, CompletionItemKind, CompletionList, commands, type Position, Range } from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/** Keys, and like them whatever has several lines. Nobody types these into a snippet's blank as a value. */
const STRUCTURE = [CompletionItemKind.Property, CompletionItemKind.Snippet];
/** The text before the cursor, in a placeholder and in a value of a JSON record. What is typed there begins a name. */
const BEGUN_NAME = /\$\{[^}]*$|\{\\?".*":\s*\\?"[^"]*$/;
const SUGGEST_AGAIN = { title: "Suggest", command: "editor.action.triggerSuggest" };

export const adjustSuggestions: Middleware["provideCompletionItem"] = async (document, at, context, token, next) => {
  const list = await next(document, at, context, token);
  if (token.isCancellationRequested) return list;
  // The server gives no list for another tool's YAML.
  const isOurs = list instanceof CompletionList;
  const isInName = BEGUN_NAME.test(document.lineAt(at).text.slice(0, at.character));
  const tabMovesOn = isOurs && !isInName && !list.items.some(isStructure);
  // With this, a key binding makes Tab go to the next blank of a snippet, where VS Code would accept a suggestion.
  await commands.executeCommand("setContext", "spade.tabMovesOn", tabMovesOn);
  if (!isOurs) return list;
  for (const item of list.items) if (item.kind === CompletionItemKind.Folder) item.command = SUGGEST_AGAIN;
  const hasTextBefore = document.lineAt(at).firstNonWhitespaceCharacterIndex < at.character;
  if (list.items.length === 0 && hasTextBefore) list.items.push(hiddenItem(at));
  return list;
};

function isStructure({ kind, insertText }: CompletionItem): boolean {
  const text = typeof insertText === "string" ? insertText : (insertText?.value ?? "");
  return text.includes("\n") || (kind !== undefined && STRUCTURE.includes(kind));
}

/**
 * An item that matches nothing. Given an empty list, VS Code offers the file's words, so that Enter turns `CSV` into
 * `csv`, and it does not ask again for keys that were typed while it waited.
 */
function hiddenItem(at: Position): CompletionItem {
  const item = new CompletionItem("\ue000");
  item.range = new Range(at.with({ character: 0 }), at);
  return item;
}
