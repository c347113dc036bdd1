/** Types as a person does. Unlike `Workbench`, it never tries a key again, so a lost suggestion fails the test. */

import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import type { CodeServer } from "./code-server";
import type { Workbench } from "./workbench";

/** In milliseconds. No event says that nothing will be suggested, so a slow typist pauses before Tab and Enter. */
const PACES = { slow: { key: 80, pause: 700 }, fast: { key: 0, pause: 0 } };

export class Typist {
  private constructor(
    private readonly workbench: Workbench,
    private readonly file: string,
    private readonly pace: { key: number; pause: number },
  ) {}

  /** Opens a new file, with the cursor at its end. */
  static async open(workbench: Workbench, server: CodeServer, name: string, text: string, pace: keyof typeof PACES) {
    server.write(name, text);
    await workbench.open(name);
    await expect(workbench.titleButton("Run Pipeline")).toBeVisible();
    await workbench.page.keyboard.press("Control+End");
    return new Typist(workbench, path.join(server.workspace, name), PACES[pace]);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.workbench.page.keyboard.press(key);
  }

  async type(text: string): Promise<void> {
    const { page } = this.workbench;
    for (const part of text.split(/([\t\n])/)) {
      const key = { "\t": "Tab", "\n": "Enter" }[part];
      if (key) await page.waitForTimeout(this.pace.pause);
      await (key ? this.press(key) : page.keyboard.type(part, { delay: this.pace.key }));
    }
  }

  /** Types each value into its blank, and presses Tab. An empty one leaves the blank as it is. */
  async fill(...values: string[]): Promise<void> {
    await this.type(values.map((value) => `${value}\t`).join(""));
  }

  /** Types `text`, and waits until `label` is the selected suggestion. */
  async offered(text: string, label: string): Promise<void> {
    await this.type(text);
    const { page, suggestions } = this.workbench;
    await expect(suggestions.and(page.locator(".focused")).locator(".label-name")).toHaveText(label);
  }

  async accept(text: string, label: string): Promise<void> {
    await this.offered(text, label);
    await this.press("Enter");
  }

  async skeleton(): Promise<void> {
    await this.accept("pip", "pipeline");
  }

  /** From the end of a block's last arg, starts the next block. */
  async block(text: string, type: string): Promise<void> {
    await this.type("\n");
    await this.press("Backspace", "Backspace");
    await this.offered(`- ${text}`, type);
    await this.press("Tab");
  }

  /** Saves the file, since the editor shows hints among its text. */
  async expectText(wanted: string | RegExp): Promise<void> {
    await this.press("Control+S");
    const text = expect.poll(() => readFileSync(this.file, "utf8"));
    await (typeof wanted === "string" ? text.toBe(wanted) : text.toMatch(wanted));
  }
}
