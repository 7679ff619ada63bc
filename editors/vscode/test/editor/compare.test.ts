import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import type { Window } from './window';
import { skip, Workbench } from './workbench';

const SCRIPT = `sales = LOAD 'sales.tsv' AS (id:int, shop:chararray);
late = FILTER sales BY id > 2;
STORE late INTO 'out';
`;
const AUTHOR = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];

// The tests share one window, and each goes on from the one before.
describe('comparing with the last commit, in VS Code', { skip }, () => {
  const workbench = new Workbench();
  let window: Window;

  async function compare(shown: string): Promise<void> {
    await window.command('snout: Compare with Last Commit');
    await window.text.getByText(shown).waitFor();
  }

  before(async () => {
    await workbench.start({ 'security.workspace.trust.enabled': false });
    window = await workbench.open({ 'job.pig': SCRIPT }, { width: 1600, height: 900 });
    await window.lens('sales').waitFor();
  });
  after(() => workbench.stop());

  it('says that a folder is no repository', () => compare('not a git repository'));

  it('finds nothing in the committed text', async () => {
    for (const words of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) {
      execFileSync('git', [...AUTHOR, ...words], { cwd: window.folder, stdio: 'ignore' });
    }
    await compare('No script is affected.');
  });

  it('shows the row that an unsaved edit adds', async () => {
    await window.moveTo(2, 28);
    await window.page.keyboard.insertText('=');
    await compare('1 row added');
    await window.text.getByText('the versions part at `late`').waitFor();
    await window.screenshot('compare');
    assert.equal(await readFile(join(window.folder, 'job.pig'), 'utf8'), SCRIPT);
  });
});
