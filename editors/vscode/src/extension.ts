import * as vscode from 'vscode';

import { ResultsView } from './results/view';
import { Answers } from './run/answers';
import { registerRunCommands } from './run/commands';
import { Live } from './run/live';
import { Runner } from './run/runner';
import { Server } from './server';

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new Server(context, (argument) => runner.run(argument));
  const answers = new Answers(context.workspaceState);
  const results = new ResultsView(context.extensionUri);
  const runner: Runner = new Runner(server, answers, results);
  context.subscriptions.push(
    server,
    answers,
    results,
    new Live(server, answers),
    ...registerRunCommands(runner, answers),
  );
  await vscode.commands.executeCommand('setContext', 'snout.isActive', true);
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
