import { expect, test } from "@playwright/test";
import { literal } from "../../src/text";

test("links and icons are defused without a visible change", () => {
  const text = "[run](command:x) $(bug) f(x)";
  expect(literal(text)).not.toMatch(/\]\(|\$\(/);
  expect(literal(text).replaceAll("\u200b", "")).toBe(text);
});
