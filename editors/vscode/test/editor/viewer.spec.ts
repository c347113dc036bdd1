import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import path from "node:path";
import { expect, type FrameLocator } from "@playwright/test";
import { type CodeServer, REPOSITORY } from "../support/code-server";
import { test } from "../support/fixtures";
import type { Workbench } from "../support/workbench";

const column = (viewer: FrameLocator, index: number) => viewer.locator(`.ag-cell[col-id="${index}"]`);
const cell = (viewer: FrameLocator, row: number, id: number | string) =>
  viewer.locator(`.ag-row[row-index="${row}"] .ag-cell[col-id="${id}"]`);
const header = (viewer: FrameLocator, name: string) =>
  viewer.locator(".column", { has: viewer.getByText(name, { exact: true }) });

/** Opens the viewer on a pipeline whose only block reads this file. */
async function view(workbench: Workbench, codeServer: CodeServer, file: string): Promise<FrameLocator> {
  const block = `{ id: "@file", name: data.read, args: { uri: "${file}", format: "" } }`;
  codeServer.write(`${file}.spade.yaml`, `name: one\nversion: "1"\nblocks:\n  - ${block}\n`);
  await workbench.openPipeline(`${file}.spade.yaml`);
  await workbench.titleButton("Show a Block's Result…").click();
  return workbench.webview;
}

function python(codeServer: CodeServer, code: string): void {
  execFileSync(path.join(REPOSITORY, ".venv/bin/python"), ["-c", code], { cwd: codeServer.workspace });
}

test("a result goes from preview to run to out of date, and outlasts a reload", async ({ launch, codeServer }) => {
  const workbench = await launch("viewed.spade.yaml");
  await expect(workbench.lens(/Show graph/)).toBeVisible();
  await workbench.goTo(11, 11);
  await (await workbench.hover("Preview")).getByText("Show result").click();
  const viewer = workbench.webview;
  await expect(viewer.locator("#origin")).toHaveText("Live preview, not run yet");
  await expect(column(viewer, 2)).toHaveText(["21", "30"]);

  await viewer.getByRole("button", { name: "Run Up to Here" }).click();
  await expect(viewer.locator("#origin")).toHaveText(/^Made /);
  await viewer.getByRole("button", { name: "Next item" }).evaluate((button: HTMLElement) => {
    button.click();
    button.click();
  });
  await expect(viewer.getByText("Item 3 of 3: Cedar")).toBeVisible();
  await viewer.getByRole("button", { name: "Previous item" }).click();
  await expect(column(viewer, 2)).toHaveText(["18"]);
  await viewer.getByText("Item 2 of 3: Birch").click();
  await expect(workbench.page.locator(".quick-input-list .monaco-list-row.focused")).toHaveText("Birch");
  await workbench.choose("Cedar");
  await expect(column(viewer, 2)).toHaveText(["25"]);

  await workbench.line("height > 15").click();
  await workbench.clearFrom(15, 29);
  await workbench.page.keyboard.press("Control+S");
  await expect(viewer.locator("#warnings")).toHaveText(/^Out of date: .*expression/);
  await expect(column(viewer, 2)).toHaveText(["25"]);
  await viewer.getByRole("button", { name: "Show Live Preview" }).click();
  await expect(column(viewer, 2)).toHaveText(["12", "25"]);
  await viewer.getByRole("button", { name: "Show Last Run" }).click();
  await expect(column(viewer, 2)).toHaveText(["25"]);
  await workbench.lens(/^Run$/).click();
  await expect(column(viewer, 2)).toHaveText(["12", "25"]);
  await expect(viewer.locator("#warnings")).toBeEmpty();

  await workbench.goTo(11, 13);
  await workbench.summon(["F2"], workbench.page.locator(".rename-input"));
  await workbench.page.locator(".rename-input").fill("high");
  await workbench.page.keyboard.press("Enter");
  await expect(workbench.page.getByRole("tab", { name: "@high" })).toBeVisible();
  await workbench.command("File: Save All Files");

  // An address that names a file opens only that, and restores no tabs.
  await workbench.page.evaluate(() => history.replaceState(null, "", location.href.replace(/&payload=.*/, "")));
  await workbench.command("Developer: Reload Window");
  await expect(workbench.lens(/Show graph/)).toBeHidden();
  await expect(viewer.getByText("Item 3 of 3: Cedar")).toBeVisible();
  await expect(column(viewer, 2)).toHaveText(["12", "25"]);
  await workbench.command("View: Close All Editors");
  await workbench.openPipeline("viewed.spade.yaml");
  await workbench.command("Spade: Open Results");
  await expect(viewer.locator("#facts")).toHaveText(/^5 rows · 4 columns/);

  await workbench.command("View: Close Editor");
  rmSync(path.join(codeServer.workspace, ".spade/v1/runs"), { recursive: true });
  await workbench.command("Spade: Open Results");
  await expect(viewer.locator("#warnings")).toHaveText("Its result has been removed or changed since.");
});

