/** Tiny Python packages, for real pip to install. */

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "@playwright/test";

/** Writes an empty wheel into a folder of the test's, and returns its path. */
export function wheel(folder: string, name: string, requirements: string[] = []): string {
  const headers = ["Metadata-Version: 2.1", `Name: ${name}`, "Version: 1"];
  return archive("zipfile", path.join(folder, `${name}-1-py3-none-any.whl`), `${name}-1.dist-info`, {
    METADATA: [...headers, ...requirements.map((each) => `Requires-Dist: ${each}`)].join("\n"),
    WHEEL: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    RECORD: "",
  });
}

/** A source distribution, whose build creates the file `marker`. */
export function sourcePackage(folder: string, name: string, marker: string): string {
  return archive("tarfile", path.join(folder, `${name}-1.tar.gz`), `${name}-1`, {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "backend.py": `open(${JSON.stringify(marker)}, "w")\n`,
  });
}

function archive(module: string, name: string, root: string, files: Record<string, string>): string {
  const [target, cwd] = [test.info().outputPath(name), test.info().outputPath("contents")];
  for (const folder of [path.dirname(target), path.join(cwd, root)]) mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(path.join(cwd, root, file), text);
  execFileSync("python3", ["-m", module, "--create", target, root], { cwd });
  return target;
}
