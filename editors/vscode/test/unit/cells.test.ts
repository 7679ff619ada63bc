import assert from 'node:assert/strict';
import { test } from 'node:test';

import { sorted, toCsv } from '../../src/results/cells';

test('rows sort by the ranks of a column, and ties keep their order', () => {
  const rows = [['b'], ['first a'], [null], ['second a']];
  const order = (descending: boolean) => sorted(rows, [[2, 1, 0, 1]], { column: 0, descending }).flat();
  assert.deepEqual(order(false), [null, 'first a', 'second a', 'b']);
  assert.deepEqual(order(true), ['b', 'first a', 'second a', null]);
});

test('CSV keeps text from becoming a formula, and negative numbers as numbers', () => {
  const fields = (type: string, ...cells: string[]) => {
    const rows = cells.map((cell) => [cell]);
    return toCsv([{ name: 'x', type }], rows)
      .split('\n')
      .slice(1, -1);
  };
  assert.deepEqual(fields('chararray', '=1+1', '+44', '-5', '@a', ' =1', 'a-b'), [
    "'=1+1",
    "'+44",
    "'-5",
    "'@a",
    "' =1",
    'a-b',
  ]);
  assert.deepEqual(fields('chararray', '=A(1,2)', 'a;=1', 'a\t=1'), [`"'=A(1,2)"`, '"a;=1"', '"a\t=1"']);
  assert.deepEqual(fields('double', '-2.5', '-1.0E-7'), ['-2.5', '-1.0E-7']);
  assert.deepEqual(fields('bytearray', '-3', '-.5', '-3+A1'), ['-3', '-.5', "'-3+A1"]);
});

test('CSV quotes what it must, and tells null from empty text', () => {
  const rows = [
    ['a,b', 'say "hi"', 'two\nlines'],
    [null, ''],
  ];
  assert.equal(toCsv([{ name: 'x', type: 'chararray' }], rows), 'x,$1,$2\n"a,b","say ""hi""","two\nlines"\n,"",\n');
});
