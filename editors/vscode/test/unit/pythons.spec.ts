import { existsSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import which from "which";
import { linux, type Platform } from "../../src/platform";
import { findPythons, parseLauncherList } from "../../src/pythons";
import { program } from "../support/programs";

const inTest = (name: string) => test.info().outputPath(name);

function python(name: string, minor: number, answer: object = {}): string {
  return program(name, `echo '${JSON.stringify({ minor, base: inTest(name), system: "linux-x86_64", ...answer })}'`);
}

function find(platform: Partial<Platform> = {}, others: string[] = []) {
  return findPythons({ ...linux(inTest("home"), { PATH: inTest("bin") }), ...platform }, others);
}

test("a real Python is described", async () => {
  const real = which.sync("python3");
  const [found] = await find({}, [real]);
  expect(found).toMatchObject({ program: real, name: expect.stringMatching(/^Python 3\.\d+$/) });
  expect(found?.wheelTag).toContain(`3${found?.minor}`);
});

test("Pythons come from PATH, installers' folders and the caller, and the newest go last", async () => {
  const [newest, newer] = [python("bin/python3", 15), python("bin/python3.14", 14)];
  const onPath = python("bin/python3.11", 11);
  const fromUv = python("home/.local/share/uv/python/cpython-3.13/bin/python3", 13);
  const selected = python("project/python", 12);
  python("bin/python3-config", 12);
  const found = await find({}, [selected]);
  expect(found.map((each) => each.program)).toEqual([onPath, fromUv, selected, newer, newest]);
});

test("links and virtual environments do not repeat their Python", async () => {
  const base = python("bin/python", 12);
  symlinkSync(base, inTest("bin/python3"));
  expect(await find({}, [python("venv/python", 12, { base })])).toMatchObject([{ program: base }]);
});

test("a dead shim and the Microsoft Store's stub are passed over, and Apple's is not even started", async () => {
  program("bin/python", "exit 127");
  program("bin/python.exe", "echo 'Python was not found; run without arguments to install' >&2; exit 49");
  const stub = program("usr/bin/python3", `touch "${inTest("started")}"`);
  symlinkSync(stub, inTest("bin/python3"));
  expect(await find({ searchPath: [inTest("bin"), path.dirname(stub)], pythonStubs: [stub] })).toEqual([]);
  expect(existsSync(inTest("started"))).toBe(false);
});

test("a name tells the builds of one version apart", async () => {
  const builds = [{ system: "win-amd64" }, { system: "win-arm64" }, { system: "win32" }, { isFreeThreaded: true }];
  const programs = builds.map((build, index) => python(`${index}/python.exe`, 13, build));
  expect((await find({}, programs)).map(({ name }) => name)).toEqual([
    "Python 3.13",
    "Python 3.13 for ARM",
    "Python 3.13 (32-bit)",
    "Python 3.13t",
  ]);
});

test("the lists of old and new py launchers are read", () => {
  const output = [
    "Installed Pythons found by py Launcher for Windows",
    " -3.9-64        C:\\Python39\\python.exe *",
    " -V:3.13-arm64 *  C:\\Users\\Ana María\\Python313-arm64\\python.exe",
    " -V:3.14[-64]     D:\\Program Files (x86)\\Python\\python.exe",
    "",
  ].join("\r\n");
  expect(parseLauncherList(output)).toEqual([
    "C:\\Python39\\python.exe",
    "C:\\Users\\Ana María\\Python313-arm64\\python.exe",
    "D:\\Program Files (x86)\\Python\\python.exe",
  ]);
});
