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
  stats?: boolean;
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
  ranks: Ranks;
}

/** For each column, where Pig's ORDER would put each row. */
export type Ranks = number[][];

export type Cell = string | null | Nested;

export interface Step {
  alias: string | null;
  operator: string;
  line: number | null;
  rows: number | null;
  seconds?: number;
  remarks?: string[];
}

export interface Result {
  alias: string;
  columns: Column[] | null;
  rows: (string | null)[][];
  cells?: Cell[][];
  ranks?: Ranks;
  isExample?: boolean;
  madeUp?: boolean[];
  truncated: boolean;
  range: Range;
  stored: string | null;
  steps: Step[];
}

export interface RunAnswer {
  results: Result[];
  warnings: string[];
  inputs?: Record<string, string>;
  unsaved?: string[];
  printed?: string;
  skipped?: { alias: string; range: Range; message: string }[];
  examples?: { absent: Refusal[]; steps: Result[] };
}

export interface PartialResults {
  token: string;
  results: Result[];
}

export interface Fingerprint {
  configuration: string;
  files: Record<string, string>;
}

export type Refusal = { printed?: string } & (
  | { reason: 'needsParameter' | 'needsInput'; name: string }
  | { reason: 'needsTrust' | 'failed' | 'unsupported' | 'timedOut' }
);
