// Sorting and exporting rows.

import type { Cell, Column } from '../protocol';

export interface Order {
  column: number;
  descending: boolean;
}

const NUMBER_TYPES = new Set(['int', 'long', 'float', 'double', 'biginteger', 'bigdecimal']);
const NUMBER = /^-?(\d+(\.\d+)?(E[-+]?\d+)?|Infinity)$/i;
const collator = new Intl.Collator('en', { numeric: true });

export function isNumeric(column: Column): boolean {
  return NUMBER_TYPES.has(column.type);
}

export function textOf(cell: Cell | undefined): string | null {
  return typeof cell === 'string' ? cell : (cell?.text ?? null);
}

/** One for each cell of the widest row, since rows without a schema may be of any width. */
export function headings(columns: Column[] | null, rows: Cell[][]): (Column & { name: string })[] {
  const length = rows.reduce((widest, row) => Math.max(widest, row.length), columns?.length ?? 0);
  return Array.from({ length }, (_, index) => ({
    name: columns?.[index]?.name ?? `$${index}`,
    type: columns?.[index]?.type ?? '',
  }));
}

/** Nulls come first, as in Pig. Numbers go by value, bags and maps by size, and ties keep their order. */
export function sorted(rows: Cell[][], column: Column, order: Order): Cell[][] {
  const cellOf = (row: Cell[]) => row[order.column] ?? null;
  const looksNumeric = (cell: Cell) => cell === null || (typeof cell === 'string' && NUMBER.test(cell));
  const byValue = isNumeric(column) || (column.type !== 'chararray' && rows.map(cellOf).every(looksNumeric));
  const compare = (a: Cell, b: Cell): number => {
    if (a === null || b === null) return Number(b === null) - Number(a === null);
    if (typeof a !== 'string' && typeof b !== 'string' && a.size !== b.size) return a.size - b.size;
    const [first, second] = [textOf(a) ?? '', textOf(b) ?? ''];
    if (column.type === 'datetime') return Date.parse(first) - Date.parse(second);
    return byValue ? compareNumbers(first, second) : collator.compare(first, second);
  };
  return rows.toSorted((a, b) => compare(cellOf(a), cellOf(b)) * (order.descending ? -1 : 1));
}

/** NaN comes last. A long may have more digits than a JavaScript number keeps. */
function compareNumbers(a: string, b: string): number {
  if (a === 'NaN' || b === 'NaN') return Number(a === 'NaN') - Number(b === 'NaN');
  return Number(a) - Number(b) || collator.compare(a, b) * (a.startsWith('-') ? -1 : 1);
}

/** A null is an empty field, and empty text is `""`. */
export function toCsv(columns: Column[] | null, rows: Cell[][]): string {
  const names = headings(columns, rows).map(({ name }) => name);
  const field = (text: string | null) =>
    text !== null && /^$|[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : (text ?? '');
  return [names, ...rows].map((row) => `${names.map((_, index) => field(textOf(row[index]))).join(',')}\n`).join('');
}
