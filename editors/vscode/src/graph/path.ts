import type { Trace } from './protocol';

/** What a column's trace lights up. */
export interface Path {
  /** The column's names at each node that carries it. */
  fields: Map<string, Set<string>>;
  /** What it is to each node that tests it, such as `filter` or `join key`. */
  roles: Map<string, Set<string>>;
  edges: Set<string>;
}

export function edgeKey(from: string, to: string): string {
  return `${from} ${to}`;
}

export function pathOf(trace: Trace): Path {
  const path: Path = { fields: new Map(), roles: new Map(), edges: new Set() };
  const add = (all: Path['fields'], node: string, word: string) =>
    all.set(node, (all.get(node) ?? new Set()).add(word));
  for (const { node, field, from, to, usedAs } of [...trace.sources, ...trace.uses]) {
    add(path.fields, node, field);
    for (const { step } of from ?? []) path.edges.add(edgeKey(trace.sources[step]?.node ?? '', node));
    for (const { step } of to ?? []) path.edges.add(edgeKey(node, trace.uses[step]?.node ?? ''));
    for (const usage of usedAs ?? []) {
      add(path.roles, usage.node, usage.role);
      path.edges.add(edgeKey(node, usage.node));
    }
  }
  return path;
}
