import type { RunAnswer } from '../protocol';
import type { Counts, GraphNode } from './protocol';

/** The rows that runs have counted in one text of a script. */
export class RowCounts {
  private readonly rows = new Map<string, number>();

  /** Example rows say nothing of how much data there is. */
  add({ results }: RunAnswer): void {
    for (const { alias, line, rows } of results.flatMap(({ madeUp, steps }) => (madeUp ? [] : steps)))
      if (rows !== null) this.rows.set(key(alias, line === null ? null : line + 1), rows);
  }

  /** A count that two nodes could claim, as when a line defines one alias twice, goes to neither. */
  of(nodes: GraphNode[]): Counts {
    const claims = new Map<string, string[]>();
    for (const { id, alias, scriptLine } of nodes) {
      const claimed = key(alias, scriptLine);
      if (alias !== null) claims.set(claimed, claims.has(claimed) ? [] : [id]);
    }
    return [...this.rows].flatMap(([claimed, rows]) => claims.get(claimed)?.map((id) => [id, rows]) ?? []) as Counts;
  }
}

function key(alias: string | null, line: number | null): string {
  return `${line} ${alias}`;
}
