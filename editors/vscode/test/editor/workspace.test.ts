import assert from 'node:assert/strict';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { ATTEMPT_MS, eventually, type Window } from './window';
import { skip, Workbench } from './workbench';

const EXAMPLE = [
  'report.pig',
  'report.pigtest.toml',
  'snout.toml',
  'macros/ranking.pig',
  'data/orders.csv',
  'data/customers.tsv',
];
const MARKUP = '<img src=x onerror=alert(1)>';
const PIPED = `script = "piped.pig"
[[test]]
name = "pipes rows"
given.a = [[1]]
expect.b = [[1]]
`;

function table(rows: number, row: (at: number) => unknown[]): string {
  return Array.from({ length: rows }, (_, at) => `${row(at).join('\t')}\n`).join('');
}

const DATA = {
  'web.tsv': table(4200, (at) => [at % 310, `page${at % 37}`, at % 7 ? 'browser' : 'bot']),
  'app.tsv': table(1350, (at) => [at % 340, `page${at % 12}`]),
  'orders.tsv': table(260, (at) => [at % 90, at % 24, 1 + (at % 3), at % 13 ? 'paid' : 'returned']),
  'items.tsv': table(24, (at) => [at, `item${at}`, 2.5 * at, at % 9]),
  'users.tsv': table(340, (at) => [at, `city${at % 6}`]),
};

