// What a user does in one window of VS Code.

import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import type { FrameLocator, Locator, Page } from 'playwright-core';

/** Only a hang takes this long. */
export const PATIENCE_MS = 180_000;
export const ATTEMPT_MS = 20_000;

/** Looks again and again at what no locator can wait for. */
export async function eventually(look: () => Promise<string>, holds: (seen: string) => boolean): Promise<string> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(200)) {
    const seen = await look();
    if (holds(seen)) return seen;
    if (Date.now() > deadline) throw new Error(`it never held, and the last that was seen is ${seen}`);
  }
}

export class Window {
  readonly results: FrameLocator;
  readonly graph: FrameLocator;
  readonly text: Locator;

  constructor(
    readonly page: Page,
    readonly folder: string,
  ) {
    const inPanel = '[src*="purpose=webviewView"]';
    this.results = page.frameLocator(`iframe.webview${inPanel}`).frameLocator('#active-frame');
    this.graph = page.frameLocator(`iframe.webview:not(${inPanel})`).frameLocator('#active-frame');
    this.text = page.locator('.editor-instance .view-lines');
  }

  lens(alias: string): Locator {
    return this.page.locator('.codelens-decoration a').getByText(`Preview ${alias}`, { exact: true });
  }

  /** VS Code drops a key or closes a popup when something else takes the focus, so the act is repeated until it shows. */
  async until(shown: Locator, act: () => Promise<unknown>): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    do {
      try {
        await act();
        return await shown.first().waitFor({ timeout: ATTEMPT_MS });
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    } while (!(await shown.first().isVisible()));
  }

  /** Opens a list, waits for its first entry to be this one, and accepts it. */
  async choose(keys: string, entry: Locator, accept: string): Promise<void> {
    await this.page.keyboard.press(keys);
    await entry.first().waitFor({ timeout: ATTEMPT_MS });
    await this.page.keyboard.press(accept);
  }

  heading(alias: string): Locator {
    return this.results.getByRole('heading', { name: alias, exact: true });
  }

  /** Clicks a lens. What should then be shown is by default its table. */
  async preview(alias: string, shown = this.heading(alias)): Promise<void> {
    await this.until(shown, async () => {
      await this.page.keyboard.press('Escape');
      await this.lens(alias).click({ timeout: ATTEMPT_MS });
    });
  }

  async command(title: string): Promise<void> {
    const entry = this.page.locator('.quick-input-list .monaco-list-row.focused', { hasText: title });
    await this.until(entry, async () => {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(`>${title}`, { timeout: ATTEMPT_MS });
    });
    await this.page.keyboard.press('Enter');
  }

  async openFile(name: string): Promise<void> {
    await this.until(this.page.locator('.tab.active', { hasText: name }), async () => {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(name, { timeout: ATTEMPT_MS });
      const entry = this.page.locator('.quick-input-list .monaco-list-row.focused', { hasText: name });
      await entry.click({ timeout: ATTEMPT_MS });
    });
  }

  /** The text that decorations add after the lines, with each decoration in quotes. */
  readonly liveRows = (): Promise<string> => {
    const spans = "[...document.querySelectorAll('.view-line span')]";
    return this.page.evaluate<string>(`${spans}.map((span) => getComputedStyle(span, '::after').content).join()`);
  };

  async screenshot(name: string): Promise<void> {
    const folder = process.env.SNOUT_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, `${name}.png`) });
  }

  /** A row of the Test Explorer, such as `adds up (Passed)`. */
  test(label: string): Locator {
    return this.page.locator(`.test-explorer .monaco-list-row[aria-label*="${label}"]`);
  }

  /** Answers the question that has this title. */
  async answer(title: string, text: string): Promise<void> {
    await this.page.locator('.quick-input-title', { hasText: title }).waitFor();
    await this.page.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  /** Lines and columns count from 1. */
  async moveTo(line: number, column: number): Promise<void> {
    await this.until(
      this.page.locator('.statusbar').getByText(`Ln ${line}, Col ${column}`, { exact: true }),
      async () => {
        await this.page.keyboard.press('Escape');
        await this.page.locator('.editor-instance .line-numbers').first().click({ timeout: ATTEMPT_MS });
        await this.page.keyboard.press('Control+Home');
        for (let at = 1; at < line; at++) await this.page.keyboard.press('ArrowDown');
        for (let at = 1; at < column; at++) await this.page.keyboard.press('ArrowRight');
      },
    );
  }

  /** The cells of the outermost table, once its relation is shown. */
  async table(alias: string): Promise<string[][]> {
    const section = this.results.locator('section', {
      has: this.heading(alias),
    });
    await section.waitFor();
    const rows = await section.locator('> table > tbody > tr').all();
    return Promise.all(rows.map((row) => row.locator('> td').allTextContents()));
  }
}
