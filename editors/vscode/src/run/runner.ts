import * as vscode from 'vscode';

import { reveal } from '../places';
import type { Result, RunAnswer, RunArgument } from '../protocol';
import type { RunAction } from '../results/messages';
import type { ResultsView } from '../results/view';
import { refusalOf, type Server } from '../server';
import { setting } from '../settings';
import type { Answers, Supplied } from './answers';
import type { Basis, Changes } from './changes';
import { RUN_COMMAND, type Runs } from './request';
import { Snapshot } from './snapshot';

const STATEMENT_IS_GONE = 'That statement is no longer in the script.';

/** The run that the panel shows. Its range and its results count in the snapshot. */
interface ShownRun {
  argument: RunArgument;
  snapshot: Snapshot;
  basis?: Basis;
}

/** Takes one run at a time from the request to the results view. */
export class Runner {
  private current?: vscode.CancellationTokenSource;
  private shown?: ShownRun;

  constructor(
    server: Server,
    private readonly runs: Runs,
    private readonly answers: Answers,
    private readonly changes: Changes,
    private readonly view: ResultsView,
  ) {
    server.intercept(RUN_COMMAND, (argument: RunArgument) => this.run(argument));
    view.onDidAct((action) => this.shown && this.act(action, this.shown));
    changes.onDidChange(() => view.markOutdated(this.shown?.basis?.changed));
  }

  async run({ uri, range, alias, show, examples }: RunArgument): Promise<void> {
    const script = await open(uri);
    this.shown?.snapshot.dispose();
    const argument = { uri: script.uri.toString(), range, alias, show, examples };
    this.shown = { argument, snapshot: new Snapshot(script) };
    await this.start(this.shown);
  }

  private async act(action: RunAction, shown: ShownRun): Promise<void> {
    const { uri } = shown.argument;
    switch (action.kind) {
      case 'cancel':
        return this.current?.cancel();
      case 'runAgain':
        return this.start(shown);
      case 'useData':
        return this.start(shown, { examples: 'never' });
      case 'change':
        if ((await this.answers.change(uri, action.answer, action.name)) && this.shown === shown)
          await this.start(shown);
        return;
      case 'reveal': {
        const start = { line: action.line, character: 0 };
        const range = shown.snapshot.follow({ start, end: start }, await open(uri));
        if (range) await reveal(uri, range, true);
        else void vscode.window.showInformationMessage(STATEMENT_IS_GONE);
      }
    }
  }

  private async start(shown: ShownRun, more: Partial<RunArgument> = {}): Promise<void> {
    this.current?.cancel();
    const own = (this.current = new vscode.CancellationTokenSource());
    const { uri } = shown.argument;
    this.view.reveal();
    try {
      const attempt = (given: Supplied) => this.attempt(shown, { ...more, ...given }, own.token);
      const answer = await this.answers.supply(uri, attempt, own.token);
      const given = { params: this.answers.of(uri).params, inputs: answer.inputs ?? {} };
      if (this.current === own) this.view.show({ kind: 'done', answer, given });
    } catch (error) {
      if (this.current !== own) return;
      const message = own.token.isCancellationRequested ? 'The run was cancelled.' : explain(error as Error);
      this.view.show({ kind: 'failed', message, printed: refusalOf(error)?.printed, given: this.answers.of(uri) });
    }
  }

  private async attempt(
    shown: ShownRun,
    more: Partial<RunArgument>,
    token: vscode.CancellationToken,
  ): Promise<RunAnswer> {
    shown.basis = undefined;
    this.view.markOutdated(undefined);
    this.view.show({ kind: 'running' });
    const script = await open(shown.argument.uri);
    const basis = await this.changes.basisOf(shown.argument.uri);
    if (token.isCancellationRequested) throw new vscode.CancellationError();
    catchUp(shown, script);
    shown.basis = basis;
    this.view.markOutdated(basis.changed);

    const bounds = { limit: setting('run.rows'), seconds: setting('run.seconds') };
    return this.runs.request({ ...shown.argument, ...bounds, ...more, expand: true, stats: true }, basis, token, {
      onProgress: (message: string) => this.view.show({ kind: 'running', message }),
      onResults: (results: Result[]) => this.view.show({ kind: 'running', results }),
    });
  }
}

function open(uri: string): Thenable<vscode.TextDocument> {
  return vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
}

/** Moves a run's range to where its statements are now. */
function catchUp(shown: ShownRun, script: vscode.TextDocument): void {
  const { argument, snapshot } = shown;
  const range = argument.range && snapshot.follow(argument.range, script);
  // An alias is found by its name too.
  if (argument.range && !range && !argument.alias) throw new Error(STATEMENT_IS_GONE);
  snapshot.dispose();
  shown.argument = { ...argument, range };
  shown.snapshot = new Snapshot(script);
}

function explain(error: Error): string {
  return refusalOf(error)?.reason === 'timedOut'
    ? `${error.message}; the setting snout.run.seconds raises it`
    : error.message;
}
