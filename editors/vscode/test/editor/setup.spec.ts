/** Finding and installing the server. Each test needs an editor of its own. */

import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import which from "which";
import { test } from "../support/fixtures";

test("a workspace's servers and data are used only once it is trusted", async ({ codeServer, launch }) => {
  const started = path.join(codeServer.workspace, "started");
  for (const program of [".venv/bin/spade-lsp", "tools/server"]) {
    const script = `#!/bin/sh\necho ${program} >>"${started}"\nexec "${which.sync("spade-lsp")}" "$@"\n`;
    codeServer.write(program, script, 0o755);
  }
  const named = path.join(codeServer.workspace, "tools/server");
  codeServer.write(".vscode/settings.json", JSON.stringify({ "spade.server.path": named }));

  const workbench = await launch("join.spade.yaml", { untrusted: true });
  await expect(workbench.errors.first()).toBeVisible();
  await expect(workbench.lens(/./)).toHaveText([/Show graph/]);
  await expect(workbench.titleButton("Show Graph")).toBeVisible();
  await expect(workbench.titleButton("Run Pipeline")).toBeHidden();
  expect(existsSync(started)).toBe(false);

  // A completion waits for the data, so one without columns shows that none is on its way.
  await workbench.openPipeline("trees.spade.yaml");
  await workbench.goTo(11, 19);
  await expect((await workbench.suggestion("COALESCE")).filter({ hasText: "height" })).toHaveCount(0);
  await expect(workbench.line(/→\stable/).first()).toBeVisible();
  await expect(workbench.line(/\d\srows/)).toHaveCount(0);

  await workbench.command("Workspaces: Manage Workspace Trust");
  await workbench.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  const lastStarted = () => existsSync(started) && readFileSync(started, "utf8").trim().split("\n").at(-1);
  await expect.poll(lastStarted).toBe("tools/server");
  await workbench.open("trees.spade.yaml");
  await expect(workbench.lens(/Run$/)).toBeVisible();
  await expect(workbench.line(/"@trees".*5\srows/)).toBeVisible();

  codeServer.write(".vscode/settings.json", "{}");
  await expect.poll(lastStarted).toBe(".venv/bin/spade-lsp");
  codeServer.write(".vscode/settings.json", JSON.stringify({ "spade.server.path": "tools/absent" }));
  await expect(workbench.toast("tools/absent, which is not an executable file")).toBeVisible();
});

test("without a server it asks for Python, then installs the wheel that it carries", async ({ codeServer, launch }) => {
  const searchPath = path.join(codeServer.home, "bin");
  mkdirSync(searchPath);
  // What code-server's own start-up needs, and no Python.
  for (const tool of ["sh", "bash", "dirname", "readlink", "uname"]) {
    symlinkSync(which.sync(tool), path.join(searchPath, tool));
  }
  const workbench = await launch("pinned.spade.yaml", { searchPath });
  await workbench.toast("server was not found").getByRole("button", { name: "Install" }).click();
  const refusal = workbench.toast("Spade needs Python, and found none. Install Python 3.13");
  await expect(refusal).toBeVisible();

  symlinkSync(
    path.join(path.dirname(realpathSync(which.sync("spade-lsp"))), "python"),
    path.join(searchPath, "python3"),
  );
  await refusal.getByRole("button", { name: "Try Again" }).click();
  test.slow();
  await workbench.titleButton("Run Pipeline").click({ timeout: test.info().timeout });
  await expect(workbench.status).toContainText("done in");
});
