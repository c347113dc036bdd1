import { expect } from "@playwright/test";
import { test } from "../support/fixtures";

test("an `as` completes to the input that is free", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.goTo(19, 13);
  await workbench.page.keyboard.press("Shift+End");
  await workbench.page.keyboard.press("Delete");
  await expect(await workbench.suggestion("right")).toHaveCount(1);
  await workbench.page.keyboard.press("Enter");
  await expect(workbench.line(/as:\sright/)).toBeVisible();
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
  await expect(workbench.editor.locator(".squiggly-error")).toHaveCount(1);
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
  await expect(workbench.editor.locator(".squiggly-error")).toHaveCount(1);
  codeServer.write("trouble/blocks/late.yaml", "id: trouble.late\nversion: 1.0.0\ninputs: {}\noutputs: {}\n");
  await expect(workbench.editor.locator(".squiggly-error")).toHaveCount(0);

  await expect(workbench.editor.locator(".squiggly-warning")).toHaveCount(1);
  codeServer.write(".vscode/settings.json", JSON.stringify({ "spade.ignore": ["missing-field"] }));
  await expect(workbench.editor.locator(".squiggly-warning")).toHaveCount(0);
});
