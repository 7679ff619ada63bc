import assert from 'node:assert/strict';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { eventually, type Window } from './window';
import { skip, Workbench } from './workbench';

const SCRIPT = `sales = LOAD 'sales.tsv' AS (id:int, shop:chararray);
late = FILTER sales BY id > $LEAST;
remote = LOAD '/cluster/a' AS (id:int);
some = FILTER remote BY id < $MOST;
REGISTER 'f.py' USING streaming_python AS f;
loud = FOREACH sales GENERATE f.shout(shop);
STORE late INTO 'out';
`;
const FUNCTION = `from pig_util import outputSchema

@outputSchema('s:chararray')
def shout(s):
    print('saw ' + s)
    return s.upper()
`;
const SLOW = `a = LOAD 'n' AS (n:int); b = LOAD 'n' AS (n:int); c = LOAD 'n' AS (n:int);
slow = FILTER (CROSS a, b, c) BY $0 + $1 < $2;
sales = LOAD 'sales.tsv' AS (id:int);
late = FILTER sales BY id > 2;`;
const FILES = {
  'job.pig': SCRIPT,
  'slow.pig': SLOW,
  'f.py': FUNCTION,
  'sales.tsv': '1\tnorth\n2\tsouth\n3\tWest\n',
  'local.tsv': '1\n2\n3\n',
  'snout.toml': 'params.LEAST = "1"\n',
  n: '7\n'.repeat(20_000),
};

// The tests share one window, and each goes on from the one before.
describe('results that are out of date, in VS Code', { skip }, () => {
  const workbench = new Workbench();
  let window: Window;
  const banner = (changed: string) => window.results.getByText(`Out of date: ${changed} changed`);

  before(async () => {
    await workbench.start({ 'security.workspace.trust.enabled': false });
    window = await workbench.open(FILES, { width: 1400, height: 900 });
    await window.lens('sales').waitFor();
  });
  after(() => workbench.stop());

  it('drops the counts of the graph when a parameter changes, and says why it has none', async () => {
    await window.command('snout: Show Graph');
    await window.graph.getByText('No row counts: run the script').waitFor();
    const tools = await window.graph.locator('.tools').boundingBox();
    const drawing = await window.graph.locator('.viewport').boundingBox();
    assert.ok(tools && drawing && tools.y + tools.height <= drawing.y);

    await window.preview('late');
    await window.graph.locator('.label.count', { hasText: '2' }).waitFor();
    await writeFile(join(window.folder, 'snout.toml'), 'params.LEAST = "2"\n');
    await window.graph.getByText('No row counts: a parameter or the configuration changed').waitFor();
    assert.equal(await window.graph.locator('.label.count').count(), 0);
    await banner('a parameter or the configuration').waitFor();
    await window.screenshot('outdated');
  });

  it('marks the panel after an edit, and follows moved lines in its links and in a new run', async () => {
    await window.results.getByText('Run again').click();
    await window.results.getByText('1 row', { exact: true }).waitFor();
    await window.moveTo(1, 1);
    await window.page.keyboard.insertText('-- one\n-- two\n');
    await banner('the script').waitFor();
    await window.results.locator('.steps button', { hasText: 'late' }).click();
    await window.page.locator('.statusbar').getByText('Ln 4, Col 1', { exact: true }).waitFor();
    await window.results.getByText('Run again').click();
    await window.results.locator('.steps button[title="FILTER on line 4"]').waitFor();
    assert.equal(await window.results.locator('.banner').isVisible(), false);
  });

  it('changes one answer and keeps the other', async () => {
    await window.preview('some', window.page.locator('.quick-input-title', { hasText: '$MOST' }));
    await window.answer('Value of $MOST', '2');
    await window.results.getByText('Use local data').click();
    await window.page.locator('.quick-input-list').getByText('Type a path').click();
    await window.page.locator('.quick-input-message', { hasText: 'relative path' }).waitFor();
    await window.answer('in place of /cluster/a', 'local.tsv');
    await window.results.getByText('local.tsv').waitFor();

    await window.moveTo(1, 1);
    await window.page.keyboard.insertText('-- zero\n');
    await window.results.locator('.answer', { hasText: '$MOST' }).getByText('Change').click();
    await window.page.locator('.quick-input-title', { hasText: '$MOST' }).waitFor();
    assert.equal(await window.page.locator('.quick-input-box input').inputValue(), '2');
    await window.answer('Value of $MOST', '3');
    await window.results.getByText('$MOST = 3').waitFor();
    assert.deepEqual(await window.table('some'), [['1'], ['2']]);
  });

  it('does not name a deleted file above made-up rows', async () => {
    await rm(join(window.folder, 'local.tsv'));
    await window.results.getByText('Run again').click();
    await window.results.getByText('no longer exists').waitFor();
    assert.equal(await window.results.getByText('local.tsv').count(), 0);
    await window.graph.getByText('No row counts: the last run used example rows').waitFor();
    await window.screenshot('examples');
  });

  it("shows what a function prints, and says that its file's edits are not saved", async () => {
    await window.preview('loud');
    await window.results.getByText('saw north').waitFor();
    await window.moveTo(1, 1);
    await window.page.locator('.explorer-folders-view').getByText('f.py').dblclick();
    await window.text.getByText('shout').click();
    await window.page.keyboard.press('Control+End');
    await window.page.keyboard.insertText('# more');
    await banner('f.py').getByText('Run again').click();
    await window.results.getByText('`f.py` has unsaved changes').waitFor();
    await window.screenshot('printed');
  });

  it('dims live rows at once, and replaces them while a slow alias is still running', async () => {
    await window.openFile('slow.pig');
    await window.command('snout: Toggle Live Rows');
    await eventually(window.liveRows, (text) => text.includes('"1 row: (3)'));
    await window.moveTo(4, 29);
    await window.page.keyboard.press('Shift+ArrowRight');
    await window.page.keyboard.insertText('1');
    await eventually(window.liveRows, (text) => !text.includes('"1 row: (3)'));
    await window.screenshot('dimmed');
    await eventually(window.liveRows, (text) => text.includes('"2 rows: (2) (3)'));
    assert.ok(await window.page.locator('.statusbar').getByText('Live rows: running').isVisible());
    await window.command('snout: Toggle Live Rows');
  });

  it('shows Pig Results again after a reload', async () => {
    await window.command('File: Save All Files');
    await window.page.locator('.tab.dirty').first().waitFor({ state: 'detached' });
    await Promise.all([window.page.waitForEvent('load'), window.command('Developer: Reload Window')]);
    await window.results.getByText('Click a Preview lens').waitFor();
    assert.equal(await window.page.locator('.terminal-wrapper').count(), 0);
  });
});
