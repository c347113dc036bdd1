import { rmSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import type { CodeServer } from "../support/code-server";
import { test } from "../support/fixtures";

const MEASURE = `import pathlib, shutil

[survey] = pathlib.Path("inputs/survey").iterdir()
heights = [float(line) for line in survey.read_text().split()]
shutil.copytree("inputs/survey", "outputs/survey")
`;
const PIPELINE = `name: surveys
version: "1.0"
blocks:
  - id: "@surveys"
    name: data.read_collection
    args: { uri: "years/*.txt", format: text, max_items: 0 }
  - id: "@each"
    name: base.map_files
    inputs: ["@surveys"]
  - id: "@measure_all_heights"
    name: field.measure
    inputs: ["@each"]
  - id: "@all"
    name: base.reduce_collection
    inputs: ["@measure_all_heights"]
`;

/** Its block is in Python, and fails on the survey of 2023. */
function writeProject(codeServer: CodeServer): void {
  const ports = "inputs:\n  survey: { type: file }\noutputs:\n  survey: { type: file }\n";
  for (const [name, text] of Object.entries({
    "pipeline.spade.yaml": PIPELINE,
    "years/2022.txt": "12\n",
    "years/2023.txt": "tall\n",
    "years/2024.txt": "14\n",
    "field/pyproject.toml": '[project]\nname = "field"\nversion = "1.0.0"\n',
    "field/blocks/measure.yaml": `id: field.measure\nversion: 1.0.0\nentrypoint: measure.py\n${ports}`,
    "field/measure.py": MEASURE,
  })) {
    codeServer.write(`north/${name}`, text);
  }
}

test("a Python error is named, outlasts the tab and a reload, and is mended in an unsaved file", async ({
  codeServer,
  launch,
}) => {
  test.slow();
  writeProject(codeServer);
  const workbench = await launch("north/pipeline.spade.yaml");
  const { page, webview: graph } = workbench;
  const failedLine = workbench.line(/@measure.*failed\sfor\s2023\s\(1\sof\s3\)/);
  const error = "ValueError: could not convert string to float: 'tall' (measure.py, line 4)";
  await workbench.command("View: Close Primary Side Bar");
  await workbench.lens("Show graph").click();
  await expect(graph.locator(".block")).toHaveCount(4);
  await workbench.command("Spade: Run and Keep Going");
  await expect(workbench.toast("north/pipeline.spade.yaml failed at @measure")).toContainText(`in item 2023, ${error}`);
  await expect(graph.locator('.block[data-state="failed"] .error')).toHaveText(error);
  const isCut = (parts: Element[]) => parts.some((part) => part.scrollWidth > part.clientWidth);
  expect(await graph.locator(".block .id").evaluateAll(isCut)).toBe(false);
  await graph.getByRole("button", { name: "Show the result of @measure" }).click();
  const viewer = page.frameLocator("iframe.webview.ready >> visible=true").frameLocator("#active-frame");
  await expect(viewer.locator("#failed")).toHaveText("1 item failed");

  await workbench.reset();
  await workbench.openPipeline("north/pipeline.spade.yaml");
  await expect(failedLine).toBeVisible();
  await page.reload();
  await workbench.openPipeline("north/pipeline.spade.yaml");
  await expect(failedLine).toBeVisible();
  await expect(workbench.errors).toHaveCount(1);
  await expect(workbench.status).toContainText("failed");
  await workbench.command("Spade: Open Logs");
  await expect(workbench.editor).toContainText("ValueError");

  await workbench.reset();
  await workbench.open("years/2023.txt");
  await workbench.clearFrom(1, 1);
  await page.keyboard.insertText("13");
  await workbench.openPipeline("north/pipeline.spade.yaml");
  await workbench.titleButton("Run Pipeline").click();
  const dialog = page.getByRole("dialog").filter({ hasText: "north/years/2023.txt" });
  await expect(dialog).toContainText("1 file with unsaved changes");
  await dialog.getByRole("button", { name: "Save and Run" }).click();
  await expect(workbench.line(/@measure.*ran\s2023,\s2\scached/)).toBeVisible();

  await workbench.lens("Show graph").click();
  codeServer.write("north/field/measure.py", `${MEASURE}print(heights)\n`);
  await expect(workbench.line(/@measure.*out\sof\sdate:\sthe\scode/)).toBeVisible();
  await expect(graph.locator('.block[data-state="outdated"] .status')).toHaveText([
    "out of date: the code in measure.py changed",
    "out of date: @measure_all_heights is out of date",
  ]);
  await expect(workbench.status).toContainText("2 blocks out of date");

  rmSync(path.join(codeServer.workspace, "north/.spade/v1/runs"), { recursive: true });
  await workbench.command("Spade: Open Logs");
  await expect(workbench.toast("These logs have been removed")).toBeVisible();
});

test("a warning of the run is counted, and lands on its block", async ({ codeServer, launch }) => {
  writeProject(codeServer);
  codeServer.write("north/years/2023.txt", "13\n");
  codeServer.write("north/years/2025.TXT", "15\n");
  const workbench = await launch("north/pipeline.spade.yaml", { settings: { "spade.data": false } });
  await workbench.titleButton("Run Pipeline").click();
  await workbench.toast("(1 warning)").getByRole("button", { name: "Show Problems" }).click();
  await expect(workbench.page.locator(".markers-panel")).toContainText(/left out "2025.TXT".*run-warning/);
});

test("a double click starts one run, and Cancel spares another pipeline's", async ({ workbench }) => {
  const { page } = workbench;
  await workbench.openPipeline("slow.spade.yaml");
  await workbench.titleButton("Run Pipeline").dblclick({ delay: 100 });
  await expect(workbench.line(/@wait.*running/)).toBeVisible();

  await workbench.openPipeline("pinned.spade.yaml");
  await workbench.command("Spade: Cancel Run");
  await expect(page.locator(".quick-input-list")).toContainText("slow.spade.yaml");
  await page.keyboard.press("Escape");
  await workbench.openPipeline("slow.spade.yaml");
  await expect(workbench.status).toContainText("running");
  await expect(workbench.toast("Not started")).toHaveCount(0);
  await workbench.command("Spade: Cancel Run");
  await expect(workbench.status).toContainText("cancelled");
});
