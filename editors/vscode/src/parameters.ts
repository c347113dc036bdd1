/** Asks which of a pipeline's `params` a run should override. */

import { type QuickPickItem, window } from "vscode";
import type { Param } from "./protocol";
import { literal } from "./text";

type Overrides = Map<string, string>;

export class ParameterPicker {
  /** By URI, so that the next run needs only the value that changes. */
  private readonly lastChosen = new Map<string, Overrides>();

  /** Gives nothing if the user backs out. */
  async pick(uri: string, params: Param[]): Promise<Record<string, string> | undefined> {
    const overrides: Overrides = new Map(
      [...(this.lastChosen.get(uri) ?? [])].filter(([name]) => params.some((param) => param.name === name)),
    );
    this.lastChosen.set(uri, overrides);
    for (;;) {
      const choices: (QuickPickItem & { param?: Param })[] = [
        { label: "$(play) Run", description: "with these values" },
        ...params.map((param) => choiceOf(param, overrides.get(param.name))),
      ];
      const choice = await window.showQuickPick(choices, { placeHolder: "Choose a parameter to change, or run" });
      if (!choice?.param) return choice && Object.fromEntries(overrides);
      await change(choice.param, overrides);
    }
  }
}

function choiceOf(param: Param, override: string | undefined) {
  const description = override === undefined ? "" : literal(`default: ${param.default}`);
  return { label: literal(`${param.name} = ${override ?? param.default}`), description, param };
}

async function change(param: Param, overrides: Overrides): Promise<void> {
  const value = await window.showInputBox({
    value: overrides.get(param.name) ?? param.default,
    prompt: literal(`The value of ${param.name} for this run.`),
  });
  if (value === param.default) overrides.delete(param.name);
  else if (value !== undefined) overrides.set(param.name, value);
}
