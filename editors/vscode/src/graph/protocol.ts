// The `snout.graph` command, as docs/lineage.md describes it, and what the extension and the graph's page say.

import type { Range } from '../protocol';

export interface Location {
  uri: string | null;
  range: Range;
}

export interface Column {
  name: string | null;
  type: string;
  fields?: Column[];
}

export interface GraphNode {
  id: string;
  alias: string | null;
  otherAliases: string[];
  kind: 'load' | 'step' | 'store' | 'dump' | 'unseen';
  operator: string;
  detail: string | null;
  schema: number | null;
  at: Location;
  scriptLine: number | null;
  group: number | null;
  error: string | null;
}

export interface Edge {
  from: string;
  to: string;
  kind: 'rows' | 'scalar' | 'stored' | 'possible';
}

export interface Group {
  name: string;
  kind: 'macro' | 'file';
  at: Location;
  parent: number | null;
}

export interface TraceStep {
  node: string;
  field: string;
  from?: { step: number }[];
  to?: { step: number }[];
  usedAs?: { role: string; node: string }[];
}

export interface Trace {
  sources: TraceStep[];
  uses: TraceStep[];
}

export interface Graph {
  nodes: GraphNode[];
  edges: Edge[];
  groups: Group[];
  schemas: Column[][];
  trace: Trace | null;
}

export interface Chosen {
  node: string;
  field: string;
}

/** What `snout run --stats` says of a step. */
export interface Statistics {
  rows: number;
  seconds: number;
  remarks: string[];
}

export interface Counts {
  /** Rows by the id of a node. */
  rows: [string, number][];
  /** By the id of a node, for the steps that a run has measured in full. */
  statistics: [string, Statistics][];
  /** Why some or all of the counts are missing. */
  note: string;
}

export type State =
  | { kind: 'graph'; uri: string; graph: Graph; column?: Chosen; counts: Counts }
  | { kind: 'counts'; counts: Counts }
  | { kind: 'failed'; message: string };

export type Action =
  { kind: 'ready' } | { kind: 'choose'; column?: Chosen } | { kind: 'reveal'; at: Location; focus: boolean };
