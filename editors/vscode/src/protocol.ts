// The `snout.run` command, as docs/running.md describes it. Both the extension and its pages use these.

export interface Range {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

export interface RunArgument {
  uri: string;
  range?: Range;
  alias?: string;
  show?: 'selection' | 'outputs' | 'live';
  examples?: 'never' | 'withoutData' | 'always';
  limit?: number;
  seconds?: number;
  params?: Record<string, string>;
  inputs?: Record<string, string>;
  trust?: boolean;
  expand?: boolean;
}

export interface Column {
  name: string | null;
  type: string;
}

export interface Nested {
  kind: 'tuple' | 'bag' | 'map';
  text: string;
  size: number;
  columns: Column[] | null;
  cells: Cell[][];
}

export type Cell = string | null | Nested;

export interface Step {
  alias: string | null;
  operator: string;
  line: number | null;
  rows: number | null;
}

export interface Result {
  alias: string;
  columns: Column[] | null;
  rows: (string | null)[][];
  cells?: Cell[][];
  madeUp?: boolean[];
  truncated: boolean;
  range: Range;
  stored: string | null;
  steps: Step[];
}

export interface RunAnswer {
  results: Result[];
  warnings: string[];
  reads: string[];
  examples?: { absent: Refusal[]; steps: Result[] };
}

export type Refusal =
  | { reason: 'needsParameter' | 'needsInput'; name: string }
  | { reason: 'needsTrust' | 'failed' | 'unsupported' | 'timedOut' };
