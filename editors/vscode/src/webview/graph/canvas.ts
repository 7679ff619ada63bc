// The boxes and edges.

import { type Box, type Layout, layOut, type Size } from '../../graph/layout';
import { edgeKey, type Path } from '../../graph/path';
import type { Counts, Edge, Graph, GraphNode, Statistics } from '../../graph/protocol';
import { counted } from '../../results/words';
import { button, element, shape } from '../dom';
import { badge } from './statistics';

interface DrawnNode {
  node: GraphNode;
  box: Box;
  element: HTMLElement;
}

interface DrawnEdge {
  edge: Edge;
  line: SVGElement;
  label: HTMLElement;
}

export class Canvas {
  readonly element = element('div', 'canvas');
  private nodes = new Map<string, DrawnNode>();
  private edges: DrawnEdge[] = [];
  private last?: { shape: string; layout: Promise<Layout> };

  /** `isByKey` tells Enter from a click. */
  constructor(private readonly onActivate: (node: GraphNode, isByKey: boolean) => void) {}

  async draw(graph: Graph): Promise<Size> {
    const boxes = graph.nodes.map((node) => ({ node, element: this.box(node) }));
    const layout = await this.layOut(graph, this.measure(boxes.map((drawn) => drawn.element)));
    const focused = [...this.nodes.values()].find((it) => document.hasFocus() && it.element === document.activeElement);

    const nowhere = { x: 0, y: 0, width: 0, height: 0 };
    this.nodes = new Map(boxes.map((drawn, at) => [drawn.node.id, { ...drawn, box: layout.nodes[at] ?? nowhere }]));
    for (const { element, box } of this.nodes.values()) place(element, box);
    this.edges = graph.edges.map((edge, at) => {
      const { curve, middle } = layout.edges[at] ?? { curve: '', middle: nowhere };
      return {
        edge,
        line: shape('path', { class: `edge ${edge.kind}`, d: curve }),
        label: place(element('span', 'label'), middle),
      };
    });
    const groups = graph.groups.map(({ name, kind }, at) =>
      place(
        element('div', 'group', element('span', '', kind === 'macro' ? `${name}()` : name)),
        layout.groups[at] ?? nowhere,
      ),
    );
    const { width, height } = layout;
    const lines = shape('svg', { width, height }, arrowhead('arrow'), arrowhead('lit-arrow'));
    lines.append(...this.edges.map(({ line }) => line));
    this.element.replaceChildren(
      ...groups,
      lines,
      ...this.edges.map((it) => it.label),
      ...boxes.map((it) => it.element),
    );
    this.nodes.get(focused?.node.id ?? '')?.element.focus({ preventScroll: true });
    return layout;
  }

  /** An edge that carries no rows says what it is instead. */
  count(counts: Counts['rows']): void {
    const rows = new Map(counts);
    for (const { edge, label } of this.edges) {
      const count = edge.kind === 'rows' ? rows.get(edge.from) : undefined;
      label.textContent = edge.kind === 'rows' ? (count?.toLocaleString('en-US') ?? '') : edge.kind;
      label.title = count === undefined ? '' : counted(count, 'row');
      label.classList.toggle('count', count !== undefined);
      label.classList.toggle('empty', count === 0);
    }
  }

  showStatistics(statistics: Map<string, Statistics>): void {
    for (const { node, element: box } of this.nodes.values()) {
      box.querySelector('.badge')?.remove();
      const own = statistics.get(node.id);
      if (own) box.append(badge(own));
    }
  }

  /** On the path, a box says what the column is called there in place of what it does. */
  light(path?: Path): void {
    this.element.classList.toggle('has-path', Boolean(path));
    for (const { node, element: box } of this.nodes.values()) {
      const [fields, roles] = [path?.fields.get(node.id) ?? [], path?.roles.get(node.id) ?? []];
      const inWords = (names: Iterable<string>) =>
        [[...names].join(', '), [...roles].join(', ')].filter(Boolean).join(' · ');
      const words = inWords(new Set([...fields].map(shortened)));
      box.classList.toggle('lit', Boolean(words));
      box.classList.toggle('tested', Boolean(words) && !path?.fields.has(node.id));
      box.querySelector('.detail')?.replaceChildren(words || (node.detail ?? ''));
      box.title = [`${node.operator} ${node.detail ?? ''}`, inWords(fields), node.error].filter(Boolean).join('\n');
    }
    for (const { edge, line, label } of this.edges)
      for (const part of [line, label])
        part.classList.toggle('lit', Boolean(path?.edges.has(edgeKey(edge.from, edge.to))));
  }

