import { window } from "vscode";
import { literal } from "./text";

type Level = "info" | "warning" | "error";

const show: Record<Level, (message: string, ...titles: string[]) => Thenable<string | undefined>> = {
  info: window.showInformationMessage,
  warning: window.showWarningMessage,
  error: window.showErrorMessage,
};

/** Every notification goes through here, so that no file can put a link in one. `buttons` maps titles to actions. */
export function notify(level: Level, message: string, buttons: Record<string, () => unknown> = {}): void {
  void show[level](literal(message), ...Object.keys(buttons)).then((title) => title && buttons[title]?.());
}

/** A dialog, which shows its text as it is. Gives nothing if the user cancels. */
export function ask(question: string, detail: string, answers: string[]): Thenable<string | undefined> {
  return window.showWarningMessage(question, { modal: true, detail }, ...answers);
}