// The tests of each group share one window, and each goes on from the one before.
describe('a workspace in VS Code', { skip }, () => {
  const workbench = new Workbench();
  before(() =>
    workbench.start({
      'editor.stickyScroll.enabled': false,
      'security.workspace.trust.banner': 'never',
      'testing.automaticallyOpenTestResults': 'neverOpen',
      'editor.codeLens': false,
    }),
  );
  after(() => workbench.stop());

  describe('the graph', () => {
    let window: Window;
    const node = (id: string, state = '') => window.graph.locator(`.node[data-id="${id}"]${state}`);
    const cursorLine = (line: string) => window.page.locator('.active-line-number', { hasText: line });
    const transform = async () => (await window.graph.locator('.canvas').getAttribute('style')) ?? '';

    before(async () => {
      const script = await readFile('test/editor/warehouse.pig', 'utf8');
      window = await workbench.open({ 'job.pig': script, ...DATA }, { width: 1400, height: 1100 });
      await window.page.getByRole('button', { name: 'Show Graph' }).waitFor();
      await window.command('View: Toggle Primary Side Bar Visibility');
      await window.page.getByRole('button', { name: 'Show Graph' }).click();
    });
    after(() => window.page.close());

    it('draws every step, the macro call, the scalar and the data that is loaded again', async () => {
      await node('mailing').waitFor();
      assert.equal(await window.graph.locator('.node').count(), 39);
      assert.equal(await window.graph.locator('.group').textContent(), 'top_by()');
      assert.deepEqual(await window.graph.locator('.label:not(:empty)').allTextContents(), ['scalar', 'stored']);
    });

    it('opens with every step below the zoom buttons', async () => {
      const tools = await window.graph.locator('.tools').boundingBox();
      assert.ok(tools);
      for (const step of await window.graph.locator('.node').all()) {
        const box = await step.boundingBox();
        assert.ok(box && box.y >= tools.y + tools.height);
      }
    });

    it('counts rows after a run', async () => {
      await window.command('snout: Run Script');
      await window.graph.locator('.label.count', { hasText: '3,600' }).waitFor();
      await window.command('View: Toggle Panel Visibility');
    });

    it('shows the time of a step, and the rows that a join did not match', async () => {
      await node('restocked').locator('.badge.remarked').waitFor();
      await node('restocked').click();
      await window.graph.locator('.remarks').getByText('kept 4 rows of `items` (17%) with no partner').waitFor();
      assert.match((await window.graph.locator('.remarks li').first().textContent()) ?? '', /^24 rows in [\d.]+ s$/);
      await window.screenshot('statistics');
    });

    it('goes to the statement on a click, and lights the path of a column', async () => {
      await node('sales').click();
      await cursorLine('30').waitFor();
      await window.graph.locator('.column[data-field="amount"]').click();
      await node('best', '.lit').waitFor();
      assert.equal(await node('priced').locator('.detail').textContent(), 'quantity, price');
      assert.equal(await node('shares').locator('.detail').textContent(), 'amount, share');
      assert.equal(await node('users', '.lit').count(), 0);
      await window.screenshot('graph');
    });

    it('is worked with the keyboard and the mouse', async () => {
      await node('sales').press('Escape');
      await window.graph.locator('.lit').first().waitFor({ state: 'detached' });
      await node('sales').press('ArrowUp');
      await node('priced', '[aria-current]').waitFor();
      for (const move of [
        () => node('priced').press('+'),
        () => node('priced').press('Shift+ArrowLeft'),
        () => window.graph.locator('.viewport').dragTo(node('priced'), { sourcePosition: { x: 3, y: 3 } }),
        () => node('priced').press('0'),
      ]) {
        const before = await transform();
        await move();
        await eventually(transform, (now) => now !== before);
      }
      await node('priced').press('Enter');
      await cursorLine('29').waitFor();
    });

    it('follows an edit, drops the old counts, and keeps markup as text', async () => {
      await window.page.keyboard.press('Control+End');
      await window.page.keyboard.insertText(`odd = FILTER users BY town == '${MARKUP}';`);
      await node('odd', '.error').getByText(MARKUP).waitFor();
      assert.equal(await window.graph.locator('img, .label.count, .badge, .remarks li').count(), 0);
    });
  });

  describe('the Test Explorer', () => {
    let window: Window;
    const path = (name: string) => join(window.folder, name);
    const act = async (label: string, action: string) => {
      await window.test(label).hover({ timeout: ATTEMPT_MS });
      await window.test(label).getByRole('button', { name: action }).click({ timeout: ATTEMPT_MS });
    };

    before(async () => {
      const read = async (name: string) => [name, await readFile(join('../../examples/shop', name), 'utf8')] as const;
      window = await workbench.open(Object.fromEntries(await Promise.all(EXAMPLE.map(read))));
    });

    it("finds an example's fixtures with no script open, and they pass", async () => {
      await window.page
        .locator('.activitybar')
        .getByLabel(/^Testing/)
        .first()
        .click();
      await window.test('report.pigtest.toml').locator('.monaco-tl-twistie').click();
      await window.test('paid orders').waitFor();
      await window.command('Test: Run All Tests');
      await window.page.getByRole('button', { name: 'Trust Folder & Continue' }).click();
      await window.test('report.pigtest.toml (Passed)').waitFor();
      assert.equal(await window.test('(Passed)').count(), 5);
    });

    it('fails one with a diff once the script is broken', async () => {
      const script = await readFile(path('report.pig'), 'utf8');
      await writeFile(path('report.pig'), script.replace('quantity * price', 'quantity + price'));
      await window.until(window.test('paid orders (Failed)'), () => act('paid orders', 'Run Test'));
      assert.equal(await window.test('ranks cities').and(window.test('(Passed)')).count(), 1);
      const diff = window.page.locator('.test-output-peek .monaco-diff-editor');
      await window.until(diff, () => window.test('paid orders').click({ timeout: ATTEMPT_MS }));
      await diff
        .locator('.editor.modified .view-line', { hasText: /Leeds.*12\.0/ })
        .first()
        .waitFor();
      await diff
        .locator('.view-line', { hasText: /Leeds.*20\.0/ })
        .first()
        .waitFor();
    });

    it('follows the edits of a fixture, and checks it with no extension for TOML', async () => {
      await window.page.keyboard.press('Escape');
      await window.openFile('report.pigtest.toml');
      await window.page.keyboard.press('Control+End');
      await window.page.keyboard.insertText('[[test]]\nname = "is new"\nexpect.citys = []\n');
      await window.test('is new').waitFor();
      await window.page.locator('.squiggly-error').first().waitFor();
    });

    it("follows files, and runs a script's own code now that the workspace is trusted", async () => {
      await writeFile(path('piped.pig'), "a = LOAD 'a' AS (n:int);\nb = STREAM a THROUGH `cat` AS (n:int);\n");
      await writeFile(path('piped.pigtest.toml'), PIPED);
      await window.test('piped.pigtest.toml').waitFor();
      await window.until(window.test('piped.pigtest.toml (Passed)'), () => act('piped.pigtest.toml', 'Run Test'));
      await rm(path('piped.pigtest.toml'));
      await window.test('piped.pigtest.toml').waitFor({ state: 'detached' });
    });

    it('cancels a run', async () => {
      const loads = ['a', 'b', 'c'].map((alias) => `${alias} = LOAD 'n' AS (n:int);\n`).join('');
      await writeFile(path('n'), '7\n'.repeat(20_000));
      await writeFile(path('slow.pig'), `${loads}abc = CROSS a, b, c;\nnone = FILTER abc BY $0 + $1 < $2;\n`);
      await writeFile(
        path('slow.pigtest.toml'),
        'script = "slow.pig"\n[[test]]\nname = "never ends"\nexpect.none = []\n',
      );
      await window.until(window.test('slow.pigtest.toml (Running)'), () => act('slow.pigtest.toml', 'Run Test'));
      await window.command('Test: Cancel Test Run');
      await window.test('slow.pigtest.toml (Running)').waitFor({ state: 'detached' });
    });
  });
});
