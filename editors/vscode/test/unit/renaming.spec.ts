import { expect, test } from "@playwright/test";
import { currentId } from "../../src/viewer/renaming";

test("only a new id in the same place counts as a rename", () => {
  const follow = (...after: string[]) => currentId("@b", ["@a", "@b", "@c"], after);
  expect(follow("@a", "@new", "@c")).toBe("@new");
  expect(follow("@a", "@c")).toBe("@b");
  expect(follow("@a", "@a", "@c")).toBe("@b");
  expect(follow("@a", "", "@c")).toBe("@b");
  expect(follow("@a", "@c", "@new")).toBe("@b");
  expect(follow("@a", "@new", "@b")).toBe("@b");
  expect(follow("@x", "@y", "@z")).toBe("@b");
});
