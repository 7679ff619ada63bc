// What the extension and the results page say to each other.

import type { Result, RunAnswer, RunArgument } from '../protocol';

export type Given = Required<Pick<RunArgument, 'params' | 'inputs'>>;

export type State =
  | { kind: 'idle' }
  /** Without a message or results, a run has just started. */
  | { kind: 'running'; message?: string; results?: Result[] }
  | { kind: 'failed'; message: string; printed?: string; given: Given }
  | { kind: 'done'; answer: RunAnswer; given: Given };

/** It is apart from the state, so that the tables keep their sorting and their open bags. */
export interface Outdated {
  kind: 'outdated';
  changed?: string;
}

export type RunAction =
  | { kind: 'cancel' }
  | { kind: 'runAgain' }
  | { kind: 'useData' }
  | { kind: 'change'; answer: keyof Given; name: string }
  | { kind: 'reveal'; line: number };

export type Action = RunAction | { kind: 'ready' } | { kind: 'copy'; text: string; what: string };
