import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { locateServer, type Search } from "../../src/locate";
import { linux } from "../../src/platform";
import { program } from "../support/programs";

function locate(search: Partial<Search> = {}) {
  const folder = (name: string) => test.info().outputPath(name);
  return locateServer({
    setting: "",
    trustedFolders: [folder("workspace")],
    privateEnvironments: [folder("private")],
    platform: linux(folder("home"), { PATH: folder("path") }),
    ...search,
  });
}

test("the workspace comes before PATH, and PATH before the private environment", async () => {
  const folders = ["workspace/.venv/bin", "workspace/venv/bin", "path", "private/bin"];
  for (const server of folders.map((folder) => program(`${folder}/spade-lsp`))) {
    expect(await locate()).toBe(server);
    rmSync(server);
  }
  expect(await locate()).toBeUndefined();
});

test("the setting wins, as a path or as a name on PATH", async () => {
  program("workspace/.venv/bin/spade-lsp");
  const inWorkspace = program("workspace/tools/server");
  const onPath = program("path/server");
  expect(await locate({ setting: inWorkspace })).toBe(inWorkspace);
  expect(await locate({ setting: "tools/server" })).toBe(inWorkspace);
  expect(await locate({ setting: `\${workspaceFolder}/tools/server` })).toBe(inWorkspace);
  expect(await locate({ setting: "server" })).toBe(onPath);
});

test("a setting that names no program is an error, and not a reason to look elsewhere", async () => {
  program("path/spade-lsp");
  const setting = program("plain-file", "", 0o644);
  await expect(locate({ setting })).rejects.toThrow(`${setting}, which is not an executable file`);
});

test("nothing relative leads into an untrusted workspace", async () => {
  const searchPath = path.relative(".", path.dirname(program("workspace/.venv/bin/spade-lsp")));
  expect(await locate({ trustedFolders: [], platform: linux("/", { PATH: searchPath }) })).toBeUndefined();
  await expect(locate({ trustedFolders: [], setting: ".venv/bin/spade-lsp" })).rejects.toThrow("needs a trusted");
});
