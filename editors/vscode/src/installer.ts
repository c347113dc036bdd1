/** Installs the server into a folder, with the first Python that can take it. It never starts a compiler. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import type { Platform } from "./platform";
import { OLDEST_MINOR, type Python, RECOMMENDED_VERSION } from "./pythons";
import { reason } from "./text";

export interface Installation {
  wheel: string;
  folder: string;
  platform: Platform;
  signal: AbortSignal;
  onStep(step: string): void;
  onOutput(text: string): void;
}

/** Why one Python was passed over. */
interface Rejection {
  python: Python;
  /** Follows the Python's name in a sentence. */
  fault: string;
}

class StepFailed extends Error {
  constructor(
    title: string,
    readonly output: string,
  ) {
    super(`${title} failed: ${causeIn(output)}`);
  }
}

const TOO_OLD = "is too old";
const LACKS_WHEELS = "lacks ready-made builds of the server's libraries";
const PIP_INSTALL = ["-m", "pip", "install", "--no-input", "--disable-pip-version-check", "--only-binary", ":all:"];
/** One of the server's libraries, whose wheel suits every Python. */
const UNIVERSAL_LIBRARY = "packaging";

export async function install(pythons: Python[], installation: Installation): Promise<void> {
  const rejections: Rejection[] = [];
  for (const python of pythons) {
    if (rejections.some((each) => each.fault === LACKS_WHEELS && each.python.wheelTag === python.wheelTag)) continue;
    const fault = await installWith(python, installation);
    if (!fault) return;
    installation.onOutput(`${python.name} (${python.program}) ${fault}.`);
    rejections.push({ python, fault });
  }
  throw new Error(explain(rejections, installation.platform));
}

/** Returns the Python's fault, if it has one. It throws for a failure that any other Python would meet too. */
async function installWith(python: Python, installation: Installation): Promise<string | undefined> {
  const { wheel, folder, platform } = installation;
  if (python.minor < OLDEST_MINOR) return TOO_OLD;

  const venv = ["-m", "venv", "--clear", folder];
  const venvFailure = await step(`Creating an environment with ${python.name}`, python.program, venv, installation);
  if (venvFailure && /No space left|not enough space|Disk quota/i.test(venvFailure.output)) throw venvFailure;
  if (venvFailure) return `cannot create an environment (${causeIn(venvFailure.output).replace(/\.$/, "")})`;
  const program = path.join(platform.programFolder(folder), platform.executable("python"));
  // Windows diverts what the Microsoft Store's Python writes under AppData.
  if (!existsSync(program)) return "cannot write to the editor's storage";

  const pip = (title: string, ...args: string[]) => step(title, program, [...PIP_INSTALL, ...args], installation);
  const failure = await pip("Installing the server and its libraries", wheel);
  if (!failure) {
    // They have no wheels for some systems, and the viewer says when they are missing.
    await pip("Installing the libraries that draw maps", `${wheel}[pictures]`);
    return undefined;
  }
  if (/ssl module .*not available/i.test(failure.output)) return "has no ssl module";
  if (!/No matching distribution|ResolutionImpossible/.test(failure.output)) throw failure;
  // pip says the same of an index that it cannot reach, so ask for something that cannot be missing.
  const outage = await pip("Checking the package index", "--ignore-installed", "--no-deps", UNIVERSAL_LIBRARY);
  if (!outage) return LACKS_WHEELS;
  throw new Error(
    "The server's libraries could not be downloaded, because the package index does not answer or refuses. " +
      "Check your network, and pip's settings for a proxy or an index.",
  );
}

async function step(
  title: string,
  python: string,
  args: string[],
  { folder, signal, onStep, onOutput }: Installation,
): Promise<StepFailed | undefined> {
  onStep(title);
  try {
    // -I keeps modules in the current folder and PYTHONPATH from standing in for venv and pip.
    const options = { cwd: path.dirname(folder), signal, windowsHide: true };
    const running = promisify(execFile)(python, ["-I", ...args], options);
    running.child.stdout?.on("data", onOutput);
    running.child.stderr?.on("data", onOutput);
    await running;
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    const { stdout, stderr } = error as { stdout?: string; stderr?: string };
    return new StepFailed(title, stderr || stdout || reason(error));
  }
}

/** pip ends with its errors, while venv starts with a paragraph about the cause. */
function causeIn(output: string): string {
  const pipError = output.split("\n").findLast((line) => line.startsWith("ERROR:"));
  return (pipError ?? output.split(/\r?\n\r?\n/)[0] ?? output).replaceAll(/\s+/g, " ").trim();
}

function explain(rejections: Rejection[], platform: Platform): string {
  const recommended = `Python ${RECOMMENDED_VERSION}`;
  if (rejections.some(({ python, fault }) => python.name === recommended && fault === LACKS_WHEELS)) {
    return "The package index has no ready-made build of a library of the server for this computer. The log names it.";
  }
  const faults = new Set(rejections.map(({ python, fault }) => `${python.name} ${fault}.`));
  const problem = faults.size === 0 ? "Spade needs Python, and found none." : "Spade found no Python that it can use.";
  const advice = `Install ${recommended} ${platform.pythonSource(RECOMMENDED_VERSION)}.`;
  // VS Code cuts a long message short, so the advice goes before the faults.
  return [problem, advice, ...faults].join(" ");
}
