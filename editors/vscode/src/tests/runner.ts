import * as vscode from 'vscode';

import { toRange } from '../places';
import { refusalOf, type Server } from '../server';
import { askForTrust } from '../trust';
import { type Failure, TEST_COMMAND, type TestArgument, type TestResult } from './protocol';
import type { TestTree } from './tree';

/** One run, which asks for trust at most once. */
interface Attempt {
  run: vscode.TestRun;
  trust?: boolean;
}

/** Runs what the Test Explorer or a lens asks for, a file at a time. */
export class TestRunner implements vscode.Disposable {
  private readonly profile: vscode.TestRunProfile;

  constructor(
    private readonly server: Server,
    private readonly tree: TestTree,
  ) {
    const kind = vscode.TestRunProfileKind.Run;
    this.profile = tree.controller.createRunProfile('Run', kind, (request) => this.run(request), true);
    server.intercept(TEST_COMMAND, (argument: TestArgument) => this.runLens(argument));
  }

  dispose(): void {
    this.profile.dispose();
  }

  private async runLens({ uri, names }: TestArgument): Promise<void> {
    const id = vscode.Uri.parse(uri).toString();
    await this.tree.update(id);
    const file = this.tree.controller.items.get(id);
    const items = names?.flatMap((name) => file?.children.get(name) ?? []) ?? (file ? [file] : []);
    await this.run(new vscode.TestRunRequest(items, undefined, this.profile));
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    const attempt: Attempt = { run: this.tree.controller.createTestRun(request) };
    try {
      await this.tree.update();
      const files = this.chosen(request);
      for (const test of [...files.values()].flat()) attempt.run.enqueued(test);
      for (const [file, tests] of files)
        if (!attempt.run.token.isCancellationRequested) await this.runFile(attempt, file, tests);
    } finally {
      attempt.run.end();
    }
  }

  /** The tests of each file. One that cannot be read has none, and is run all the same, to say what is wrong. */
  private chosen({ include, exclude }: vscode.TestRunRequest): Map<vscode.TestItem, vscode.TestItem[]> {
    const all = (items: vscode.TestItemCollection) => [...items].map(([, item]) => item);
    const [included, excluded] = [include && new Set(include), new Set(exclude)];
    const files = new Map<vscode.TestItem, vscode.TestItem[]>();
    for (const file of all(this.tree.controller.items).filter((file) => !excluded.has(file))) {
      const isWhole = included?.has(file) ?? true;
      const tests = all(file.children).filter((test) => (isWhole || included?.has(test)) && !excluded.has(test));
      if (tests.length || (isWhole && !file.children.size)) files.set(file, tests);
    }
    return files;
  }

  private async runFile(attempt: Attempt, file: vscode.TestItem, tests: vscode.TestItem[]): Promise<void> {
    const { run } = attempt;
    tests.forEach((test) => run.started(test));
    try {
      const names = tests.length === file.children.size ? undefined : tests.map(({ id }) => id);
      for (const result of await this.request(attempt, { uri: file.id, names }))
        report(run, file.children.get(result.name) ?? file, result);
    } catch (error) {
      if (run.token.isCancellationRequested) return tests.forEach((test) => run.skipped(test));
      const message = new vscode.TestMessage((error as Error).message);
      for (const item of tests.length ? tests : [file]) run.errored(item, message);
    }
  }

  private async request(attempt: Attempt, argument: TestArgument): Promise<TestResult[]> {
    const { run, trust } = attempt;
    try {
      return (await this.server.execute<{ results: TestResult[] }>(TEST_COMMAND, { ...argument, trust }, run.token))
        .results;
    } catch (error) {
      if (trust !== undefined || refusalOf(error)?.reason !== 'needsTrust') throw error;
      attempt.trust = await askForTrust((error as Error).message);
      if (!attempt.trust) throw error;
      return this.request(attempt, argument);
    }
  }
}

function report(run: vscode.TestRun, test: vscode.TestItem, result: TestResult): void {
  const { name, status, seconds, failures, warnings } = result;
  const messages = failures.map((failure) => messageOf(failure, test.uri));
  const lines = failures.flatMap(({ message, table }) => [message, table ?? []].flat());
  // The output is a terminal, in which data must not move the cursor.
  const text = [`${status}: ${name}`, ...lines, ...warnings].join('\n').replace(/[^\P{Cc}\n]/gu, '\ufffd');
  run.appendOutput(`${text.trimEnd()}\n`.replaceAll('\n', '\r\n'));
  if (status === 'passed') run.passed(test, seconds * 1000);
  else if (status === 'failed') run.failed(test, messages, seconds * 1000);
  else run.errored(test, messages, seconds * 1000);
}

function messageOf(
  { message, range, location, table, expected, actual }: Failure,
  uri?: vscode.Uri,
): vscode.TestMessage {
  const made =
    typeof expected === 'string' && typeof actual === 'string'
      ? vscode.TestMessage.diff(message, expected, actual)
      : new vscode.TestMessage(table ? `${message}\n\n${table}` : message);
  made.location = location
    ? new vscode.Location(vscode.Uri.parse(location.uri), toRange(location.range))
    : uri && new vscode.Location(uri, toRange(range));
  return made;
}