  /** Only one box is a stop for Tab. The arrow keys reach the others. */
  select(id?: string): void {
    const stop = id ?? this.nodes.keys().next().value;
    for (const { node, element } of this.nodes.values()) {
      element.ariaCurrent = node.id === id ? 'true' : null;
      element.tabIndex = node.id === stop ? 0 : -1;
    }
  }

  focus(): void {
    this.element.querySelector<HTMLElement>('[aria-current]')?.focus({ preventScroll: true });
  }

  boxOf(id?: string): Box | undefined {
    return this.nodes.get(id ?? '')?.box;
  }

  /** Up and down follow an edge if there is one. Otherwise it is the nearest box in that direction. */
  neighbour(id: string | undefined, across: number, down: number): GraphNode | undefined {
    const [all, from] = [[...this.nodes.values()], this.boxOf(id)];
    if (!from) return all[0]?.node;
    const offset = ({ x, y, width }: Box) => [x + width / 2 - from.x - from.width / 2, y - from.y] as const;
    const isAhead = ({ box }: DrawnNode) => offset(box)[0] * across + offset(box)[1] * down > 1;
    const distance = ({ box }: DrawnNode) => Math.abs(offset(box)[0]) + Math.abs(offset(box)[1]) * (across ? 20 : 1);
    const ends = new Set(
      this.edges.flatMap(({ edge }) => (edge.from === id ? edge.to : edge.to === id ? edge.from : [])),
    );
    const ahead = all.filter(isAhead).sort((a, b) => distance(a) - distance(b));
    return (ahead.find(({ node }) => down && ends.has(node.id)) ?? ahead[0])?.node;
  }

  /** They are gone again before anything is painted. */
  private measure(boxes: HTMLElement[]): Size[] {
    this.element.append(...boxes);
    const sizes = boxes.map(({ offsetWidth, offsetHeight }) => ({ width: offsetWidth + 1, height: offsetHeight }));
    boxes.forEach((box) => box.remove());
    return sizes;
  }

  /** Most edits, and the choice of a column, change no box and no edge. */
  private layOut(graph: Graph, sizes: Size[]): Promise<Layout> {
    const parents = graph.groups.map(({ parent }) => parent);
    const shape = JSON.stringify([sizes, graph.edges, graph.nodes.map(({ id, group }) => [id, group]), parents]);
    const before = new Map([...this.nodes].map(([id, { box }]) => [id, box]));
    if (this.last?.shape !== shape) this.last = { shape, layout: layOut(graph, sizes, before) };
    return this.last.layout;
  }

  private box(node: GraphNode): HTMLElement {
    const names = [node.alias ?? [], node.otherAliases].flat();
    // The frame around it names the macro.
    const name = names.map((alias) => alias.split('.').at(-1)).join(', ');
    const operator = element('span', 'operator', node.operator);
    const heading = element('span', 'heading', ...(name ? [element('span', 'name', name)] : []), operator);
    const activate = (event: MouseEvent) => this.onActivate(node, event.detail === 0);
    const box = button(`node ${node.kind}`, activate, heading, element('span', 'detail', node.detail ?? ''));
    box.classList.toggle('error', node.error !== null);
    box.dataset.id = node.id;
    return box;
  }
}

/** A box has no room for the bags and prefixes before a name. */
function shortened(field: string): string {
  return /(?<=\.|::)[A-Za-z]\w*$/.exec(field)?.[0] ?? field;
}

function place(placed: HTMLElement, { x, y, width, height }: { x: number; y: number } & Partial<Size>): HTMLElement {
  Object.assign(placed.style, { left: `${x}px`, top: `${y}px` });
  if (width !== undefined) Object.assign(placed.style, { width: `${width}px`, height: `${height}px` });
  return placed;
}

function arrowhead(id: string): SVGElement {
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse' };
  return shape('marker', { id, ...size, refX: 4, refY: 7 }, shape('path', { d: 'M0,0 L8,0 L4,7 Z' }));
}
