// Sorting and exporting rows.

import type { Cell, Column, Ranks } from '../protocol';

export interface Order {
  column: number;
  descending: boolean;
}

const NUMBER_TYPES = new Set(['int', 'long', 'float', 'double', 'biginteger', 'bigdecimal']);
const NUMBER = /^-?(\d+\.?\d*|\.\d+)(E[-+]?\d+)?$/i;
const FORMULA = /^\s*[=+\-@]/;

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

/** Ties keep their order. */
export function sorted(rows: Cell[][], ranks: Ranks, { column, descending }: Order): Cell[][] {
  const ranked = rows.map((row, index) => ({ row, rank: ranks[column]?.[index] ?? 0 }));
  ranked.sort((a, b) => (descending ? b.rank - a.rank : a.rank - b.rank));
  return ranked.map(({ row }) => row);
}

/** A null is an empty field, and empty text is `""`. */
export function toCsv(columns: Column[] | null, rows: Cell[][]): string {
  const all = headings(columns, rows);
  const lines = [all.map(({ name }) => quoted(name))];
  for (const row of rows) lines.push(all.map((column, index) => csvField(textOf(row[index]), column)));
  return lines.map((line) => `${line.join(',')}\n`).join('');
}

/** A spreadsheet would run text such as `=1+1` as a formula, unless an apostrophe comes first. */
function csvField(text: string | null, column: Column): string {
  if (text === null) return '';
  const isNumber = isNumeric(column) || (column.type !== 'chararray' && NUMBER.test(text));
  return quoted(!isNumber && FORMULA.test(text) ? `'${text}` : text);
}

/** A spreadsheet may also split at a tab or a semicolon, which would let a formula start a cell. */
function quoted(text: string): string {
  return /^$|[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
