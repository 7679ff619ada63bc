import type { RunAnswer } from '../protocol';
import type { Counts, GraphNode, Statistics } from './protocol';

/** The rows that runs have counted in one script, since it or anything that it reads last changed. */
export class RowCounts {
  private readonly rows = new Map<string, number>();
  private readonly statistics = new Map<string, Statistics>();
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
      for (const { alias, line, rows, seconds, remarks = [] } of real.flatMap(({ steps }) => steps)) {
        if (rows === null) continue;
        const step = key(alias, line === null ? null : line + 1);
        this.rows.set(step, rows);
        if (seconds !== undefined) this.statistics.set(step, { rows, seconds, remarks });
      }
      this.whyNone =
        real.length < answer.results.length ? 'the last run used example rows' : 'the last run read only a part';
    }
  }

  outdate(changed: string): void {
    this.rows.clear();
    this.statistics.clear();
    this.whyNone = `${changed} changed since the last run`;
  }

  /** A count that two nodes could claim, as when a line defines one alias twice, goes to neither. */
  of(nodes: GraphNode[]): Counts {
    const claims = new Map<string, string[]>();
    for (const { id, alias, scriptLine } of nodes) {
      const claimed = key(alias, scriptLine);
      if (alias !== null) claims.set(claimed, claims.has(claimed) ? [] : [id]);
    }
    const [rows, statistics] = [byNode(this.rows, claims), byNode(this.statistics, claims)];
    if (!rows.length) return { rows, statistics, note: `No row counts: ${this.whyNone}.` };
    const note = rows.length < claims.size ? 'Steps without a count were not computed in full.' : '';
    return { rows, statistics, note };
  }
}

function byNode<T>(byStep: Map<string, T>, claims: Map<string, string[]>): [string, T][] {
  const found: [string, T][] = [];
  for (const [step, value] of byStep) for (const id of claims.get(step) ?? []) found.push([id, value]);
  return found;
}

function key(alias: string | null, line: number | null): string {
  return `${line} ${alias}`;
}
