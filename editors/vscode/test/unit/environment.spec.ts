import { mkdirSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { PrivateEnvironment } from "../../src/environment";
import { program } from "../support/programs";

const open = (content: string) =>
  PrivateEnvironment.open(path.dirname(program("dist/a-1.whl", content)), test.info().outputPath("storage"));
const stored = () => readdirSync(test.info().outputPath("storage/environments"));
const fill = async (folder: string) => mkdirSync(folder);
const nothing = async () => {};

test("an environment is named after its wheel, as every release has named it", async () => {
  // The start of the SHA-256 of the file that `open("one")` writes.
  const released = test.info().outputPath("storage/environments/f78dba073992");
  mkdirSync(released, { recursive: true });
  expect(await (await open("one")).folders()).toEqual([released]);
  expect(await (await open("two")).folders()).toEqual([]);
});

test("earlier environments are deleted only once the server has left them", async () => {
  await (await open("old")).replace(fill, nothing);
  const environment = await open("new");
  await environment.replace(fill, async () => expect(stored()).toHaveLength(2));
  const [first] = await environment.folders();

  let found: string[] = [];
  await environment.replace(fill, async () => {
    found = await environment.folders();
  });
  expect(found).toEqual([`${first}-1`, first]);
  expect(stored()).toEqual([path.basename(`${first}-1`)]);
});

test("a failed installation leaves nothing behind, and keeps the last one", async () => {
  const environment = await open("one");
  await environment.replace(fill, nothing);
  const before = stored();
  const failing = (folder: string) => fill(folder).then(() => Promise.reject(new Error("no network")));
  await expect(environment.replace(failing, nothing)).rejects.toThrow("no network");
  expect(stored()).toEqual(before);
});
