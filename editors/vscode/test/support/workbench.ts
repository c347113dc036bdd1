/** What a user does in VS Code, and where they look. */

import path from "node:path";
import { expect, type FrameLocator, type Locator, type Page } from "@playwright/test";

/** How long one attempt may take, for gestures that VS Code drops while it is still setting up. */
const ATTEMPT = { timeout: 5000 };
const TYPING = { delay: 50 };

export class Workbench {
  constructor(readonly page: Page) {}

  /** The active editor. */
  get editor(): Locator {
    return this.page.locator(".editor-group-container.active .editor-instance > .monaco-editor");
  }

  get errors(): Locator {
    return this.editor.locator(".squiggly-error");
  }

  get warnings(): Locator {
    return this.editor.locator(".squiggly-warning");
  }

  get suggestions(): Locator {
    return this.page.locator(".suggest-widget.visible .monaco-list-row");
  }

  get status(): Locator {
    return this.page.locator('[id="spade-lsp.spade-lsp.run"]');
  }

  get webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  /** A line of any visible editor, with its inlay hints. */
  line(text: string | RegExp): Locator {
    return this.page.locator(".view-line", { hasText: text });
  }

  lens(title: string | RegExp): Locator {
    return this.page.locator(".codelens-decoration a", { hasText: title });
  }

  action(title: string): Locator {
    return this.page.locator(".action-widget .monaco-list-row", { hasText: title });
  }

  titleButton(title: string): Locator {
    return this.page.locator(".editor-actions").getByRole("button", { name: title });
  }

  toast(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  async load(address: URL, folder: string, file: string): Promise<void> {
    const payload = JSON.stringify([["openFile", `vscode-remote://${address.host}${path.join(folder, file)}`]]);
    await this.page.goto(`${address}?${new URLSearchParams({ folder, payload })}`);
    await expect(this.editor).toBeVisible();
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.pick(file, path.basename(file));
    await expect(this.editor).toHaveAttribute("data-uri", new RegExp(`/${file}$`));
  }

  /** Opens a pipeline, and waits until the server has seen it. */
  async openPipeline(file: string): Promise<void> {
    await this.open(file);
    await expect(this.lens(/Show graph/)).toBeVisible();
  }

  /** Both count from 1. */
  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, `line ${line}`);
    await expect(this.page.locator('[id="status.editor.selection"]')).toContainText(`Ln ${line}, Col ${column}`);
  }

  /** Deletes the rest of a line, and leaves the cursor there. */
  async clearFrom(line: number, column: number): Promise<void> {
    await this.goTo(line, column);
    await this.page.keyboard.press("Shift+End");
    await this.page.keyboard.press("Delete");
  }

  /** Presses `keys` until `widget` shows: a language feature may be asked for before it is ready. */
  async summon(keys: string[], widget: Locator): Promise<void> {
    await expect(async () => {
      await this.page.keyboard.press("Escape");
      for (const key of keys) await this.page.keyboard.press(key);
      await expect(widget.first()).toBeVisible(ATTEMPT);
    }).toPass();
  }

  async hover(text: string): Promise<Locator> {
    const hover = this.page.locator(".monaco-hover", { hasText: text });
    await this.summon(["Control+K", "Control+I"], hover);
    return hover;
  }

  async suggestion(label: string): Promise<Locator> {
    await this.summon(["Control+Space"], this.suggestions.filter({ hasText: label }));
    return this.suggestions;
  }

  /** Types `text`, waits for `label` to be suggested first without being asked for, and accepts it. */
  async complete(text: string, label: string): Promise<void> {
    const first = this.suggestions.and(this.page.locator(".focused")).locator(".label-name");
    await this.page.keyboard.type(text, TYPING);
    await expect(async () => {
      try {
        await expect(first).toHaveText(label, ATTEMPT);
      } catch (error) {
        // VS Code asks nothing for keys that were typed while it waited for the answer to a space, until the next key.
        await this.page.keyboard.press("Backspace");
        await this.page.keyboard.type(text.slice(-1));
        throw error;
      }
    }).toPass();
    await this.page.keyboard.press("Tab");
  }

  /** Chooses from a list that is open, or about to be. */
  async choose(label: string): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  }

  /** Discards edits and closes everything, so that the next test can use the same window. */
  async reset(): Promise<void> {
    await this.command("Notifications: Clear All Notifications");
    const tabs = this.page.locator(".tabs-container .tab");
    for (let open = await tabs.count(); open > 0; open--) {
      await tabs.last().click();
      await this.command("View: Revert and Close Editor");
      await expect(tabs).toHaveCount(open - 1);
    }
  }

  private async pick(query: string, label: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    await expect(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await input.fill(query, ATTEMPT);
      await expect(row).toBeVisible(ATTEMPT);
      await row.click(ATTEMPT);
    }).toPass();
  }
}
