import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { findPython, install, privateEnvironment } from "../../src/environment";
import { program } from "../support/programs";

test("a Python that is too old, or a dead shim, is passed over", async () => {
  const old = program("bin/python3", "echo Python 3.9.2");
  program("bin/python", "exit 127");
  await expect(findPython(path.dirname(old))).rejects.toThrow(`3.11 or newer, and ${old} is Python 3.9`);
  const recent = program("bin/python3.12", "echo Python 3.12.1");
  expect(await findPython(path.dirname(old))).toBe(recent);
});

test("another wheel gets another environment, even under the same version", async () => {
  const folderFor = async (content: string) =>
    (await privateEnvironment(path.dirname(program("dist/a-1.whl", content)), "storage")).folder;
  expect(await folderFor("one")).toBe(await folderFor("one"));
  expect(await folderFor("one")).not.toBe(await folderFor("two"));
});

test("a failed installation names its cause and leaves nothing behind", async () => {
  const python = program("python", 'mkdir "$4"; printf "ensurepip is not\\navailable.\\n\\nDetails"; exit 1');
  const folder = test.info().outputPath("environments/new");
  const installation = { python, signal: new AbortController().signal, onStep() {}, onOutput() {} };
  await expect(install({ wheel: "a.whl", folder }, installation)).rejects.toThrow(
    /^Creating a Python environment failed: ensurepip is not available\.$/,
  );
  expect(existsSync(folder)).toBe(false);
});
