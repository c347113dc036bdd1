import { expect } from "@playwright/test";
import { test } from "../support/fixtures";

test("the ambiguous join is marked, fixed, run unsaved, and its table shown", async ({ workbench }) => {
  const { page } = workbench;
  await workbench.openPipeline("join.spade.yaml");
  await expect(workbench.errors.first()).toBeVisible();
  await workbench.titleButton("Run Pipeline").click();
  await workbench.toast("Not started").getByRole("button", { name: "Go to Error" }).click();
  await expect(page.locator('[id="status.editor.selection"]')).toContainText("Ln 15,");

  await workbench.goTo(15, 12);
  await workbench.summon(["Control+Period"], workbench.action("@counties as left"));
  await page.keyboard.press("Enter");
  await expect(workbench.line(/as:\sright/)).toBeVisible();
  await expect(workbench.errors).toHaveCount(0);

  await workbench.titleButton("Run Pipeline").click();
  await expect(workbench.status).toContainText("done in");
  await expect(workbench.line(/id:\s"@joined".*done\sin/)).toBeVisible();
  await workbench.goTo(12, 13);
  await expect(await workbench.hover("Last run")).toContainText("Southport");

  await workbench.command("Spade: Open Results");
  await expect(workbench.webview.getByRole("row", { name: /Cedar\s+Southport\s+31/ })).toBeVisible();
  await workbench.command("Spade: Show Run Output");
  await expect(page.locator(".output-view")).toContainText("joined");
  await workbench.command("View: Toggle Panel Visibility");
});

test("a failure lands on its block, and its words stay text", async ({ workbench }) => {
  await workbench.openPipeline("failing.spade.yaml");
  await workbench.lens(/Run$/).click();
  const toast = workbench.toast("failed at @break");
  await expect(toast).toBeVisible();
  await expect(toast.locator(".notification-list-item-message a")).toHaveCount(0);
  await expect(workbench.status).toContainText("failed");
  await expect(workbench.line(/id:\s"@break".*failed/)).toBeVisible();

  await workbench.goTo(6, 13);
  const hover = await workbench.hover("run-failed");
  await expect(hover).toContainText("<b>now</b>");
  await workbench.command("Spade: Open Logs");
  await expect(workbench.editor).toContainText(/the\stile\sis\storn/);
});

test("a run keeps going, a dry run leaves its failures alone, and an action runs one of them", async ({
  workbench,
}) => {
  const { page } = workbench;
  await workbench.openPipeline("tiles.spade.yaml");
  await workbench.command("Spade: Run and Keep Going");
  await expect(workbench.toast("failed at @check (2 failures)")).toBeVisible();
  await workbench.goTo(7, 13);
  const hover = await workbench.hover("failed for 2 items: torn east and torn $(zap)");
  await expect(hover).toContainText("repeat.sh");

  await workbench.command("Spade: Dry Run");
  await expect(page.locator(".output-view")).toContainText(/@check:\swill\srun/);
  await expect(workbench.status).toContainText("failed (2 failures)");
  await expect(workbench.line(/"@check".*failed\sfor\storn.*\(2\sof\s4\)/)).toBeVisible();
  await expect(workbench.lens("Cancel")).toHaveCount(0);
  await workbench.command("View: Toggle Panel Visibility");

  await workbench.goTo(7, 13);
  await workbench.summon(["Control+Period"], workbench.action("Run only item torn $(zap)"));
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(workbench.status).toContainText(/failed \(only item torn \$.?\(zap\), 1 earlier failure\)/);
});

test("a partial result, and a run of one item, say what they are", async ({ workbench }) => {
  const { page } = workbench;
  await workbench.openPipeline("tiles.spade.yaml");
  await workbench.command("Spade: Run and Allow Partial Results");
  await expect(workbench.status).toContainText("failed (2 failures, partial results)");
  await expect(workbench.line(/"@all".*partial/)).toBeVisible();
  await workbench.command("Spade: Open Logs");
  await workbench.choose("item torn east");
  await expect(workbench.editor).toContainText(/this\stile\sis\storn/);

  await workbench.command("Spade: Run One Item");
  await expect(page.locator(".quick-input-list")).toContainText("torn east");
  await workbench.choose("Another item");
  await expect(page.locator(".quick-input-message")).toContainText("key");
  await page.keyboard.type("south\n");
  await expect(workbench.status).toContainText(/done in .* \(only item south, 2 earlier failures\)/);
  await expect(workbench.line(/"@check".*only\sitem\ssouth/)).toBeVisible();
});

