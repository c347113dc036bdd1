/** With real venv and pip, and a folder in place of the package index. */

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "@playwright/test";
import { type Installation, install } from "../../src/installer";
import { currentPlatform, windows } from "../../src/platform";
import type { Python } from "../../src/pythons";
import { sourcePackage, wheel } from "../support/packages";
import { program } from "../support/programs";

const inTest = (name: string) => test.info().outputPath(name);
const originalEnv = { ...process.env };
let steps: string[];

test.beforeEach(() => {
  steps = [];
  const pip = { PIP_CONFIG_FILE: "/dev/null", PIP_NO_INDEX: "1", PIP_FIND_LINKS: inTest("index"), PIP_RETRIES: "0" };
  process.env = { ...originalEnv, ...pip };
});

test.afterEach(() => {
  process.env = originalEnv;
});

function scripted(minor: number, script: string, name = `Python 3.${minor}`): Python {
  return { program: program(`bin/${name}`, script), name, minor, wheelTag: name };
}

/** The real Python under another name, for which the index has the given wheels, and the source of `native`. */
function python(minor: number, wheels: string[]): Python {
  const index = `index-${minor}`;
  sourcePackage(index, "native", inTest("compiled"));
  for (const name of wheels) wheel(index, name);
  return scripted(minor, `ln -sfn "${inTest(index)}" "${inTest("index")}"; exec python3 "$@"`);
}

function installWith(pythons: Python[], overrides: Partial<Installation> = {}) {
  return install(pythons, {
    wheel: wheel("dist", "server", ["native", 'absent; extra == "pictures"']),
    folder: inTest("environment"),
    platform: currentPlatform(),
    signal: new AbortController().signal,
    onStep: (step) => steps.push(step),
    onOutput() {},
    ...overrides,
  });
}

const tried = () => steps.flatMap((step) => /^Creating .* with (.*)/.exec(step)?.[1] ?? []);

test("a Python that lacks a wheel is passed over, with others like it, and nothing is compiled", async () => {
  const lacking = python(15, ["packaging"]);
  await installWith([lacking, lacking, python(14, ["packaging", "native"]), scripted(16, "exit 1")]);
  expect(tried()).toEqual(["Python 3.15", "Python 3.14"]);
  expect(existsSync(inTest("compiled"))).toBe(false);
});

test("an index that refuses is not held against the Python", async () => {
  const index = createServer((_, response) => response.writeHead(403).end()).listen(0, "127.0.0.1");
  await once(index, "listening");
  process.env.PIP_NO_INDEX = "0";
  process.env.PIP_INDEX_URL = `http://127.0.0.1:${(index.address() as AddressInfo).port}/simple`;
  const pythons = [12, 13].map((minor) => scripted(minor, 'exec python3 "$@"'));
  await expect(installWith(pythons).finally(() => index.close())).rejects.toThrow("Check your network");
  expect(tried()).toEqual(["Python 3.12"]);
});

test("when no Python works, the message gives each one's fault, and the one to install", async () => {
  const pythons = [
    scripted(9, "exit 1"),
    scripted(11, 'printf "ensurepip is not\\r\\navailable.\\r\\n\\r\\nDetails"; exit 1'),
    scripted(12, "exit 0"),
  ];
  await expect(installWith(pythons, { platform: windows("C:\\Users\\ana", {}) })).rejects.toThrow(
    "Spade found no Python that it can use. " +
      'Install Python 3.13 from python.org: take "Windows installer (64-bit)", even on an ARM computer. ' +
      "Python 3.9 is too old. " +
      "Python 3.11 cannot create an environment (ensurepip is not available). " +
      "Python 3.12 cannot write to the editor's storage.",
  );
});

test("it does not ask for the Python that has just failed", async () => {
  await expect(installWith([python(13, ["packaging"])])).rejects.toThrow(/^The package index has no ready-made build/);
});

test("a full disk, or cancelling, ends the search", async () => {
  const full = scripted(12, "echo 'Error: [Errno 28] No space left on device' >&2; exit 1");
  await expect(installWith([full, scripted(13, "exit 1")])).rejects.toThrow("failed: Error: [Errno 28]");
  const signal = AbortSignal.abort(new Error("cancelled"));
  await expect(installWith([scripted(11, "exit 0"), full], { signal })).rejects.toThrow(/^cancelled$/);
  expect(tried()).toEqual(["Python 3.12", "Python 3.11"]);
});
