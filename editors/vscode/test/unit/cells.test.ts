import assert from 'node:assert/strict';
import { test } from 'node:test';

import type { Cell } from '../../src/protocol';
import { sorted, textOf, toCsv } from '../../src/results/cells';

function order(type: string, cells: Cell[], descending = false): (string | null)[] {
  const rows = sorted(
    cells.map((cell) => [cell]),
    { name: 'a', type },
    { column: 0, descending },
  );
  return rows.map(([cell]) => textOf(cell));
}

test('numbers sort by value, after nulls', () => {
  assert.deepEqual(order('double', ['NaN', '1.0E10', null, '-2.5', '9.0', '-10.0']), [
    null,
    '-10.0',
    '-2.5',
    '9.0',
    '1.0E10',
    'NaN',
  ]);
  assert.deepEqual(order('int', ['9', null, '10'], true), ['10', '9', null]);
  assert.deepEqual(order('bytearray', ['1.5', '-3', '1.25']), ['-3', '1.25', '1.5']);
});

test('longs that differ only past the precision of a double still sort', () => {
  const longs = ['-9007199254740993', '-9007199254740992', '9007199254740992', '9007199254740993'];
  assert.deepEqual(order('long', longs.toReversed()), longs);
});

test('text sorts by letter, times by instant and bags by size', () => {
  assert.deepEqual(order('chararray', ['b', '', null, 'A']), [null, '', 'A', 'b']);
  const times = ['2024-01-01T05:00:00.000+09:00', '2024-01-01T00:00:00.000Z'];
  assert.deepEqual(order('datetime', times.toReversed()), times);
  const bag = (text: string, size: number): Cell => ({ kind: 'bag', text, size, columns: null, cells: [] });
  assert.deepEqual(order('{}', [bag('{(1),(2)}', 2), bag('{(9)}', 1)]), ['{(9)}', '{(1),(2)}']);
});

test('CSV quotes what it must, and tells null from empty text', () => {
  const rows = [
    ['a,b', 'say "hi"', 'two\nlines'],
    [null, ''],
  ];
  assert.equal(toCsv([{ name: 'x', type: 'chararray' }], rows), 'x,$1,$2\n"a,b","say ""hi""","two\nlines"\n,"",\n');
});
