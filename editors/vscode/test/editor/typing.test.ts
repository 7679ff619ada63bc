import { after, before, describe, it } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { eventually, type Window } from './window';
import { skip, Workbench } from './workbench';

const SALES = "sales = LOAD 'sales.tsv' AS (id:int, shop:chararray);";
/** A list of suggestions that should not open can only be given time. */
const PAUSE_MS = 1500;

describe('typing with the default suggestions, auto-closing and Enter', { skip }, () => {
  const workbench = new Workbench();
  let window: Window;

  before(async () => {
    await workbench.start();
    window = await workbench.open({ 'job.pig': SALES });
    await window.lens('sales').waitFor();
    await window.moveTo(1, 1);
  });
  after(() => workbench.stop());

  /** The editor reuses the elements of its lines, so only their positions give their order. */
  async function script(): Promise<string> {
    const lines = "[...document.querySelectorAll('.editor-instance .view-line')]";
    const inOrder = `${lines}.sort((a, b) => a.offsetTop - b.offsetTop).map((line) => line.textContent).join('\\n')`;
    return (await window.page.evaluate<string>(inOrder)).replaceAll('\u00a0', ' ');
  }

  for (const { typed, written, suggests } of [
    { typed: 'u = load', written: 'u = LOAD', suggests: true },
    { typed: 'v = FOREACH sales GENERATE id AS count' },
    { typed: "w = FILTER sales BY (shop == 'north');" },
    { typed: '/* note */' },
    { typed: 'leftjoin', written: 'joined = JOIN first BY key LEFT OUTER, second BY key;', suggests: true },
  ]) {
    it(`writes ${written ?? 'a line break'} after ${typed} and Enter`, async () => {
      const { keyboard } = window.page;
      await keyboard.press('Escape');
      await keyboard.press('Control+A');
      await keyboard.press('Delete');
      await keyboard.insertText(`${SALES}\n`);
      await keyboard.type(typed, { delay: 40 });
      if (suggests) await window.page.locator('.suggest-widget.visible .monaco-list-row').first().waitFor();
      await setTimeout(PAUSE_MS);
      await keyboard.press('Enter');
      await eventually(script, (text) => text === `${SALES}\n${written ?? `${typed}\n`}`);
    });
  }
});
