/** Opens the logs that a run left behind. */

import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { commands, type QuickPickItem, Uri, ViewColumn, window } from "vscode";
import { notify } from "./notify";
import { allFailures, type RunStatus } from "./protocol";
import { literal } from "./text";

export async function openLogs(run: RunStatus): Promise<void> {
  const failed = allFailures(run).flatMap(({ headline, logs }) => (logs ? [{ label: literal(headline), logs }] : []));
  const folder = failed.length > 0 ? (await choose(failed, "Which failure?"))?.logs : run.logs;
  if (folder) await openLogIn(folder);
  else if (failed.length === 0) notify("info", "The last run ended before any block started.");
}

async function openLogIn(folder: string): Promise<void> {
  const names = await filesWithContent(folder);
  if (!names) return notify("info", "These logs have been removed. Run the pipeline again to get new ones.");
  if (names.length === 0) return notify("info", "The blocks of the last run printed nothing.");
  const choices = names.map((name) => ({ label: literal(name), name }));
  const choice = await choose(choices, "Which log?");
  if (choice) await commands.executeCommand("vscode.open", Uri.file(path.join(folder, choice.name)), ViewColumn.Beside);
}

/** Nothing if the folder is gone. A link in it may lead nowhere, once the cache has dropped its target. */
async function filesWithContent(folder: string): Promise<string[] | undefined> {
  const names = await readdir(folder, { recursive: true }).catch(() => undefined);
  if (!names) return undefined;
  const found = await Promise.all(names.map((name) => stat(path.join(folder, name)).catch(() => undefined)));
  return names
    .filter((_, index) => found[index]?.isFile() && found[index].size > 0)
    .sort(new Intl.Collator("en", { numeric: true }).compare);
}

async function choose<T extends QuickPickItem>(choices: T[], question: string): Promise<T | undefined> {
  return choices.length > 1 ? window.showQuickPick(choices, { placeHolder: question }) : choices[0];
}
