import { expect, test } from "@playwright/test";
import { macOS, windows } from "../../src/platform";

const HOME = "C:\\Users\\Ana María";

test("Windows' PATH is split at semicolons, unquoted, and rid of relative folders", () => {
  const PATH = 'C:\\Windows;"C:\\Program Files\\Python313";.;;tools;C:tools;\\\\server\\share\\bin';
  expect(windows(HOME, { PATH }).searchPath).toEqual([
    "C:\\Windows",
    "C:\\Program Files\\Python313",
    "\\\\server\\share\\bin",
  ]);
});

test("an environment's programs are in Scripts on Windows, and in bin elsewhere", () => {
  const [pc, mac] = [windows(HOME, {}), macOS("/Users/ana", {})];
  expect([pc.programFolder("c:/work/.venv"), pc.executable("python")]).toEqual([
    "c:\\work\\.venv\\Scripts",
    "python.exe",
  ]);
  expect([mac.programFolder("/work/.venv"), mac.executable("python")]).toEqual(["/work/.venv/bin", "python"]);
});

test("only a batch file goes through a shell, and then in quotes", () => {
  const { command } = windows(HOME, {});
  expect(command(`${HOME}\\spade-lsp.BAT`)).toEqual({ command: `"${HOME}\\spade-lsp.BAT"`, shell: true });
  expect(command(`${HOME}\\spade-lsp.EXE`)).toEqual({ command: `${HOME}\\spade-lsp.EXE`, shell: false });
  expect(macOS("/Users/ana", {}).command("/opt/a.cmd").shell).toBe(false);
});

test("python.org's Python and its launcher are found on Windows without PATH", () => {
  const platform = windows(HOME, { LOCALAPPDATA: "D:\\Local" });
  expect(platform.pythonFolders).toContain("D:\\Local\\Programs\\Python\\*");
  expect(platform.pythonLaunchers).toEqual(["D:\\Local\\Programs\\Python\\Launcher\\py.exe"]);
});
