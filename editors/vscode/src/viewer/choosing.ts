/** Asks which block, item or file to show. */

import { type QuickPickItem, window } from "vscode";
import { fileName } from "../pipelines";
import { blockAtCursor, editorOf } from "../places";
import type { Block, RunStatus } from "../protocol";
import type { Server } from "../server";
import { literal } from "../text";

/** The block at the cursor is offered first. */
export async function chooseBlock(uri: string, server: Server): Promise<string | undefined> {
  const blocks = (await server.graph(uri))?.blocks ?? [];
  const atCursor = blockAtCursor(editorOf(uri), blocks);
  return choose(uri, [...new Set([...(atCursor ? [atCursor] : []), ...blocks])]);
}

/** Among those that the last run ended at or, after a reload, those that feed no other. */
export async function chooseFinalBlock(uri: string, server: Server, run?: RunStatus): Promise<string | undefined> {
  const { blocks = [], edges = [] } = (await server.graph(uri)) ?? {};
  const published = blocks.filter(({ id }) => run?.results.some(({ block }) => block === id));
  const sources = new Set(edges.map(({ from }) => from));
  return choose(uri, published.length > 0 ? published : blocks.filter(({ key }) => !sources.has(key)));
}

/** The list opens at the one that is shown now, which `showQuickPick` cannot do. */
export function chooseAnother<T extends QuickPickItem>(items: T[], shown: number, placeholder: string) {
  const list = Object.assign(window.createQuickPick<T>(), { items, placeholder, matchOnDescription: true });
  list.activeItems = items.slice(shown, shown + 1);
  list.show();
  return new Promise<T | undefined>((resolve) => {
    list.onDidAccept(() => resolve(list.selectedItems[0]));
    list.onDidHide(() => resolve(undefined));
  }).finally(() => list.dispose());
}

async function choose(uri: string, blocks: Block[]): Promise<string | undefined> {
  const choices = blocks
    .filter(({ id }) => id)
    .map(({ id, name, run }) => ({
      label: literal(id),
      description: literal(run ? `${name} · ${run.text}` : name),
      id,
    }));
  if (choices.length === 0) throw new Error(`${fileName(uri)} has no blocks yet.`);
  return (choices.length > 1 ? await window.showQuickPick(choices, { placeHolder: "Which block?" }) : choices[0])?.id;
}
