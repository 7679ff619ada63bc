import type * as vscode from 'vscode';

import { Comparisons } from './compare';
import { GraphView } from './graph/view';
import { ResultsView } from './results/view';
import { Answers } from './run/answers';
import { Changes } from './run/changes';
import { registerRunCommands } from './run/commands';
import { Live } from './run/live';
import { Runs } from './run/request';
import { Runner } from './run/runner';
import { Server } from './server';
import { TestRunner } from './tests/runner';
import { offerStarterTests } from './tests/starter';
import { TestTree } from './tests/tree';
import { Translations } from './translation';

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new Server(context);
  const runs = new Runs(server);
  const answers = new Answers(context.workspaceState);
  const changes = new Changes(server, answers);
  const results = new ResultsView(context.extensionUri);
  const tests = new TestTree(server);
  context.subscriptions.push(
    server,
    runs,
    answers,
    changes,
    results,
    tests,
    new Comparisons(context),
    new Translations(server),
    new TestRunner(server, tests),
    new Live(server, runs, answers, changes),
    new GraphView(context.extensionUri, server, runs, changes),
    ...registerRunCommands(new Runner(server, runs, answers, changes, results), answers),
  );
  offerStarterTests(server, answers);
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
