import type { RunAnswer } from '../protocol';
import type { Counts, GraphNode } from './protocol';

/** The rows that runs have counted in one script, since it or anything that it reads last changed. */
export class RowCounts {
  private readonly rows = new Map<string, number>();
  private whyNone = 'run the script to count its rows';

  /** A run that failed has no answer. */
  add(answer?: RunAnswer): void {
    if (!answer) {
      this.whyNone = 'the last run failed';
    } else if (answer.unsaved) {
      this.whyNone = `the last run did not use the unsaved changes to ${answer.unsaved.join(' and ')}`;
    } else {
      // Example rows say nothing of how much data there is.
      const real = answer.results.filter(({ isExample }) => !isExample);
      for (const { alias, line, rows } of real.flatMap(({ steps }) => steps))
        if (rows !== null) this.rows.set(key(alias, line === null ? null : line + 1), rows);
      this.whyNone =
        real.length < answer.results.length ? 'the last run used example rows' : 'the last run read only a part';
    }
  }

  outdate(changed: string): void {
    this.rows.clear();
    this.whyNone = `${changed} changed since the last run`;
  }

  /** A count that two nodes could claim, as when a line defines one alias twice, goes to neither. */
  of(nodes: GraphNode[]): Counts {
    const claims = new Map<string, string[]>();
    for (const { id, alias, scriptLine } of nodes) {
      const claimed = key(alias, scriptLine);
      if (alias !== null) claims.set(claimed, claims.has(claimed) ? [] : [id]);
    }
    const rows: Counts['rows'] = [];
    for (const [claimed, count] of this.rows) for (const id of claims.get(claimed) ?? []) rows.push([id, count]);
    if (!rows.length) return { rows, note: `No row counts: ${this.whyNone}.` };
    return { rows, note: rows.length < claims.size ? 'Steps without a count were not computed in full.' : '' };
  }
}

function key(alias: string | null, line: number | null): string {
  return `${line} ${alias}`;
}
