// Places the boxes and routes the edges, from top to bottom.

import Elk, { type ElkExtendedEdge, type ElkNode, type ElkPoint as Point } from 'elkjs/lib/elk.bundled.js';

import type { Graph } from './protocol';

/** The layout takes seconds beyond this, and nobody reads such a drawing. */
export const MOST_NODES = 500;

/** Up to this many nodes, the slow search for few crossings and straight edges is worth its time. */
const FEW_NODES = 100;
const CAREFUL = { 'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX' };
const QUICK = { 'elk.layered.thoroughness': '1' };
const CORNER = 7;
/** Every edge has room for a count, so that a run moves nothing. */
const LABEL = { text: '.', width: 34, height: 12, layoutOptions: { 'elk.edgeLabels.inline': 'true' } };
const SPACING = {
  'elk.spacing.nodeNode': '18',
  'elk.spacing.edgeNode': '12',
  'elk.spacing.edgeEdge': '10',
  'elk.layered.spacing.nodeNodeBetweenLayers': '11',
  'elk.layered.spacing.edgeNodeBetweenLayers': '11',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '8',
};
const OPTIONS = {
  ...SPACING,
  'elk.algorithm': 'layered',
  'elk.direction': 'DOWN',
  'elk.hierarchyHandling': 'INCLUDE_CHILDREN',
  'elk.json.shapeCoords': 'ROOT',
  'elk.json.edgeCoords': 'ROOT',
  'elk.padding': '[top=16,left=16,bottom=16,right=16]',
};

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

export interface Route {
  /** As an SVG path. */
  curve: string;
  /** Where a label goes. */
  middle: Point;
}

/** The lists are in the order of the graph's. */
export interface Layout extends Size {
  nodes: Box[];
  groups: Box[];
  edges: Route[];
}

const elk = new Elk();

/** `before` has the boxes of the drawing that this one replaces, by their nodes' ids. */
export async function layOut(graph: Graph, sizes: Size[], before: Map<string, Box>): Promise<Layout> {
  const keys = new Map(graph.nodes.map(({ id }, at) => [id, `n${at}`]));
  const nodes = graph.nodes.map((_, at): ElkNode => ({ id: `n${at}`, ...sizes[at] }));
  const framing = { ...SPACING, 'elk.padding': '[top=16,left=12,bottom=10,right=12]' };
  const groups = graph.groups.map((_, at): ElkNode => ({ id: `g${at}`, children: [], layoutOptions: { ...framing } }));
  const edges = graph.edges.map(({ from, to }, at): ElkExtendedEdge => {
    return { id: `e${at}`, sources: [keys.get(from) ?? ''], targets: [keys.get(to) ?? ''], labels: [{ ...LABEL }] };
  });
  const layoutOptions = { ...OPTIONS, ...(nodes.length <= FEW_NODES ? CAREFUL : QUICK) };
  const root: ElkNode = { id: 'root', layoutOptions, children: [], edges };
  const put = (child: ElkNode, group?: number | null) => (groups[group ?? -1] ?? root).children?.push(child);
  nodes.forEach((node, at) => put(node, graph.nodes[at]?.group));
  groups.forEach((group, at) => put(group, graph.groups[at]?.parent));

  // Without a worker, the library writes its results into the objects that it is given.
  const { width = 0, height = 0 } = await elk.layout(root);
  const wanted = graph.nodes.map(({ id }, at) => (before.size ? before.get(id)?.x : at));
  const isMirrored = runsAgainst(wanted, nodes);
  const box = ({ x = 0, y = 0, width: across = 0, height = 0 }: Partial<Box>): Box => {
    return { x: isMirrored ? width - x - across : x, y, width: across, height };
  };
  return {
    width,
    height,
    nodes: nodes.map(box),
    groups: groups.map(box),
    edges: edges.map((edge) => route(edge, box)),
  };
}

/** A layout and its mirror image are equally good to the library, and a small edit can turn one into the other. */
function runsAgainst(wanted: (number | undefined)[], nodes: ElkNode[]): boolean {
  const known = nodes.flatMap(({ x = 0 }, at) => (wanted[at] === undefined ? [] : [{ x, wish: wanted[at] }]));
  const middle = known.reduce((sum, { x }) => sum + x, 0) / known.length;
  return known.reduce((sum, { x, wish }) => sum + (x - middle) * wish, 0) < 0;
}

function route({ sections = [], labels }: ElkExtendedEdge, box: (shape: Partial<Box>) => Box): Route {
  const points = sections
    .flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint])
    .map(box);
  const legs = points.map((point, at) => {
    const [before, after] = [points[at - 1], points[at + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${point.x},${point.y}`;
    return `L${toward(point, before)} Q${point.x},${point.y} ${toward(point, after)}`;
  });
  const { x, y, width, height } = box(labels?.[0] ?? {});
  return { curve: legs.join(' '), middle: { x: x + width / 2, y: y + height / 2 } };
}

/** Where the rounding of a corner meets one of its legs. */
function toward(corner: Point, other: Point): string {
  const share = Math.min(0.5, CORNER / Math.hypot(other.x - corner.x, other.y - corner.y));
  return `${corner.x + (other.x - corner.x) * share},${corner.y + (other.y - corner.y) * share}`;
}
