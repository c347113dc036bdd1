/** The private Python environment, into which the wheel that we carry is installed. */

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { findProgram, programFolder } from "./locate";
import { reason } from "./text";

const PYTHON_NAMES = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];
const OLDEST_MINOR = 11;
const execute = promisify(execFile);

export interface Environment {
  wheel: string;
  folder: string;
}

export interface Installation {
  python: string;
  signal: AbortSignal;
  onStep(step: string): void;
  onOutput(text: string): void;
}

/** The folder is named after the wheel's content, so that an updated extension never starts an older server. */
export async function privateEnvironment(wheelFolder: string, storage: string): Promise<Environment> {
  const name = (await readdir(wheelFolder)).find((file) => file.endsWith(".whl"));
  if (!name) throw new Error("This build of the extension carries no server. Build it with `make -C editors vsix`.");
  const wheel = path.join(wheelFolder, name);
  const digest = createHash("sha256").update(await readFile(wheel));
  return { wheel, folder: path.join(storage, "environments", digest.digest("hex").slice(0, 12)) };
}

export async function findPython(searchPath: string): Promise<string> {
  let tooOld: string | undefined;
  for (const name of PYTHON_NAMES) {
    const python = await findProgram(name, searchPath);
    const minor = python ? await minorVersion(python) : undefined;
    if (python === undefined || minor === undefined) continue;
    if (minor >= OLDEST_MINOR) return python;
    tooOld ??= `${python} is Python 3.${minor}`;
  }
  const cause = tooOld ?? "there is no Python on PATH";
  throw new Error(`Spade needs Python 3.${OLDEST_MINOR} or newer, and ${cause}. Install it, then restart the editor.`);
}

/** Replaces every earlier environment, and leaves none behind when it fails. */
export async function install({ wheel, folder }: Environment, installation: Installation): Promise<void> {
  const environments = path.dirname(folder);
  const step = async (title: string, python: string, ...args: string[]) => {
    installation.onStep(title);
    // -I keeps modules in the current folder and PYTHONPATH from standing in for venv and pip.
    const running = execute(python, ["-I", ...args], { cwd: environments, signal: installation.signal });
    running.child.stdout?.on("data", installation.onOutput);
    running.child.stderr?.on("data", installation.onOutput);
    await running.catch((error: Error & { stdout?: string; stderr?: string }) => {
      throw new Error(`${title} failed: ${causeIn(error.stderr || error.stdout || reason(error))}`);
    });
  };
  const clear = () => rm(environments, { recursive: true, force: true, maxRetries: 3 });

  await clear();
  await mkdir(environments, { recursive: true });
  try {
    await step("Creating a Python environment", installation.python, "-m", "venv", folder);
    const python = path.join(programFolder(folder), "python");
    await step("Installing the server and its libraries", python, "-m", "pip", "install", "--no-input", wheel);
    // They have no wheels for some systems, and the viewer says when they are missing.
    const pictures = ["-m", "pip", "install", "--no-input", "--only-binary", ":all:", `${wheel}[pictures]`];
    await step("Installing the libraries that draw maps", python, ...pictures).catch(() =>
      installation.signal.throwIfAborted(),
    );
  } catch (error) {
    await clear();
    throw error;
  }
}

/** Undefined for Python 2, and for a shim with no Python behind it. */
async function minorVersion(python: string): Promise<number | undefined> {
  const { stdout } = await execute(python, ["--version"]).catch(() => ({ stdout: "" }));
  const minor = /^Python 3\.(\d+)/.exec(stdout)?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** pip ends with its errors, while venv starts with a paragraph about the cause. */
function causeIn(output: string): string {
  const pipError = output.split("\n").findLast((line) => line.startsWith("ERROR:"));
  return (pipError ?? output.split("\n\n")[0] ?? output).replaceAll(/\s+/g, " ").trim();
}
