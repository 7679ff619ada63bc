// Results in a few words.

import type { Fingerprint, Result, Step } from '../protocol';

const INLINE_CHARACTERS = 160;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function rowCount({ rows, truncated, steps, isExample }: Result): string {
  if (isExample) return `${truncated ? 'first ' : ''}${counted(rows.length, 'example row')}`;
  if (!truncated) return counted(rows.length, 'row');
  const all = steps.at(-1)?.rows;
  return `first ${all ? `${rows.length.toLocaleString('en-US')} of ${counted(all, 'row')}` : counted(rows.length, 'row')}`;
}

/** The first statement that gave nothing, if the result is empty. */
export function emptyStep({ rows, steps }: Result): Step | undefined {
  return rows.length ? undefined : steps.find((step) => step.rows === 0);
}

export function whyEmpty(result: Result): string {
  if (result.isExample) return 'No example rows were found.';
  const step = emptyStep(result);
  return step ? `No rows: the ${step.operator}${step.alias ? ` of ${step.alias}` : ''} gave none.` : 'No rows.';
}

/** As DUMP prints them. */
export function dumped({ rows }: Result): string[] {
  return rows.map((row) => `(${row.join(',')})`.replace(/\s/g, ' '));
}

export function rowsInline(result: Result): string {
  if (!result.rows.length) return whyEmpty(result);
  const all = result.truncated ? result.steps.at(-1)?.rows : result.rows.length;
  const rows = dumped(result).join(' ');
  const isCut = result.truncated || rows.length > INLINE_CHARACTERS;
  const exampleNoun = result.madeUp?.includes(true) ? 'made-up row' : 'example row';
  const noun = result.isExample ? exampleNoun : 'row';
  return `${all ? counted(all, noun) : `first ${noun}s`}: ${rows.slice(0, INLINE_CHARACTERS)}${isCut ? ' …' : ''}`;
}

/** The subject of a sentence such as "sales.tsv changed", if anything differs. */
export function whatChanged(before: Fingerprint | undefined, now: Fingerprint): string | undefined {
  if (before?.configuration !== now.configuration) return 'a parameter or the configuration';
  return Object.keys({ ...before.files, ...now.files }).find((name) => before.files[name] !== now.files[name]);
}