test("an item of nested maps is asked for level by level", async ({ workbench }) => {
  const { page } = workbench;
  await workbench.openPipeline("nested.spade.yaml");
  await workbench.command("Spade: Run One Item");
  await expect(page.locator(".quick-input-message")).toContainText("key");
  await page.keyboard.type("Alder\n");
  await expect(page.locator(".quick-input-message")).toContainText("inside Alder");
  await page.keyboard.type("pine\n");
  await expect(workbench.status).toContainText(/done in .* \(only item Alder > pine\)/);
  await workbench.command("Spade: Open Results");
  await expect(workbench.webview.locator("#warnings")).toHaveText("The last run was of item Alder > pine alone.");
});

test("a run takes its variables from the settings, past one that is invalid", async ({ launch }) => {
  const settings = { "spade.run.env": ["MENDED=1"], "spade.run.cacheSize": "lots" };
  const workbench = await launch("tiles.spade.yaml", { settings });
  await expect(workbench.toast("spade.run.cacheSize is ignored")).toBeVisible();
  await workbench.titleButton("Run Pipeline").click();
  await expect(workbench.status).toContainText("done in");
});

test("an edit puts its block out of date, and no other", async ({ workbench }) => {
  await workbench.openPipeline("failing.spade.yaml");
  await workbench.titleButton("Run Pipeline").click();
  await expect(workbench.line(/"@break".*failed/)).toBeVisible();
  await workbench.goTo(9, 1);
  await workbench.page.keyboard.insertText("    args: { tries: 2 }");
  await expect(workbench.line(/"@break".*out\sof\sdate:\stries\schanged/)).toBeVisible();
  await expect(workbench.errors).toHaveCount(0);
  await expect(workbench.line(/"@greet".*(done|cached)/)).toBeVisible();
});

test("a run up to the cursor, on a block's comment, stops short of the failure", async ({ workbench }) => {
  await workbench.openPipeline("failing.spade.yaml");
  await workbench.goTo(3, 8);
  await workbench.page.keyboard.insertText("\n# Says hello.");
  await workbench.goTo(4, 5);
  await workbench.command("Spade: Run Up to the Block at the Cursor");
  await workbench.toast("done in").getByRole("button", { name: "Open Results" }).click();
  await expect(workbench.webview.locator("#text")).toHaveText("Hello from a block");
});

test("a slow run is cancelled from the title, the lens and the palette", async ({ workbench }) => {
  await workbench.openPipeline("slow.spade.yaml");
  for (const cancel of [
    () => workbench.titleButton("Cancel Run").click(),
    () => workbench.lens("Cancel").first().click(),
    () => workbench.command("Spade: Cancel Run"),
  ]) {
    await workbench.command("Spade: Run Pipeline");
    await expect(workbench.status).toContainText("running");
    await expect(workbench.line(/@wait.*running/)).toBeVisible();
    // Just after the start, a cancel is taken for the second half of a double click.
    await expect(async () => {
      if (!(await workbench.status.textContent())?.includes("cancelled")) await cancel();
      await expect(workbench.status).toContainText("cancelled", { timeout: 5000 });
    }).toPass();
    await expect(workbench.lens("Cancel")).toHaveCount(0);
  }
});

test("a restart ends the run, and the new server takes over", async ({ workbench }) => {
  await workbench.openPipeline("slow.spade.yaml");
  await workbench.titleButton("Run Pipeline").click();
  await expect(workbench.line(/@wait.*running/)).toBeVisible();
  await workbench.command("Spade: Restart Server");
  await expect(workbench.titleButton("Run Pipeline")).toBeVisible();
  await expect(workbench.status).not.toContainText("running");
  await workbench.openPipeline("join.spade.yaml");
  await expect(workbench.errors.first()).toBeVisible();
});

test("placeholders are completed, and a run overrides a parameter", async ({ workbench }) => {
  const { page } = workbench;
  await workbench.openPipeline("species.spade.yaml");
  await workbench.clearFrom(23, 29);
  await workbench.complete("${item.co", "item.county");
  await page.keyboard.press("End");
  await page.keyboard.type(".csv");
  await expect(workbench.line(/folder}\/\${item\.county}\.csv$/)).toBeVisible();

  await workbench.command("Spade: Run with Parameters");
  await workbench.choose("least = 20");
  await expect(page.locator(".quick-input-message")).toContainText("least");
  await page.keyboard.type("28\n");
  await expect(page.locator(".quick-input-list")).toContainText("least = 28");
  await workbench.choose("with these values");
  await expect(workbench.status).toContainText("done in");
  await workbench.open("out/Alder.csv");
  await expect(workbench.line(/Alder,pine,30/)).toBeVisible();
  await expect(workbench.line(/Alder,oak,21/)).toBeHidden();
});
