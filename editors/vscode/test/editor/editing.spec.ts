import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { test } from "../support/fixtures";

test("an `as` completes to the input that is free", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.clearFrom(19, 13);
  await expect(await workbench.suggestion("right")).toHaveCount(1);
  await workbench.page.keyboard.press("Enter");
  await expect(workbench.line(/as:\sright/)).toBeVisible();
});

test("a type completes to a whole block, whose wire gets a hint", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.goTo(20, 1);
  await workbench.page.keyboard.type("  - filter");
  await workbench.suggestion("base.filter_rows");
  await workbench.page.keyboard.press("Enter");
  await expect(workbench.line(/^\s{4}name:\sbase.filter_rows/)).toBeVisible();
  await expect(workbench.line(/^\s{6}-\s"@joined".*→\stable/)).toBeVisible();
});

test("fix-all mends every fault that has one answer", async ({ workbench }) => {
  await workbench.openPipeline("untidy.spade.yaml");
  await expect(workbench.errors).toHaveCount(2);
  await workbench.command("Fix All");
  await expect(workbench.line(/inputs:\s\["@greet"/)).toBeVisible();
  await expect(workbench.errors).toHaveCount(0);
});

test("a UUID becomes a short code, and the lockfile keeps it", async ({ shared, workbench }) => {
  await workbench.openPipeline("uuids.spade.yaml");
  await workbench.goTo(4, 12);
  await workbench.summon(["Control+Period"], workbench.action("short codes"));
  await workbench.page.keyboard.press("Enter");
  await expect(workbench.line(/id:\s"@greet"/)).toBeVisible();
  await expect.poll(() => readdirSync(shared.codeServer.workspace).join()).toMatch(/uuids.*\.lock\.yaml/);
});

test("renaming an id renames its references", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.goTo(7, 13);
  const input = workbench.page.locator(".rename-box input");
  await workbench.summon(["F2"], input);
  await input.fill("@surveys");
  await input.press("Enter");
  await expect(workbench.line("@surveys")).toHaveCount(2);
  await expect(workbench.line("@plots")).toHaveCount(0);
});

test("renaming an id moves its entry in the lockfile", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  const lockfile = (id: string) => `bindings:\n  "${id}": 019cf4bc-1111-7000-8000-000000000001\n`;
  codeServer.write("locked.spade.yaml", 'name: locked\nblocks:\n  - id: "@old"\n    name: trouble.greet\n');
  codeServer.write("locked.spade.lock.yaml", lockfile("@old"));
  await workbench.openPipeline("locked.spade.yaml");
  await workbench.goTo(3, 12);
  const input = workbench.page.locator(".rename-box input");
  await workbench.summon(["F2"], input);
  await input.fill("@new");
  await input.press("Enter");
  const saved = () => readFileSync(path.join(codeServer.workspace, "locked.spade.lock.yaml"), "utf8");
  await expect.poll(saved).toBe(lockfile("@new"));
});

test("a diagnostic's code opens the manual at its rule", async ({ workbench }) => {
  await workbench.openPipeline("join.spade.yaml");
  await workbench.goTo(15, 12);
  const hover = await workbench.hover("ambiguous type match");
  await hover.locator(".code-link").first().click();
  await expect(workbench.webview.getByRole("heading", { name: "ambiguous-match" })).toBeInViewport();
});

test("an untitled document is checked", async ({ workbench }) => {
  await workbench.command("File: New Untitled Text File");
  await workbench.command("Change Language Mode");
  await workbench.page.locator(".quick-input-box input").fill("yaml");
  await workbench.choose("(yaml)");
  await workbench.goTo(1, 1);
  await workbench.page.keyboard.insertText('{name: a, version: "1", blocks: [{id: "@a", name: data.reed, args: {}}]}');
  await expect(workbench.errors).toHaveCount(1);
  await expect(workbench.titleButton("Show Graph")).toBeVisible();
});

test("another tool's YAML gets no buttons", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await expect(workbench.titleButton("Run Pipeline")).toBeVisible();
  await workbench.open("other.yaml");
  await expect(workbench.titleButton("Run Pipeline")).toBeHidden();
  await expect(workbench.lens(/./)).toHaveCount(0);
});

test("a manifest that appears on disk, and a changed setting, reach the server", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  codeServer.write("late.spade.yaml", 'name: late\nblocks:\n  - id: "@a"\n    name: trouble.late\n');
  await workbench.openPipeline("late.spade.yaml");
  await expect(workbench.errors).toHaveCount(1);
  codeServer.write("trouble/blocks/late.yaml", "id: trouble.late\nversion: 1.0.0\ninputs: {}\noutputs: {}\n");
  await expect(workbench.errors).toHaveCount(0);

  await expect(workbench.warnings).toHaveCount(1);
  codeServer.write(".vscode/settings.json", JSON.stringify({ "spade.ignore": ["missing-field"] }));
  await expect(workbench.warnings).toHaveCount(0);
});

test("an unknown block is created, opened and run", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  const blocks = [
    '{id: "@plots", name: table.read, args: {uri: data/plots.csv}}',
    '{id: "@own", name: mine.copy, inputs: ["@plots"]}',
    '{id: "@saved", name: table.write, inputs: ["@own"], args: {uri: copy.csv}}',
  ];
  codeServer.write("own.spade.yaml", `name: own\nblocks:\n${blocks.map((each) => `  - ${each}\n`).join("")}`);
  await workbench.openPipeline("own.spade.yaml");
  await workbench.goTo(4, 26);
  await workbench.summon(["Control+Period"], workbench.action("Create block mine.copy in Python"));
  await workbench.page.keyboard.press("Enter");
  await expect(workbench.editor).toHaveAttribute("data-uri", /mine\/mine\/copy.py$/);
  await workbench.command("Spade: Run Pipeline");
  const text = (name: string) => readFileSync(path.join(codeServer.workspace, name), "utf8");
  await expect(() => expect(text("copy.csv")).toBe(text("data/plots.csv"))).toPass();
});
