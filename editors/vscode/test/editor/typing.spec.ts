/** A first pipeline, written key by key through the snippets, with VS Code's settings as they are shipped. */

import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import { Typist } from "../support/typist";

const READ = 'name: p\nversion: "1.0"\nblocks:\n  - id: "@plots"\n    name: data.read\n    args:\n';
const PLOTS = `${READ}      uri: data/plots.csv\n      format: CSV\n`;

for (const pace of ["slow", "fast"] as const) {
  test(`read, read, join and write, typed at a ${pace} pace, give a CSV file`, async ({ shared, workbench }) => {
    const { codeServer } = shared;
    codeServer.write("data/joined (final).csv", "county\n");
    const typist = await Typist.open(workbench, codeServer, `join-${pace}.spade.yaml`, "", pace);
    await typist.skeleton();
    await typist.fill("first", "plots", "data/plots.csv");
    await typist.block("read", "data.read");
    await typist.fill("re", "data/counties.csv", "CSV");
    await typist.block("join", "base.join");
    await typist.fill("j", "", "", "", "", "county", "left");
    await typist.block("data.write", "data.write");
    await typist.fill("csv", "", `data/joined-${pace}.csv`, "true");
    await typist.expectText(`name: first
version: "1.0"
blocks:
  - id: "@plots"
    name: table.read
    inputs: []
    args:
      uri: "data/plots.csv"
  - id: "@re"
    name: data.read
    inputs: []
    args:
      uri: "data/counties.csv"
      format: "CSV"
  - id: "@j"
    name: base.join
    inputs:
      - block: "@plots"
        output: result
        as: left
      - block: "@re"
        output: file
        as: right
    args:
      on: "county"
      how: left
  - id: "@csv"
    name: data.write
    inputs:
      - "@j"
    args:
      uri: "data/joined-${pace}.csv"
      overwrite: true`);

    await expect(workbench.warnings).toHaveCount(1);
    await workbench.goTo(32, 15);
    await workbench.summon(["Control+Period"], workbench.action("Insert base.parquet_to_csv"));
    await workbench.page.keyboard.press("Enter");
    await expect(workbench.line(/name:\sbase.parquet_to_csv/)).toBeVisible();
    await workbench.command("Spade: Run Pipeline");
    const joined = path.join(codeServer.workspace, `data/joined-${pace}.csv`);
    await expect
      .poll(() => existsSync(joined) && readFileSync(joined, "utf8"))
      .toBe("county,plots,seat\nAlder,12,Northfield\nCedar,31,Southport\n");
  });
}

test("a map is typed through, with JSON and SQL in its blanks", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  const typist = await Typist.open(workbench, codeServer, "map.spade.yaml", "", "slow");
  await typist.skeleton();
  await typist.fill("", "trees", "data/trees.csv");
  await typist.block("split", "table.split");
  await typist.fill("each", "", "species");
  await typist.block("mutate", "base.mutate");
  await typist.fill("m", "", '[{"name": "he", "expr": "height * 2"}]');
  await typist.block("filter", "base.filter_rows");
  await typist.fill("rows", "", "county = 'Cedar' AND 0 < he");
  await typist.block("stack", "base.reduce_stack");
  await typist.fill("stack", "", "");
  await typist.block("table.write", "table.write");
  await typist.fill("w", "", "data/tree.csv");
  await workbench.command("Spade: Run Pipeline");
  const saved = path.join(codeServer.workspace, "data/tree.csv");
  await expect
    .poll(() => existsSync(saved) && readFileSync(saved, "utf8"))
    .toBe("county,species,height,crown width,he\nCedar,maple,12,5.5,24\nCedar,oak,25,11.0,50\n");
});

test("Tab keeps a new id, a new format and a new destination", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  codeServer.write("out/plots (final).csv", "county\n");
  const typist = await Typist.open(workbench, codeServer, "new.spade.yaml", PLOTS.trimEnd(), "slow");
  await typist.block("to_csv", "base.parquet_to_csv");
  await typist.fill("csv", "", "", "");
  await typist.block("data.write", "data.write");
  await typist.fill("", "", "out/plots.csv", "");
  await typist.block("data.read", "data.read");
  await typist.fill("", "out/plots.csv", "CSV");
  await typist.expectText(/id: "@csv"\n.*uri: "out\/plots.csv"\n.*uri: "out\/plots.csv"\n +format: "CSV"$/s);
});

test("in a blank, Enter takes a suggestion, and so does Tab after an arrow", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  codeServer.write("field notes/2024 (raw)/north.csv", "county\nAlder\n");
  const typist = await Typist.open(workbench, codeServer, "choose.spade.yaml", PLOTS.trimEnd(), "slow");
  await typist.block("data.read", "data.read");
  await typist.fill("north");
  await typist.accept("fie", "field notes/");
  await typist.accept("", "2024 (raw)/");
  await typist.accept("", "north.csv");
  await typist.fill("", "CSV");
  await typist.block("filter", "base.filter_rows");
  await typist.fill("");
  await typist.accept("pl", "@plots");
  await typist.fill("");
  await typist.offered("co", "county");
  await typist.press("ArrowDown", "ArrowUp", "Tab");
  await typist.fill(" IS NULL");
  await typist.type(" # done");
  await typist.expectText(
    /uri: "field notes\/2024 \(raw\)\/north.csv"\n +format: "CSV"\n.*- "@plots"\n.*"county IS NULL" # done$/s,
  );
});

