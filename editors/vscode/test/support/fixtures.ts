import { type Browser, test as base, expect } from "@playwright/test";
import which from "which";
import { CodeServer, type Options } from "./code-server";
import { Workbench } from "./workbench";

const OFFLINE = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

interface OwnEditor {
  /** Not started yet, so that a test can prepare its workspace. */
  codeServer: CodeServer;
  launch(file: string, options?: Options): Promise<Workbench>;
}

interface SharedEditor {
  /** One window for the tests that need nothing special, because a start is slow. */
  shared: { codeServer: CodeServer; workbench: Workbench };
}

export const test = base.extend<OwnEditor & { workbench: Workbench }, SharedEditor>({
  launchOptions: [{ executablePath: which.sync("chromium"), args: OFFLINE }, { scope: "worker" }],

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  codeServer: async ({}, use) => {
    const codeServer = new CodeServer();
    await use(codeServer);
    await codeServer.stop();
  },

  launch: async ({ browser, codeServer }, use) => {
    let workbench: Workbench | undefined;
    await use(async (file, options = {}) => {
      workbench = await openWindow(browser, codeServer, file, options);
      return workbench;
    });
    await workbench?.page.context().close();
  },

  shared: [
    async ({ browser }, use) => {
      which.sync("spade-lsp");
      const codeServer = new CodeServer();
      try {
        const workbench = await openWindow(browser, codeServer, "pinned.spade.yaml", {});
        await expect(workbench.status).toBeVisible();
        await workbench.command("View: Close Primary Side Bar");
        await use({ codeServer, workbench });
      } finally {
        await codeServer.stop();
      }
    },
    { scope: "worker" },
  ],

  workbench: async ({ shared }, use) => {
    await shared.workbench.reset();
    await use(shared.workbench);
  },
});

async function openWindow(browser: Browser, codeServer: CodeServer, file: string, options: Options) {
  const address = await codeServer.start(options);
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  const workbench = new Workbench(await context.newPage());
  await workbench.load(address, codeServer.workspace, file);
  return workbench;
}
