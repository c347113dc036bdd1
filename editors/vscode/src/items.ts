/** Asks which item a run should be for. */

import { window } from "vscode";
import type { RunFailure } from "./protocol";
import { literal } from "./text";

/** A key for each level of maps, outermost first. Gives nothing if the user backs out. */
export async function pickItem(levels: number, failures: RunFailure[]): Promise<string[] | undefined> {
  const failed = new Map(
    failures.flatMap(({ keys, cause, error }) =>
      keys?.length
        ? [[JSON.stringify(keys), { label: literal(keys.join(" > ")), description: literal(error ?? cause), keys }]]
        : [],
    ),
  );
  if (failed.size === 0) return askForKeys(levels);
  const another = { label: "$(edit) Another item…", alwaysShow: true, keys: undefined };
  const choice = await window.showQuickPick([...failed.values(), another], {
    placeHolder: "Which of the failed items?",
  });
  return choice && (choice.keys ?? askForKeys(levels));
}

async function askForKeys(levels: number): Promise<string[] | undefined> {
  const keys: string[] = [];
  while (keys.length < levels) {
    const isOutermost = keys.length === 0;
    const key = await window.showInputBox({
      prompt: isOutermost
        ? "The key of the item to run."
        : literal(`The key of an item inside ${keys.join(" > ")}, or nothing for all of them.`),
      validateInput: (text) => (isOutermost && !text ? "Give a key." : undefined),
    });
    if (key === undefined) return undefined;
    if (!key) break;
    keys.push(key);
  }
  return keys;
}
