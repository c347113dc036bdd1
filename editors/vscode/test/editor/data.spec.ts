/** What the editor knows of a pipeline's tables, unsaved and before any run. */

import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { test } from "../support/fixtures";

test.beforeEach(async ({ workbench }) => {
  await workbench.openPipeline("trees.spade.yaml");
  await expect(workbench.line(/"@giants".*2\s→\s1\srow/)).toBeVisible();
});

test("a misspelt column is marked and mended, and the table's size follows", async ({ workbench }) => {
  await workbench.clearFrom(11, 19);
  await workbench.page.keyboard.type("heigth > 24");
  await expect(workbench.warnings).toHaveCount(1);
  await workbench.goTo(11, 21);
  await workbench.summon(["Control+Period"], workbench.action("Change to height"));
  await workbench.page.keyboard.press("Enter");
  await expect(workbench.line("expression: height > 24")).toBeVisible();
  await expect(workbench.warnings).toHaveCount(0);
  await expect(workbench.line(/"@tall".*5\s→\s2\srows/)).toBeVisible();
});

test("columns and values are suggested while typing, with the quotes of each layer", async ({ workbench }) => {
  await workbench.clearFrom(11, 19);
  await workbench.complete("sp", "species");
  await workbench.complete(" = ", "oak");
  await expect(workbench.line("expression: species = 'oak'")).toBeVisible();

  await workbench.clearFrom(11, 19);
  await workbench.complete("cr", "crown width");
  await workbench.complete(" > 6 AND sp", "species");
  await workbench.complete(" = ", "oak");
  await expect(workbench.line(`expression: '"crown width" > 6 AND species = ''oak'''`)).toBeVisible();

  await workbench.clearFrom(16, 20);
  await workbench.complete(`'[{"name": "feet", "expr": "cr`, "crown width");
  await workbench.page.keyboard.type(" * 3");
  await expect(workbench.line(String.raw`'[{"name": "feet", "expr": "\"crown width\" * 3"}]'`)).toBeVisible();
  await expect(workbench.warnings).toHaveCount(0);
});

test("Enter after a finished condition leaves it as typed", async ({ workbench }) => {
  for (const condition of ["species IS NULL", "species IS NOT NULL", "height = 2", "height > 2"]) {
    await workbench.clearFrom(11, 19);
    await workbench.page.keyboard.type(condition, { delay: 150 });
    // No event says that nothing will be suggested.
    await workbench.page.waitForTimeout(500);
    await workbench.page.keyboard.press("Enter");
    await expect(workbench.line(new RegExp(`expression:\\s${condition.replaceAll(" ", "\\s")}$`))).toBeVisible();
  }
});

test("a column is described, and leads to the header of its file", async ({ workbench }) => {
  await workbench.goTo(11, 21);
  await expect(await workbench.hover("Int64")).toContainText("From 12 to 30");
  await workbench.page.keyboard.press("F12");
  await expect(workbench.editor).toHaveAttribute("data-uri", /\/data\/trees.csv$/);
  await expect(workbench.page.locator('[id="status.editor.selection"]')).toContainText("Ln 1, Col 16");
});

test("renaming a column renames those that are named after it", async ({ workbench }) => {
  await workbench.goTo(16, 33);
  const input = workbench.page.locator(".rename-box input");
  await workbench.summon(["F2"], input);
  await input.fill("length");
  await input.press("Enter");
  await expect(workbench.line("expression: length_mean > 83")).toBeVisible();
  await expect(workbench.line("feet")).toHaveCount(0);
});

test("a changed table is checked again, until `spade.data` is turned off", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  const table = readFileSync(path.join(codeServer.workspace, "data/trees.csv"), "utf8");
  codeServer.write("data/trees.csv", table.replace("county", "district"));
  await expect(workbench.warnings).toHaveCount(1);

  codeServer.write(".vscode/settings.json", JSON.stringify({ "spade.data": false }));
  await expect(workbench.warnings).toHaveCount(0);
  await expect(workbench.line(/\d\srows/)).toHaveCount(0);

  codeServer.write("data/trees.csv", table);
  codeServer.write(".vscode/settings.json", "{}");
  await expect(workbench.line(/"@trees".*5\srows/)).toBeVisible();
});
