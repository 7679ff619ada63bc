// The columns of the selected relation, any of which can be chosen.

import type { Chosen, Column, GraphNode } from '../../graph/protocol';
import { button, element } from '../dom';

const MOST_COLUMNS = 1000;
/** The positions that are offered for a relation without a schema. */
const POSITIONS = 10;

export class Columns {
  readonly element = element('aside', 'columns');
  private drawn = '';

  constructor(private readonly onChoose: (column?: Chosen) => void) {}

  show(node?: GraphNode, schema?: Column[], chosen?: Chosen): void {
    const columns = schema ?? Array.from({ length: POSITIONS }, () => ({ name: null, type: '' }));
    const all = !node || node.kind === 'dump' ? [] : listed(columns, '');
    const drawn = JSON.stringify([node?.id, node?.error, all.slice(0, MOST_COLUMNS), all.length]);
    // Drawing it again would lose the focus and the scroll position.
    if (drawn !== this.drawn) this.element.replaceChildren(...(node ? this.contents(node, all, !schema) : [hint()]));
    this.drawn = drawn;
    for (const choice of this.buttons())
      choice.ariaPressed = String(chosen?.node === node?.id && chosen?.field === choice.dataset.field);
  }

  /** Moves the focus along the columns. */
  step(by: number): void {
    const buttons = this.buttons();
    buttons[buttons.findIndex((choice) => choice === document.activeElement) + by]?.focus();
  }

  private buttons(): HTMLButtonElement[] {
    return [...this.element.querySelectorAll('button')];
  }

  private contents(node: GraphNode, all: Listed[], lacksSchema: boolean): HTMLElement[] {
    const choice = ({ field, type }: Listed) => {
      if (type === '...') return element('span', 'note', 'columns that cannot be seen');
      const toggle = () => this.onChoose(made.ariaPressed === 'true' ? undefined : { node: node.id, field });
      const made = button('column', toggle, field, element('span', 'type', type));
      made.dataset.field = field;
      return made;
    };
    const notes = [
      ...(lacksSchema && all.length ? ['It has no schema.'] : []),
      ...(all.length > MOST_COLUMNS ? [`and ${all.length - MOST_COLUMNS} more`] : []),
    ];
    return [
      element('h2', '', node.alias ?? node.operator),
      ...(node.error === null ? [] : [element('span', 'error', node.error)]),
      ...all.slice(0, MOST_COLUMNS).map(choice),
      ...notes.map((note) => element('span', 'note', note)),
    ];
  }
}

interface Listed {
  field: string;
  type: string;
}

/** Each column is followed by the fields inside it. */
function listed(columns: Column[], prefix: string): Listed[] {
  return columns.flatMap(({ name, type, fields }, index) => {
    const field = `${prefix}${name ?? `$${index}`}`;
    return [{ field, type }, ...listed(fields ?? [], `${field}.`)];
  });
}

function hint(): HTMLElement {
  return element('span', 'note', 'Click a box to go to its statement, and then one of its columns to light its path.');
}
