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
