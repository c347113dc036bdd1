/** Indents the line after a key. VS Code's own YAML only repeats the indentation of the line above. */

import { Disposable, IndentAction, languages, type OnEnterRule, window, workspace } from "vscode";
import type { Server } from "./server";

const RULES: OnEnterRule[] = [
  { beforeText: /^\s*[\w-]+:\s*([|>][+-]?\s*)?(\s#.*)?$/, action: { indentAction: IndentAction.Indent } },
  {
    beforeText: /^\s*- [\w-]+:\s*([|>][+-]?\s*)?(\s#.*)?$/,
    action: { indentAction: IndentAction.Indent, appendText: "  " },
  },
  // The entry's next key goes under its first.
  { beforeText: /^\s*- [\w-]+:\s/, action: { indentAction: IndentAction.None, appendText: "  " } },
];

/** Such rules hold for all YAML, so they are in force only while a pipeline or a manifest has the focus. */
export function indentAfterKeys(server: Server): Disposable {
  const ours = new Set<string>();
  let inForce: Disposable | undefined;
  const update = () => {
    inForce?.dispose();
    const isOurs = ours.has(window.activeTextEditor?.document.uri.toString() ?? "");
    inForce = isOurs ? languages.setLanguageConfiguration("yaml", { onEnterRules: RULES }) : undefined;
  };
  return Disposable.from(
    server.onDocumentKind(({ uri, kind }) => {
      if (kind === "other") ours.delete(uri);
      else ours.add(uri);
      update();
    }),
    workspace.onDidCloseTextDocument(({ uri }) => ours.delete(uri.toString())),
    window.onDidChangeActiveTextEditor(update),
    new Disposable(() => inForce?.dispose()),
  );
}
