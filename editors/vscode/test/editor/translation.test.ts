import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import { after, before, describe, it } from 'node:test';

import type { Window } from './window';
import { skip, Workbench } from './workbench';

const SCRIPT = `sales = LOAD 'sales.tsv' AS (id:int, shop:chararray);
late = FILTER sales BY id > 2;
STORE late INTO 'out';
`;

// The tests share one window, and each goes on from the one before.
describe('showing a script as PySpark, in VS Code', { skip }, () => {
  const workbench = new Workbench();
  let window: Window;

  before(async () => {
    await workbench.start({ 'security.workspace.trust.enabled': false });
    window = await workbench.open({ 'job.pig': SCRIPT }, { width: 1600, height: 900 });
    await window.lens('sales').waitFor();
  });
  after(() => workbench.stop());

  it('opens the translation beside the script', async () => {
    await window.command('snout: Show as PySpark');
    await window.text.getByText('late = sales.where(F.col("id") > 2)').waitFor();
    await window.lens('sales').waitFor();
  });

  it('follows an unsaved edit, and writes no file', async () => {
    await window.moveTo(2, 28);
    await window.page.keyboard.insertText('=');
    await window.text.getByText('late = sales.where(F.col("id") >= 2)').waitFor();
    assert.ok((await readdir(window.folder)).every((name) => !name.endsWith('.py')));
  });
});
