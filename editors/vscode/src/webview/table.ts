// A sortable table, in which a tuple, bag or map opens into a table of its own.

import type { Cell, Column, Nested, Ranks } from '../protocol';
import { headings, isNumeric, type Order, sorted } from '../results/cells';
import { counted } from '../results/words';
import { button, element } from './dom';

const SUMMARY_CHARACTERS = 200;

export class Table {
  readonly element: HTMLTableElement;
  private readonly headers: HTMLTableCellElement[];
  private readonly body = element('tbody', '');
  private readonly rendered: Map<Cell[], HTMLTableRowElement>;
  private order?: Order;
  /** In the order in which they are shown. */
  rows: Cell[][];

  constructor(
    columns: Column[] | null,
    private readonly unsorted: Cell[][],
    private readonly ranks: Ranks = [],
    madeUp: boolean[] = [],
  ) {
    const all = headings(columns, unsorted);
    this.rows = unsorted;
    this.headers = all.map((column, index) => header(column, () => this.sortBy(index)));
    const line = (row: Cell[], isMadeUp?: boolean) =>
      element('tr', isMadeUp ? 'made-up' : '', ...all.map((column, index) => cell(row[index], column)));
    this.rendered = new Map(unsorted.map((row, index) => [row, line(row, madeUp[index])]));
    this.element = element('table', '', element('thead', '', element('tr', '', ...this.headers)), this.body);
    this.body.append(...this.rendered.values());
  }

  /** Ascending, then descending, then as the rows came. */
  private sortBy(index: number): void {
    const previous = this.order?.column === index ? this.order : undefined;
    const order = previous?.descending ? undefined : { column: index, descending: Boolean(previous) };
    this.order = order;
    this.rows = order ? sorted(this.unsorted, this.ranks, order) : this.unsorted;
    this.headers.forEach((header, at) => {
      header.ariaSort = order?.column !== at ? null : order.descending ? 'descending' : 'ascending';
    });
    this.body.append(...this.rows.flatMap((row) => this.rendered.get(row) ?? []));
  }
}

function header(column: Column & { name: string }, sort: () => void): HTMLTableCellElement {
  const kind = /^[a-z]+/.exec(column.type)?.[0] ?? { '{': 'bag', '(': 'tuple' }[column.type.charAt(0)] ?? column.type;
  const label = button('', sort, element('span', 'name', column.name), element('span', 'type', kind));
  label.title = column.type;
  return element('th', isNumeric(column) ? 'number' : '', label);
}

function cell(value: Cell | undefined, column: Column): HTMLTableCellElement {
  const className = isNumeric(column) ? 'number' : '';
  if (value === undefined) return element('td', className);
  if (value === null) return element('td', className, element('span', 'null', 'null'));
  return element('td', className, typeof value === 'string' ? element('div', 'text', value) : nested(value));
}

function nested({ kind, text, size, columns, cells, ranks }: Nested): HTMLElement {
  if (size === 0) return element('div', 'text', text);
  const count = kind === 'tuple' ? [] : [element('span', 'count', counted(size, kind === 'bag' ? 'tuple' : 'key'))];
  const details = element(
    'details',
    '',
    element('summary', '', ...count, element('span', 'gist', text.slice(0, SUMMARY_CHARACTERS))),
  );
  const fill = () => {
    details.append(new Table(columns, cells, ranks).element);
    if (cells.length < size)
      details.append(element('p', 'note', `and ${(size - cells.length).toLocaleString('en-US')} more`));
  };
  details.addEventListener('toggle', fill, { once: true });
  return details;
}
