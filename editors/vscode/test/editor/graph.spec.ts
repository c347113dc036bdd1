import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, type Locator } from "@playwright/test";
import { REPOSITORY } from "../support/code-server";
import { test } from "../support/fixtures";

const background = (element: Locator) => element.evaluate((node) => getComputedStyle(node).backgroundColor);

test("the nested example is drawn as boxes in boxes, in the colours of the theme", async ({ shared, workbench }) => {
  const example = path.join(REPOSITORY, "fixtures/examples/scenes");
  shared.codeServer.copy(example, "scenes");
  await workbench.openPipeline("scenes/pipeline.spade.yaml");
  await workbench.lens("Show graph").click();
  const graph = workbench.webview;

  const ids = readFileSync(path.join(example, "pipeline.spade.yaml"), "utf8").match(/(?<=- id: ")[^"]+/g);
  await expect(graph.locator(".block .id")).toHaveText(ids ?? []);
  await expect(graph.locator(".caption")).toHaveText(["per item of @scenes", "per item of @tiles"]);
  const [outer, inner] = await graph
    .locator(".box")
    .evaluateAll((boxes) => boxes.map((box) => box.getBoundingClientRect().toJSON()));
  for (const side of ["left", "top"]) expect(inner[side]).toBeGreaterThan(outer[side]);
  for (const side of ["right", "bottom"]) expect(inner[side]).toBeLessThan(outer[side]);
  await expect(graph.locator(".edge.broadcast").first()).not.toHaveCSS("stroke-dasharray", "none");

  const dark = await background(graph.locator(".block").first());
  shared.codeServer.write(".vscode/settings.json", JSON.stringify({ "workbench.colorTheme": "Light Modern" }));
  await expect.poll(() => background(graph.locator(".block").first())).not.toBe(dark);
  shared.codeServer.write(".vscode/settings.json", "{}");
  await expect.poll(() => background(graph.locator(".block").first())).toBe(dark);
});

test("the graph jumps to blocks, follows edits, and shows markup as text", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.titleButton("Show Graph").click();
  const graph = workbench.webview;
  await expect(graph.locator(".label")).toHaveText(["file → left", "file → right"]);
  const [left, right] = await Promise.all([0, 1].map((at) => graph.locator(".label").nth(at).boundingBox()));
  expect(left?.x).toBeLessThan(right?.x ?? 0);

  await graph.locator(".block", { hasText: "@joined" }).click();
  await expect(workbench.page.locator('[id="status.editor.selection"]')).toContainText("Ln 10,");
  await workbench.goTo(10, 10);
  await workbench.page.keyboard.insertText("<img src=x>");
  await expect(graph.locator('.block[data-state="error"] .id')).toHaveText("<img src=x>@joined");
  await expect(graph.locator("img")).toHaveCount(0);
});

test("during a syntax error the graph stays as it was, and says so", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.titleButton("Show Graph").click();
  const graph = workbench.webview;
  await expect(graph.locator(".label")).toHaveCount(2);
  await workbench.goTo(11, 11);
  await workbench.page.keyboard.insertText("]");
  const mark = graph.getByRole("button", { name: "Line 11 has a syntax error" });
  await expect(mark).toBeVisible();
  await expect(graph.locator(".label")).toHaveText(["file → left", "file → right"]);
  await workbench.page.keyboard.press("Backspace");
  await expect(mark).toBeHidden();
});

test("the graph follows the active pipeline and its run, and pans and zooms", async ({ workbench }) => {
  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.command("Spade: Show Graph");
  const graph = workbench.webview;
  await expect(graph.locator(".block")).toHaveCount(3);
  await workbench.openPipeline("failing.spade.yaml");
  await workbench.titleButton("Run Pipeline").click();
  const failed = graph.locator('.block[data-state="failed"]');
  await expect(failed).toContainText("@break");
  await expect(workbench.toast("failed at @break")).toBeVisible();
  await workbench.command("Notifications: Clear All Notifications");

  const place = async () => (await failed.boundingBox()) ?? { x: 0, y: 0, width: 0 };
  const fitted = await place();
  const { mouse } = workbench.page;
  await mouse.move(fitted.x - 30, fitted.y);
  await mouse.down();
  await mouse.move(fitted.x - 30, fitted.y + 80, { steps: 4 });
  await mouse.up();
  await expect.poll(async () => (await place()).y).toBeCloseTo(fitted.y + 80, -1);
  await graph.getByRole("button", { name: "Zoom in" }).click();
  await expect.poll(async () => (await place()).width).toBeGreaterThan(fitted.width);
  await graph.getByRole("button", { name: "Fit" }).click();
  await expect.poll(place).toEqual(fitted);
});

test("a graph too large for its panel opens on its top block", async ({ shared, workbench }) => {
  // Each block takes the one before and a source of its own, so the graph is a staircase with an empty top centre.
  const steps = Array.from({ length: 30 }, (_, at) => [
    { id: `@source${at}`, name: "trouble.greet" },
    { id: `@step${at}`, name: "base.join", inputs: [at ? `@step${at - 1}` : "@source0", `@source${at}`] },
  ]);
  shared.codeServer.write("stairs.spade.yaml", JSON.stringify({ name: "stairs", blocks: steps.flat() }, null, 2));
  await workbench.openPipeline("stairs.spade.yaml");
  await workbench.titleButton("Show Graph").click();
  await expect(workbench.webview.locator(".block", { hasText: "@source0" })).toBeInViewport();
});
