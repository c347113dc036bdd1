/** Builds the server's wheel into dist/, with any Python that has pip. It needs no shell, so it works on Windows too. */

import { spawnSync } from "node:child_process";
import path from "node:path";
import { currentPlatform } from "../src/platform";
import { findPythons, OLDEST_MINOR } from "../src/pythons";

/** npm starts its scripts in the extension's folder. */
const REPOSITORY = path.resolve("..", "..");

async function buildWheel(): Promise<number> {
  const python = (await findPythons(currentPlatform())).find(
    ({ program, minor }) => minor >= OLDEST_MINOR && spawnSync(program, ["-m", "pip", "--version"]).status === 0,
  );
  if (!python) {
    console.error(`Building the extension needs Python 3.${OLDEST_MINOR} or newer, with pip.`);
    return 1;
  }
  const args = ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", REPOSITORY];
  return spawnSync(python.program, args, { stdio: "inherit" }).status ?? 1;
}

void buildWheel().then(process.exit);
