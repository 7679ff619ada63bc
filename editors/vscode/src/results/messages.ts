// What the extension and the results page say to each other.

import type { RunAnswer, RunArgument } from '../protocol';

export type Given = Required<Pick<RunArgument, 'params' | 'inputs'>>;

export type State =
  | { kind: 'idle' }
  | { kind: 'running'; message?: string }
  | { kind: 'failed'; uri: string; message: string; given: Given }
  | { kind: 'done'; uri: string; answer: RunAnswer; given: Given };

export type Action =
  | { kind: 'ready' }
  | { kind: 'cancel' }
  | { kind: 'forget' }
  | { kind: 'useData' }
  | { kind: 'copy'; text: string }
  | { kind: 'reveal'; line: number };
