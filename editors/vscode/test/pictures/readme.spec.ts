/** Takes the pictures in docs/images. */

import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { REPOSITORY } from "../support/code-server";
import { test } from "../support/fixtures";

const picture = (name: string) => ({ path: path.join(REPOSITORY, "docs/images", name) });
const settings = {
  "breadcrumbs.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.scrollBeyondLastLine": false,
  "editor.stickyScroll.enabled": false,
  "spade.ignore": ["not-portable"],
  "spade.run.cache": false,
  "workbench.activityBar.location": "hidden",
};

test("the quick fix", async ({ launch }) => {
  const workbench = await launch("join.spade.yaml", { settings });
  await workbench.page.setViewportSize({ width: 1100, height: 700 });
  await workbench.command("View: Close Primary Side Bar");
  await expect(workbench.lens(/Run$/)).toBeVisible();
  await expect(workbench.line(/"@plots".*rows/)).toBeVisible();
  await workbench.command("View: Focus Problems");
  const { mouse } = workbench.page;
  const panel = await workbench.page.locator(".part.panel").boundingBox();
  await mouse.move(500, panel?.y ?? 0);
  await mouse.down();
  await mouse.move(500, 560, { steps: 2 });
  await mouse.up();
  await workbench.command("View: Focus Active Editor Group");
  await workbench.goTo(16, 17);
  await mouse.move(0, 0);
  await workbench.summon(["Control+Period"], workbench.action("@counties as left"));
  await workbench.page.screenshot(picture("quick-fix.png"));
});

test("the graph", async ({ codeServer, launch }) => {
  const example = path.join(REPOSITORY, "fixtures/examples/scenes");
  const text = readFileSync(path.join(example, "pipeline.spade.yaml"), "utf8");
  codeServer.copy(example, ".");
  codeServer.write(
    "scenes.spade.yaml",
    text.replaceAll(/^( *#.*| *args: \{\}| *inputs: \[\]|description:.*|)\n/gm, ""),
  );
  const workbench = await launch("scenes.spade.yaml", { settings });
  await workbench.page.setViewportSize({ width: 1480, height: 800 });
  await workbench.command("View: Close Primary Side Bar");
  await workbench.lens("Show graph").click();
  // The first run also installs the blocks' libraries, which would show in its times.
  for (let runs = 0; runs < 2; runs++) {
    await workbench.titleButton("Run Pipeline").click();
    await expect(workbench.toast("done in")).toBeVisible();
    await workbench.command("Notifications: Clear All Notifications");
  }
  await expect(workbench.webview.locator('.block[data-state="done"]')).toHaveCount(6);
  await expect(workbench.lens(/Run$/)).toBeVisible();
  await workbench.page.mouse.move(0, 0);
  await workbench.page.screenshot(picture("graph.png"));
});

const SURVEY = `name: forest-survey
version: "1.0"
blocks:
  - id: "@trees"
    name: data.read
    args: { uri: trees.csv, format: CSV }
  - id: "@living"
    name: base.filter_rows
    inputs: ["@trees"]
    args: { expression: status = 'live' AND diameter_cm > 30 }
  - id: "@maples"
    name: base.filter_rows
    inputs: ["@living"]
    args: { expression: county = 'Oxford' AND species = 'red maple' }
  - id: "@by_plot"
    name: base.group_by
    inputs: ["@maples"]
    args:
      group_columns: plot
      aggregations: '[{"column": "heigth_m", "function": "mean"}]'
`;

/** Invented, and the same each time. */
function trees(): string {
  let seed = 1;
  const random = (below: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const counties = ["Oxford", "Franklin", "Somerset", "Penobscot"];
  const species = ["red maple", "balsam fir", "red spruce", "paper birch"];
  const rows = Array.from({ length: 12_408 }, (_, at) => {
    const [plot, diameter] = [Math.floor(at / 40), 12 + random(40)];
    const kind = species[Math.min(random(4), random(4))];
    return [plot + 1, counties[plot % 4], kind, random(9) ? "live" : "dead", diameter, (diameter + random(12)) / 2];
  });
  return ["plot,county,species,status,diameter_cm,height_m", ...rows, ""].join("\n");
}

test("the viewer", async ({ codeServer, launch }) => {
  codeServer.write("trees.csv", trees());
  codeServer.write("survey.spade.yaml", SURVEY.slice(0, SURVEY.indexOf('  - id: "@maples"')));
  const workbench = await launch("survey.spade.yaml", { settings });
  await workbench.page.setViewportSize({ width: 1100, height: 420 });
  await workbench.command("View: Close Primary Side Bar");
  await workbench.lens(/Run$/).click();
  await workbench.toast("done in").getByRole("button", { name: "Open Results" }).click();
  await expect(workbench.webview.locator(".column")).not.toHaveCount(0);
  await workbench.command("View: Toggle Maximize Editor Group");
  await workbench.webview.getByText("height_m").click();
  await expect(workbench.webview.locator(".summary").last()).toContainText("to");
  await expect(workbench.webview.locator("#progress")).toBeEmpty();
  await workbench.page.mouse.move(0, 0);
  await workbench.page.screenshot(picture("viewer.png"));
});

test("the data", async ({ codeServer, launch }) => {
  codeServer.write("trees.csv", trees());
  codeServer.write("survey.spade.yaml", SURVEY);
  const workbench = await launch("survey.spade.yaml", {
    settings: { ...settings, "editor.codeLens": false, "editor.lightbulb.enabled": "off" },
  });
  await workbench.page.setViewportSize({ width: 1100, height: 570 });
  await workbench.command("View: Close Primary Side Bar");
  await expect(workbench.warnings).toHaveCount(1);
  await expect(workbench.line(/"@maples".*rows/)).toBeVisible();
  const { keyboard, mouse } = workbench.page;
  await keyboard.press("F8");
  await expect(workbench.page.locator(".marker-widget")).toContainText("did you mean");
  // The message stays open as long as nothing presses Escape.
  await keyboard.press("Control+Home");
  for (let line = 1; line < 14; line++) await keyboard.press("ArrowDown");
  await keyboard.press("End");
  for (const _ of "red maple' }") await keyboard.press("ArrowLeft");
  await keyboard.press("Control+Space");
  await expect(workbench.suggestions).toHaveCount(4);
  await mouse.move(0, 0);
  await workbench.page.screenshot(picture("data.png"));
});
