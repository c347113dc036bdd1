/** Finds the server without starting anything. */

import { homedir } from "node:os";
import path from "node:path";
import which from "which";

export interface Search {
  /** The value of `spade.server.path`. */
  setting: string;
  /** The workspace's folders, or none when it is not trusted: whatever is found there will be executed. */
  trustedFolders: string[];
  searchPath: string;
  privateEnvironment: string;
}

const SERVER = "spade-lsp";

/** The first server in the setting, a workspace environment, PATH and our own environment. */
export async function locateServer(search: Search): Promise<string | undefined> {
  if (search.setting) return fromSetting(search);
  const environments = search.trustedFolders.flatMap((folder) =>
    [".venv", "venv"].map((name) => path.join(folder, name)),
  );
  const folders = [...environments.map(programFolder), search.searchPath, programFolder(search.privateEnvironment)];
  return findProgram(SERVER, folders.join(path.delimiter));
}

/** Like a shell's look-up, but relative entries of the path are skipped: they could lead into any folder. */
export async function findProgram(name: string, searchPath: string): Promise<string | undefined> {
  const folders = searchPath.split(path.delimiter).filter(path.isAbsolute);
  return firstExecutable(folders.map((folder) => path.join(folder, name)));
}

export function programFolder(environment: string): string {
  return path.join(environment, process.platform === "win32" ? "Scripts" : "bin");
}

async function fromSetting({ setting, trustedFolders, searchPath }: Search): Promise<string> {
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
