/** VS Code may discard a code action's command while it applies the action's edit, so we do both in one command. */

import { CodeAction, type Command, commands, type WorkspaceEdit, workspace } from "vscode";

export const EDIT_AND_RUN = "spade.editAndRun";

export function inOneStep(action: CodeAction | Command): CodeAction | Command {
  if (action instanceof CodeAction && action.edit && action.command) {
    action.command = { title: action.title, command: EDIT_AND_RUN, arguments: [action.edit, action.command] };
    action.edit = undefined;
  }
  return action;
}

export async function editAndRun(edit: WorkspaceEdit, { command, arguments: args = [] }: Command): Promise<void> {
  // VS Code saves a refactoring that spans several files. A new block could not run until its files were saved.
  if (await workspace.applyEdit(edit, { isRefactoring: true })) await commands.executeCommand(command, ...args);
}
