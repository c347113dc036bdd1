/** Opens what a run left behind. */

import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { commands, type QuickPickItem, Uri, ViewColumn, window } from "vscode";
import { notify } from "./notify";
import type { RunStatus } from "./protocol";
import { literal } from "./text";

export async function openLogs(run: RunStatus): Promise<void> {
  const failed = run.failures.flatMap(({ headline, logs }) => (logs ? [{ label: literal(headline), logs }] : []));
  const choice = failed.length > 1 ? await window.showQuickPick(failed, { placeHolder: "Which failure?" }) : failed[0];
  if (failed.length > 0 && !choice) return;
  const folder = choice?.logs ?? run.logs;
  if (folder) await openFileIn(folder, "Which log?", "The blocks of the last run printed nothing.");
  else notify("info", "The last run ended before any block started.");
}

/** Offers the files under `folder` that have any content. */
async function openFileIn(folder: string, question: string, whenEmpty: string): Promise<void> {
  const names = (await readdir(folder, { recursive: true })).sort(new Intl.Collator("en", { numeric: true }).compare);
  const entries = await Promise.all(names.map(async (name) => ({ name, info: await stat(path.join(folder, name)) })));
  const choices = entries
    .filter(({ info }) => info.isFile() && info.size > 0)
    .map(({ name }) => ({ label: literal(name), name }));
  const choice = await choose(choices, question, whenEmpty);
  if (choice) await open(Uri.file(path.join(folder, choice.name)));
}

async function choose<T extends QuickPickItem>(choices: T[], question: string, whenEmpty: string) {
  if (choices.length === 0) notify("info", whenEmpty);
  return choices.length > 1 ? window.showQuickPick(choices, { placeHolder: question }) : choices[0];
}

function open(uri: Uri): Thenable<unknown> {
  return commands.executeCommand("vscode.open", uri, ViewColumn.Beside);
}