test("Enter in the last blank keeps the value, and Tab then completes a block", async ({ shared, workbench }) => {
  const typist = await Typist.open(workbench, shared.codeServer, "last.spade.yaml", PLOTS.trimEnd(), "slow");
  await typist.block("range", "base.map_range");
  await typist.fill("", "1", "4");
  await typist.type("2");
  await typist.block("map_list", "base.map_list");
  await typist.fill("states", '["ME", "NH"]');
  await typist.expectText(/step: 2\n {2}- id: "@states"\n.*values: '\["ME", "NH"\]'$/s);
});

test("a bare `args: ` completes to the required args", async ({ shared, workbench }) => {
  const start = READ.replace("    args:\n", "    ");
  const typist = await Typist.open(workbench, shared.codeServer, "bare.spade.yaml", start, "slow");
  await typist.accept("args: ", "uri, format");
  await typist.fill("a.csv", "CSV");
  await typist.expectText(/ {4}args:\n {6}uri: "a.csv"\n {6}format: "CSV"$/);
});

test("a path with spaces completes without quotes, and Enter takes no word", async ({ shared, workbench }) => {
  const { codeServer } = shared;
  codeServer.write("my tables/plot list.csv", "county\nAlder\n");
  const typist = await Typist.open(workbench, codeServer, "spaces.spade.yaml", `${READ}      uri: `, "slow");
  await typist.accept("my tables/plot l", "plot list.csv");
  await typist.type("\nformat: CSV\n");
  await typist.expectText(/ {4}args:\n {6}uri: my tables\/plot list.csv\n {6}format: CSV\n *$/);
});

test("Enter keeps a column of an unknown table, and takes no function", async ({ shared, workbench }) => {
  const filter = '  - id: "@f"\n    name: base.filter_rows\n    inputs: ["@plots"]\n    args:\n      ';
  const text = PLOTS.replace("data/plots.csv", "elsewhere/plots.csv") + filter;
  const typist = await Typist.open(workbench, shared.codeServer, "unknown.spade.yaml", text, "slow");
  await typist.type("expression: len\n");
  await typist.expectText(/expression: len\n *$/);
});

test("a key that follows a space at once still gets its suggestions", async ({ shared, workbench }) => {
  const filter = '  - id: "@f"\n    name: base.filter_rows\n    inputs: ["@plots"]\n    args:\n      expression: ';
  const typist = await Typist.open(workbench, shared.codeServer, "space.spade.yaml", `${PLOTS}${filter}0 < 1`, "fast");
  for (let turn = 0; turn < 5; turn++) await typist.accept(" AND 0 < p", "plots");
  await typist.expectText(/expression: 0 < 1( AND 0 < plots){5}$/);
});

test("in a blank, Tab takes a placeholder", async ({ shared, workbench }) => {
  const split = '  - id: "@each"\n    name: table.split\n    inputs: ["@plots"]\n    args:\n      by: county';
  const typist = await Typist.open(workbench, shared.codeServer, "item.spade.yaml", PLOTS + split, "slow");
  await typist.block("data.write", "data.write");
  await typist.fill("", "");
  await typist.offered("out/${item.co", "item.county");
  await typist.type("\t.parquet\ttrue\t");
  await typist.expectText(/uri: "out\/\$\{item.county\}.parquet"\n +overwrite: true$/);
});

test("Tab takes each name of a JSON record, and goes on to the next", async ({ shared, workbench }) => {
  const start = `${PLOTS}  - id: "@sum"\n    name: base.aggregate\n    inputs: ["@plots"]\n    args:\n      `;
  const typist = await Typist.open(workbench, shared.codeServer, "record.spade.yaml", start, "slow");
  await typist.accept("aggregations: ", '[{"column": "", "function": ""}]');
  await typist.offered("pl", "plots");
  await typist.type("\t\t");
  await typist.offered("medi", "median");
  await typist.type("\t\t # done");
  await typist.expectText(/aggregations: '\[\{"column": "plots", "function": "median"\}\]' # done$/);
});

test("Enter indents after a key, in a pipeline only", async ({ shared, workbench }) => {
  const typist = await Typist.open(workbench, shared.codeServer, "enter.spade.yaml", "name: p\n", "slow");
  await typist.type('blocks:\n- id: "@a"\nargs:\nskip: 1');
  await typist.expectText('name: p\nblocks:\n  - id: "@a"\n    args:\n      skip: 1');
  await workbench.open("other.yaml");
  await typist.press("Control+End");
  await typist.type("- key: 1\nnext");
  await expect(workbench.line(/^next$/)).toBeVisible();
});
