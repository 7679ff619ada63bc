import assert from 'node:assert/strict';
import { test } from 'node:test';

import { EditLog } from '../../src/run/edits';

const SCRIPT = 'a = LOAD 1;\nb = FILTER a BY x > 3;\nc = DISTINCT b;\n';

/** What the second statement has become, once the first occurrence of each old text has been replaced. */
function followed(...replacements: [string, string][]): string | undefined {
  const log = new EditLog(SCRIPT);
  let now = SCRIPT;
  for (const [old, text] of replacements) {
    log.add([{ rangeOffset: now.indexOf(old), rangeLength: old.length, text }]);
    now = now.replace(old, text);
  }
  const offsets = log.follow({ start: { line: 1, character: 0 }, end: { line: 1, character: 22 } }, now);
  return offsets && now.slice(...offsets);
}

test('a statement is found after edits above it and inside it', () => {
  assert.equal(followed(['', '-- new\n\n']), 'b = FILTER a BY x > 3;');
  assert.equal(followed(['a = LOAD 1;\n', ''], ['3', '300']), 'b = FILTER a BY x > 300;');
  assert.equal(followed(['b = FILTER a BY x > 3;', 'b = LIMIT a 1;']), 'b = LIMIT a 1;');
});

test('a statement is found after it is moved, or the whole text is replaced', () => {
  const line = 'b = FILTER a BY x > 3;\n';
  assert.equal(followed([line, ''], ['', line]), line.trim());
  assert.equal(followed([SCRIPT, `-- new\n${SCRIPT}`]), line.trim());
});

test('a deleted statement is not taken for the one that follows it', () => {
  assert.equal(followed(['b = FILTER a BY x > 3;\n', '']), undefined);
});
