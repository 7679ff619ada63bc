// The time and remarks of a step: in short on its box, and in full below the graph.

import type { Statistics } from '../../graph/protocol';
import { counted } from '../../results/words';
import { element } from '../dom';

export function badge({ seconds, remarks }: Statistics): HTMLElement {
  const parts = [duration(seconds), ...(remarks.length ? [counted(remarks.length, 'note')] : [])];
  const made = element('span', remarks.length ? 'badge remarked' : 'badge', parts.join(' · '));
  made.title = remarks.join('\n');
  return made;
}

export function details({ rows, seconds, remarks }: Statistics): HTMLElement[] {
  return [`${counted(rows, 'row')} in ${duration(seconds)}`, ...remarks].map((line) => element('li', '', line));
}

function duration(seconds: number): string {
  return `${seconds.toFixed(3)} s`;
}
