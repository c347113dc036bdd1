/** Diagnostics link to a heading of a local Markdown page, which VS Code would open as source, at its top. */

import { commands, type Diagnostic, Uri } from "vscode";

export const OPEN_RULE = "spade.openRule";

export function linkToRule(diagnostic: Diagnostic): Diagnostic {
  if (typeof diagnostic.code === "object" && diagnostic.code.target.scheme === "file") {
    const query = encodeURIComponent(JSON.stringify([diagnostic.code.target.toString()]));
    diagnostic.code.target = Uri.from({ scheme: "command", path: OPEN_RULE, query });
  }
  return diagnostic;
}

export function openRule(link: string): Thenable<unknown> {
  return commands.executeCommand("markdown.showPreviewToSide", Uri.parse(link));
}
