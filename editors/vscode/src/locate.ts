/** Finds the server without starting anything. */

import { homedir } from "node:os";
import path from "node:path";
import which from "which";
import type { Platform } from "./platform";

export interface Search {
  /** The value of `spade.server.path`. */
  setting: string;
  /** The workspace's folders, or none when it is not trusted: whatever is found there will be executed. */
  trustedFolders: string[];
  privateEnvironments: string[];
  platform: Platform;
}

const SERVER = "spade-lsp";

/** The first server in the setting, a workspace environment, PATH and our own environment. */
export async function locateServer(search: Search): Promise<string | undefined> {
  if (search.setting) return fromSetting(search);
  const { programFolder, searchPath } = search.platform;
  const environments = search.trustedFolders.flatMap((folder) =>
    [".venv", "venv"].map((name) => path.join(folder, name)),
  );
  const folders = [...environments.map(programFolder), ...searchPath, ...search.privateEnvironments.map(programFolder)];
  return findProgram(SERVER, folders);
}

/** Given a bare name, `which` would also look in the current folder on Windows. */
function findProgram(name: string, folders: string[]): Promise<string | undefined> {
  return firstExecutable(folders.map((folder) => path.join(folder, name)));
}

async function fromSetting({ setting, trustedFolders, platform: { searchPath } }: Search): Promise<string> {
  const named = setting.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  const candidates = path.isAbsolute(named) ? [named] : trustedFolders.map((folder) => path.join(folder, named));
  const found = await (named === path.basename(named) ? findProgram(named, searchPath) : firstExecutable(candidates));
  if (found) return found;
  throw new Error(
    candidates.length === 0 && named !== path.basename(named)
      ? `The setting spade.server.path is relative (${setting}), which needs a trusted workspace folder.`
      : `The setting spade.server.path names ${setting}, which is not an executable file.`,
  );
}

async function firstExecutable(candidates: string[]): Promise<string | undefined> {
  for (const candidate of candidates) {
    const found = await which(candidate, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}
