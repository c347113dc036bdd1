/** Finds the Pythons of this computer. Whether one can take the server is for pip to say. */

import { execFile } from "node:child_process";
import { readdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import type { Platform } from "./platform";
import versions from "./python-versions.json";

export interface Python {
  program: string;
  /** Such as "Python 3.13", or "Python 3.13 for ARM". */
  name: string;
  minor: number;
  /** Pythons with the same tag take the same wheels. */
  wheelTag: string;
}

const minorOf = (version: string) => Number(version.split(".")[1]);
export const OLDEST_MINOR = Math.min(...versions.supported.map(minorOf));
export const RECOMMENDED_VERSION = versions.recommended;

const PYTHON_NAME = /^python(3(\.\d+)?)?(\.exe)?$/i;
const BUILD_NAMES: Record<string, string> = { "win-arm64": " for ARM", win32: " (32-bit)" };
const PROBE_MILLISECONDS = 30_000;
const PROBE = `import json, sys, sysconfig
print(json.dumps({
    "minor": sys.version_info[1],
    "base": getattr(sys, "_base_executable", sys.executable),
    "system": sysconfig.get_platform(),
    "abi": sysconfig.get_config_var("EXT_SUFFIX"),
    "isFreeThreaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
}))`;

/** Each Python once, those likeliest to have wheels first. `others` are programs that the caller knows of. */
export async function findPythons(platform: Platform, others: string[] = []): Promise<Python[]> {
  const folders = [...platform.searchPath, ...(await Promise.all(platform.pythonFolders.map(expand))).flat()];
  const listings = await Promise.all([...folders.map(pythonsIn), ...platform.pythonLaunchers.map(listedBy)]);
  const programs = await withoutRepeats([...listings.flat(), ...others], (program) => program, platform.pythonStubs);
  const answers = (await Promise.all(programs.map(probe))).filter((answer) => answer !== undefined);
  const pythons = await withoutRepeats(answers, ({ base }) => base);
  // The newer a Python is, the more wheels it lacks. Up to the recommended one, the order of PATH decides.
  const risk = ({ minor }: Python) => Math.max(minor, minorOf(RECOMMENDED_VERSION));
  return pythons.map(({ python }) => python).sort((a, b) => risk(a) - risk(b));
}

/** The paths in the output of `py -0p`, whose lines read ` -V:3.13 *   C:\Python313\python.exe`. */
export function parseLauncherList(output: string): string[] {
  return output.match(/[a-z]:\\.*\.exe/gi) ?? [];
}

async function expand(pattern: string): Promise<string[]> {
  const [parent = "", rest] = pattern.split("*");
  return rest === undefined ? [pattern] : (await namesIn(parent)).map((name) => path.join(parent, name, rest));
}

/** By name alone, since Node cannot `stat` the Microsoft Store's programs. */
async function pythonsIn(folder: string): Promise<string[]> {
  return (await namesIn(folder)).filter((name) => PYTHON_NAME.test(name)).map((name) => path.join(folder, name));
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

async function listedBy(launcher: string): Promise<string[]> {
  return parseLauncherList(await outputOf(launcher, "-0p").catch(() => ""));
}

/** Undefined for Python 2, and for a stub or a shim with no Python behind it. */
async function probe(program: string): Promise<{ python: Python; base: string } | undefined> {
  try {
    const { minor, base, system, abi, isFreeThreaded } = JSON.parse(await outputOf(program, "-I", "-c", PROBE));
    const name = `Python 3.${minor}${isFreeThreaded ? "t" : ""}${BUILD_NAMES[system] ?? ""}`;
    return { python: { program, name, minor, wheelTag: `${system} ${abi}` }, base };
  } catch {
    return undefined;
  }
}

async function outputOf(program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, {
    // Shims such as pyenv's obey files in the current folder.
    cwd: homedir(),
    // Windows' Python install manager would download a Python if it had none.
    env: { ...process.env, PYTHON_MANAGER_AUTOMATIC_INSTALL: "false" },
    timeout: PROBE_MILLISECONDS,
    windowsHide: true,
  });
  return stdout;
}

/** The first item for each file, following links, and none for the files in `excluded`. */
async function withoutRepeats<T>(items: T[], fileOf: (item: T) => string, excluded: string[] = []): Promise<T[]> {
  const files = await Promise.all(items.map(fileOf).map((file) => realpath(file).catch(() => file)));
  return items.filter((_, index) => {
    const file = files[index] ?? "";
    return files.indexOf(file) === index && !excluded.includes(file);
  });
}
