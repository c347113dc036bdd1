import { expect, test } from "@playwright/test";
import { literal, tableText } from "../../src/text";

test("links and icons are defused without a visible change", () => {
  const text = "[run](command:x) $(bug) f(x)";
  expect(literal(text)).not.toMatch(/\]\(|\$\(/);
  expect(literal(text).replaceAll("\u200b", "")).toBe(text);
});

test("a table's columns line up, and the rows left out are counted", () => {
  const text = tableText({
    columns: [
      ["id", "Int64"],
      ["seat", "String"],
    ],
    rows: 1201,
    head: [["7", "North\nfield"]],
  });
  expect(text.split("\n")).toEqual([
    "id     seat",
    "Int64  String",
    "─────  ───────────",
    "7      North field",
    "… and 1,200 more rows",
  ]);
});
