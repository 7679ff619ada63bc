// The commands for fixtures, as docs/testing.md describes them.

import type { Range } from '../protocol';

export const LIST_COMMAND = 'snout.listTests';
export const TEST_COMMAND = 'snout.test';
export const CREATE_COMMAND = 'snout.createTest';

export interface FixtureFile {
  uri: string;
  tests: { name: string; range: Range }[];
}

export interface TestArgument {
  uri: string;
  names?: string[];
  trust?: boolean;
}

export interface Failure {
  message: string;
  range: Range;
  /** Where the cause is, if not in the fixture. */
  location?: { uri: string; range: Range } | null;
  table?: string | null;
  expected?: string | null;
  actual?: string | null;
}

export interface TestResult {
  name: string;
  status: 'passed' | 'failed' | 'error';
  seconds: number;
  failures: Failure[];
  warnings: string[];
}
