// The graph's page. It draws whatever the extension sends, and says what the user chooses.

import { MOST_NODES } from '../graph/layout';
import { pathOf } from '../graph/path';
import type { Action, Chosen, Counts, Graph, GraphNode, State, Statistics } from '../graph/protocol';
import { button, element } from './dom';
import { Canvas } from './graph/canvas';
import { Columns } from './graph/columns';
import { details } from './graph/statistics';
import { Viewport } from './graph/viewport';

declare function acquireVsCodeApi(): { postMessage(action: Action): void };

const PAN_PIXELS = 80;
const ZOOM_STEP = 1.25;
const DIRECTIONS: Record<string, [number, number] | undefined> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

const host = acquireVsCodeApi();
const canvas = new Canvas((node, isByKey) => {
  select(node);
  host.postMessage({ kind: 'reveal', at: node.at, focus: isByKey });
});
const viewport = new Viewport(canvas.element);
const columns = new Columns(choose);
const notice = element('p', 'notice');
const countsNote = element('span', 'note');
const remarks = element('ul', 'remarks');
let statistics = new Map<string, Statistics>();
let shown: { uri: string; graph: Graph; column?: Chosen } | undefined;
let selected: string | undefined;
let drawn = Promise.resolve();
let graphsReceived = 0;

function tool(label: string, title: string, act: () => void): HTMLElement {
  const made = button('', act, label);
  made.title = made.ariaLabel = title;
  return made;
}

function choose(column?: Chosen): void {
  host.postMessage({ kind: 'choose', column });
}

function select(node?: GraphNode): void {
  selected = node?.id;
  canvas.select(selected);
  columns.show(node, shown?.graph.schemas[node?.schema ?? -1], shown?.graph.trace ? shown.column : undefined);
  showRemarks();
}

function showRemarks(): void {
  const own = statistics.get(selected ?? '');
  remarks.replaceChildren(...(own ? details(own) : []));
}

function whyNotDrawn({ nodes }: Graph): string {
  if (nodes.length <= MOST_NODES) return nodes.length ? '' : 'This script defines no relation.';
  return `This script has ${nodes.length} steps, and at most ${MOST_NODES} are drawn. Try snout graph --format dot.`;
}

function count(counts: Counts): void {
  statistics = new Map(counts.statistics);
  canvas.count(counts.rows);
  canvas.showStatistics(statistics);
  showRemarks();
  countsNote.textContent = countsNote.title = counts.note;
}

async function draw(state: State): Promise<void> {
  if (state.kind === 'counts') return count(state.counts);
  notice.textContent = state.kind === 'failed' ? state.message : whyNotDrawn(state.graph);
  if (state.kind === 'failed') return;
  const graph = notice.textContent ? { ...state.graph, nodes: [], edges: [], groups: [] } : state.graph;
  const isNew = state.uri !== shown?.uri || !shown.graph.nodes.length;
  const before = canvas.boxOf(selected);
  viewport.size = await canvas.draw(graph);
  shown = { ...state, graph };
  count(state.counts);
  canvas.light(graph.trace ? pathOf(graph.trace) : undefined);
  select(isNew ? undefined : graph.nodes.find(({ id }) => id === selected));
  if (isNew) viewport.start();
  else viewport.adjust(before, canvas.boxOf(selected));
}

/** A state waits for the layout of the one before, and is skipped if a whole new graph has come meanwhile. */
function receive(state: State): void {
  const own = state.kind === 'graph' ? ++graphsReceived : graphsReceived;
  drawn = drawn
    .then(() => (own === graphsReceived ? draw(state) : undefined))
    .catch((error: Error) => void (notice.textContent = `The graph cannot be drawn: ${error.message}`));
}

function press(event: KeyboardEvent): boolean {
  const [across, down] = DIRECTIONS[event.key] ?? [0, 0];
  const isInGraph = !columns.element.contains(document.activeElement);
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  if (event.key === '+' || event.key === '=') viewport.zoom(ZOOM_STEP);
  else if (event.key === '-') viewport.zoom(1 / ZOOM_STEP);
  else if (event.key === '0') viewport.fit();
  else if (event.key === 'Escape' && shown?.column) choose();
  else if (event.key === 'Escape') select();
  else if (!across && !down) return false;
  else if (event.shiftKey) viewport.pan(-across * PAN_PIXELS, -down * PAN_PIXELS);
  else if (isInGraph) step(canvas.neighbour(selected, across, down));
  else columns.step(across + down);
  return true;
}

function step(node?: GraphNode): void {
  if (!node) return;
  select(node);
  canvas.focus();
  const box = canvas.boxOf(selected);
  if (box) viewport.bringIntoView(box);
}

const tools = element(
  'nav',
  'tools',
  tool('−', 'Zoom out (-)', () => viewport.zoom(1 / ZOOM_STEP)),
  tool('+', 'Zoom in (+)', () => viewport.zoom(ZOOM_STEP)),
  tool('Fit', 'Show all (0)', () => viewport.fit()),
);
select();
document.body.append(element('header', 'bar', countsNote, tools), notice, viewport.element, remarks, columns.element);
window.addEventListener('keydown', (event) => press(event) && event.preventDefault());
window.addEventListener('message', (event: MessageEvent<State>) => receive(event.data));
host.postMessage({ kind: 'ready' });
