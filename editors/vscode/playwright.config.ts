import { defineConfig } from "@playwright/test";

/** Generous, because a loaded machine must not fail a test. A passing one never waits this long. */
const PATIENCE = Number(process.env.SPADE_TEST_PATIENCE_MS ?? 120_000);

export default defineConfig({
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 5 * PATIENCE,
  expect: { timeout: PATIENCE },
  use: { actionTimeout: PATIENCE, screenshot: "only-on-failure" },
  projects: [
    { name: "unit", testDir: "test/unit" },
    { name: "editor", testDir: "test/editor" },
    { name: "pictures", testDir: "test/pictures" },
  ],
});
