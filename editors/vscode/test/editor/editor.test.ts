import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { ATTEMPT_MS, eventually, type Window } from './window';
import { skip, Workbench } from './workbench';

const MARKUP = '<img src=x onerror=alert(1)>';
const SALES = `1\tnorth\t2.5\n2\t${MARKUP}\t\n3\tnorth\t14\n`;
const SCRIPT = `sales = LOAD 'sales.tsv' AS (id:int, shop:chararray, price:double);
by_shop = GROUP sales BY shop;
dear = FILTER sales BY prise > 3;
none = FILTER sales BY id > 9;
remote = LOAD '/cluster/$DAY' AS (id:int);
piped = STREAM sales THROUGH \`sort -r\`;
`;

// The tests share one window, since VS Code is slow to start, and each goes on from the one before.
describe('snout.vsix in VS Code', { skip }, () => {
  const workbench = new Workbench();
  let window: Window;

  before(async () => {
    await workbench.start();
    const settings = JSON.stringify({ 'snout.server.path': './absent/snout' });
    window = await workbench.open({ 'job.pig': SCRIPT, 'sales.tsv': SALES, '.vscode/settings.json': settings });
    await window.lens('sales').waitFor();
  });
  after(() => workbench.stop());

  it('starts the bundled server, whatever an untrusted workspace names', async () => {
    await window.page.locator('.statusbar').getByText('Restricted Mode').waitFor();
    await window.page.locator('.squiggly-error').waitFor();
  });

  it('shows a schema on hover', async () => {
    await window.until(window.page.locator('.monaco-hover', { hasText: /sales:\sbag/ }), async () => {
      await window.moveTo(2, 2);
      await window.command('Show or Focus Hover');
    });
  });

  it('applies a quick fix', async () => {
    await window.until(window.text.getByText(/BY\sprice\s>/), async () => {
      await window.moveTo(3, 25);
      await window.choose('Control+.', window.page.locator('.action-widget .focused', { hasText: 'price' }), 'Enter');
    });
  });

  it('completes the fields of a bag', async () => {
    await window.moveTo(7, 1);
    await window.page.keyboard.insertText('totals = FOREACH by_shop GENERATE group, SUM(sales.pr');
    await window.until(window.text.getByText(/sales\.price/), async () => {
      await window.page.keyboard.press('Escape');
      await window.choose(
        'Control+Space',
        window.page.locator('.suggest-widget .focused', { hasText: 'price' }),
        'Tab',
      );
    });
    await window.page.keyboard.insertText(") AS total, '' AS note;");
  });

  it('renames a column, downstream too', async () => {
    await window.until(window.text.getByText(/sales\.cost/), async () => {
      await window.moveTo(3, 25);
      await window.page.keyboard.press('F2');
      await window.page.locator('.rename-box input').fill('cost', { timeout: ATTEMPT_MS });
      await window.page.keyboard.press('Enter');
    });
    await window.text.getByText(/cost:double/).waitFor();
  });

  it('runs the unsaved selection, and shows markup as text and null apart from empty text', async () => {
    await window.until(window.heading('totals'), async () => {
      await window.moveTo(7, 1);
      await window.page.keyboard.press('Shift+End');
      await window.page.keyboard.press('Shift+Enter');
    });
    assert.deepEqual(await window.table('totals'), [
      [MARKUP, 'null', ''],
      ['north', '16.5', ''],
    ]);
    assert.equal(await window.results.locator('.null').count(), 1);
    assert.equal(await window.results.locator('img').count(), 0);
    assert.deepEqual(await window.results.locator('.steps li').allTextContents(), ['sales3', 'by_shop2', 'totals2']);
  });

  it('sorts, and copies the rows in that order', async () => {
    const total = window.results.getByRole('columnheader').filter({ hasText: 'total' });
    await total.getByRole('button').click();
    await total.getByRole('button').click();
    await window.results.getByText('Copy as CSV').click();
    const read = () => window.page.evaluate<string>('navigator.clipboard.readText()');
    const copied = await eventually(read, (text) => text.startsWith('group,'));
    assert.equal(copied, `group,total,note\nnorth,16.5,""\n${MARKUP},,""\n`);
  });

  it('opens a bag from a lens', async () => {
    await window.preview('by_shop');
    await window.results.getByText('2 tuples').click();
    await window.results.locator('details table').waitFor();
    assert.deepEqual(await window.results.locator('details td').allTextContents(), [
      '3',
      'north',
      '14.0',
      '1',
      'north',
      '2.5',
    ]);
  });

  it('explains an empty result', async () => {
    await window.preview('none');
    await window.results.getByText('No rows: the FILTER of none gave none.').waitFor();
  });

  it('asks for a parameter, makes up rows for an absent input, and takes local data for it', async () => {
    await window.preview('remote', window.page.locator('.quick-input-title', { hasText: '$DAY' }));
    await window.answer('Value of $DAY', 'monday');
    await window.results.locator('tr.made-up').first().waitFor();
    await window.results.getByText('Use local data').click();
    await window.page.locator('.quick-input-list').getByText('Type a path').click();
    await window.page.locator('.quick-input-message', { hasText: 'relative path' }).waitFor();
    await window.answer('in place of /cluster/monday', 'sales.tsv');
    assert.deepEqual(await window.table('remote'), [['1'], ['2'], ['3']]);
  });

  it('keeps live rows up with the data', async () => {
    await window.command('snout: Toggle Live Rows');
    await eventually(window.liveRows, (text) => text.includes('1 row: (3,north,14.0)'));
    await writeFile(join(window.folder, 'sales.tsv'), `${SALES}4\twest\t7\n`);
    await eventually(window.liveRows, (text) => text.includes('2 rows: (3,north,14.0) (4,west,7.0)'));
    await window.command('snout: Toggle Live Rows');
    await eventually(window.liveRows, (text) => !text.includes('row'));
  });

  it('runs a command only once the workspace is trusted', async () => {
    await writeFile(join(window.folder, '.vscode', 'settings.json'), '{}');
    const manage = window.page.getByRole('button', { name: 'Manage Workspace Trust' });
    await window.preview('piped', manage);
    await manage.click();
    await window.page.getByRole('button', { name: 'Trust', exact: true }).click();
    await window.page.locator('.statusbar').getByText('Restricted Mode').waitFor({ state: 'detached' });
    await window.page.locator('.monaco-modal-editor-block .action-label.codicon-close').first().click();
    await window.preview('piped');
    assert.deepEqual((await window.table('piped'))[0], ['4', 'west', '7.0']);
  });
});
