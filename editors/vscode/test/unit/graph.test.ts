import assert from 'node:assert/strict';
import { it } from 'node:test';

import { RowCounts } from '../../src/graph/counts';
import { layOut } from '../../src/graph/layout';
import type { Graph, GraphNode } from '../../src/graph/protocol';
import type { Result, Step } from '../../src/protocol';

const node = (id: string, alias: string | null, scriptLine: number) => ({ id, alias, scriptLine }) as GraphNode;
const step = (alias: string, line: number, rows: number | null): Step => ({ alias, line, rows, operator: '' });
const answer = (steps: Step[], isExample?: boolean) => ({
  results: [{ steps, isExample } as Result],
  warnings: [],
});

it('gives a count only to the one node that a real run counted', () => {
  const counts = new RowCounts();
  counts.add(answer([step('a', 0, 5), step('a', 1, 0), step('twice', 2, 9)]));
  counts.add(answer([step('a', 0, null)]));
  counts.add(answer([step('a', 0, 2)], true));
  const nodes = [node('a', 'a', 1), node('a#2', 'a', 2), node('twice', 'twice', 3), node('twice#2', 'twice', 3)];
  assert.deepEqual(counts.of(nodes).rows, [
    ['a', 5],
    ['a#2', 0],
  ]);
});

it('keeps the statistics of a whole run until they are out of date', () => {
  const counts = new RowCounts();
  const remarks = ['dropped 1 row of `a` (20%) with no partner'];
  const nodes = [node('a', 'a', 1), node('j', 'j', 2)];
  counts.add(answer([step('a', 0, 5), { ...step('j', 1, 4), seconds: 0.5, remarks }]));
  // A preview that stops early, and a live run, which asks for no statistics.
  counts.add(answer([{ ...step('j', 1, null), seconds: 0.1 }]));
  counts.add(answer([step('j', 1, 4)]));
  assert.deepEqual(counts.of(nodes).statistics, [['j', { rows: 4, seconds: 0.5, remarks }]]);
  counts.outdate('a.tsv');
  assert.deepEqual(counts.of(nodes).statistics, []);
});

it('says why it has no counts', () => {
  const counts = new RowCounts();
  const note = () => counts.of([node('a', 'a', 1)]).note;
  assert.match(note(), /run the script/);
  counts.add(answer([step('a', 0, null)]));
  assert.match(note(), /read only a part/);
  counts.add(answer([step('a', 0, 5)]));
  assert.equal(note(), '');
  counts.outdate('a.tsv');
  assert.equal(note(), 'No row counts: a.tsv changed since the last run.');
  counts.add();
  assert.match(note(), /failed/);
  counts.add({ ...answer([step('a', 0, 5)]), unsaved: ['f.py'] });
  assert.match(note(), /unsaved changes to f.py/);
});

it('keeps left and right as they were in the drawing before', async () => {
  const nodes = ['top', 'left', 'right'].map((id) => ({ ...node(id, id, 1), group: null }));
  const edges = ['left', 'right'].map((to) => ({ from: 'top', to, kind: 'rows' as const }));
  const graph: Graph = { nodes, edges, groups: [], schemas: [], trace: null };
  const size = { width: 100, height: 40 };
  for (const side of [1, -1]) {
    const before = new Map(['left', 'right'].map((id, at) => [id, { ...size, x: side * at, y: 0 }]));
    const [, left, right] = (await layOut(graph, [size, size, size], before)).nodes;
    assert.equal(Math.sign((right?.x ?? 0) - (left?.x ?? 0)), side);
  }
});