test("a node of the graph opens its result", async ({ workbench }) => {
  await workbench.openPipeline("viewed.spade.yaml");
  await workbench.titleButton("Show Graph").click();
  await workbench.webview.getByRole("button", { name: "Show the result of @all" }).click();
  const viewer = workbench.page.frameLocator("iframe.webview.ready >> visible=true");
  await expect(viewer.frameLocator("#active-frame").locator("#facts")).toHaveText("4 rows · 4 columns");
});

test("ten million rows scroll, sort and are searched", async ({ shared, workbench }) => {
  python(
    shared.codeServer,
    "import polars as pl; n = pl.int_range(10**7); pl.select(n=n, third=n % 3).write_parquet('large.parquet')",
  );
  const viewer = await view(workbench, shared.codeServer, "large.parquet");
  await expect(header(viewer, "n").locator(".bar")).toHaveCount(20);
  await expect(header(viewer, "n").locator(".summary")).toHaveText("0 to 9999999");

  await cell(viewer, 0, 0).hover();
  await workbench.page.mouse.wheel(0, 240);
  await expect(cell(viewer, 0, 0)).not.toBeInViewport();
  await expect(cell(viewer, 12, 0)).toBeInViewport();
  await cell(viewer, 14, 0).click();
  await workbench.page.keyboard.press("Control+ArrowDown");
  await expect(cell(viewer, 9_999_999, 0)).toHaveText("9999999");
  await expect(cell(viewer, 9_999_999, 0)).toBeInViewport();
  expect(await viewer.locator(".ag-row").count()).toBeLessThan(200);

  await viewer.getByRole("searchbox").fill("99");
  await expect(cell(viewer, 0, 0)).toHaveText("99");
  await viewer.getByRole("searchbox").fill("999999");
  await expect(viewer.locator("#progress")).toHaveText("19 rows match");
  await header(viewer, "third").locator(".name").click();
  await header(viewer, "third").locator(".name").click();
  await expect(header(viewer, "third").locator(".arrow")).toHaveText("↓");
  await expect(cell(viewer, 0, 0)).toHaveText("2999999");
  await expect(cell(viewer, 0, "number")).toHaveText("3,000,000");
  await viewer.getByRole("searchbox").fill("nothing");
  await expect(viewer.locator("#progress")).toHaveText("0 rows match");
  await viewer.getByRole("searchbox").fill("");
  await expect(cell(viewer, 1, 0)).toHaveText("5");

  python(shared.codeServer, "import polars as pl; pl.DataFrame({'third': [1, 2]}).write_parquet('large.parquet')");
  await expect(column(viewer, 0)).toHaveText(["2", "1"]);
});

test("markup stays text, and the colours follow the theme", async ({ shared, workbench }) => {
  const markup = "<img src=x onerror=alert(1)><b>now</b>";
  shared.codeServer.write("markup.csv", `${markup},a.b\n${markup},1\n${markup},\n`);
  const viewer = await view(workbench, shared.codeServer, "markup.csv");
  await expect(column(viewer, 0)).toHaveText([markup, markup]);
  await expect(column(viewer, 1)).toHaveText(["1", "null"]);
  await expect(viewer.locator(".name").first()).toHaveText(markup);
  await expect(viewer.locator(".bar").first()).toHaveText(`${markup}2`);
  await expect(viewer.locator("#grid :is(img, b)")).toHaveCount(0);

  const themes = {
    "Light Modern": "rgb(59, 59, 59)",
    "Default High Contrast": "rgb(255, 255, 255)",
    "Default High Contrast Light": "rgb(41, 41, 41)",
    "Dark Modern": "rgb(204, 204, 204)",
  };
  for (const [theme, colour] of Object.entries(themes)) {
    shared.codeServer.write(".vscode/settings.json", JSON.stringify({ "workbench.colorTheme": theme }));
    await expect(cell(viewer, 0, 0)).toHaveCSS("color", colour);
  }
});

test("a GeoTIFF has a quick look, and GeoJSON an outline above its table", async ({ shared, workbench }) => {
  python(
    shared.codeServer,
    `import numpy, rasterio
place = dict(crs="EPSG:32610", transform=rasterio.Affine(30, 0, 0, 0, -30, 0))
with rasterio.open("dem.tif", "w", count=1, height=40, width=60, dtype="float64", **place) as raster:
    raster.write(numpy.hypot(*numpy.mgrid[:40, :60]), 1)`,
  );
  let viewer = await view(workbench, shared.codeServer, "dem.tif");
  await expect(viewer.locator("#facts")).toContainText("60 × 40 pixels · 1 band of float64 · EPSG:32610");
  await expect(viewer.locator("#picture img")).toHaveJSProperty("naturalWidth", 60);
  await workbench.reset();

  const geometry = JSON.parse('{"type": "Polygon", "coordinates": [[[0, 0], [2, 0], [0, 1], [0, 0]]]}');
  const features = [{ type: "Feature", properties: { stand: "north" }, geometry }];
  shared.codeServer.write("stands.geojson", JSON.stringify({ type: "FeatureCollection", features }));
  viewer = await view(workbench, shared.codeServer, "stands.geojson");
  await expect(viewer.locator("#outline .areas")).toBeVisible();
  await expect(column(viewer, 0)).toHaveText(["north"]);
  await viewer.getByRole("button", { name: "Outline" }).click();
  await expect(viewer.locator("#outline")).toBeHidden();
});
