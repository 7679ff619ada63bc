import * as vscode from 'vscode';

import type { RunAnswer, RunArgument } from '../protocol';
import type { ResultsView } from '../results/view';
import { refusalOf, type Server } from '../server';
import { setting } from '../settings';
import type { Answers, Supplied } from './answers';
import { RUN_COMMAND, type Runs } from './request';

/** Takes one run at a time from the request to the results view. */
export class Runner {
  private current?: vscode.CancellationTokenSource;
  private last?: RunArgument;

  constructor(
    server: Server,
    private readonly runs: Runs,
    private readonly answers: Answers,
    private readonly view: ResultsView,
  ) {
    server.intercept(RUN_COMMAND, (argument: RunArgument) => this.run(argument));
    view.onDidCancel(() => this.current?.cancel());
    view.onDidForget(async (uri) => {
      await answers.forget(uri);
      if (this.last) await this.run(this.last);
    });
    view.onDidOfferData(() => this.last && this.run({ ...this.last, examples: 'never' }));
  }

  async run({ uri, range, alias, show, examples }: RunArgument): Promise<void> {
    this.current?.cancel();
    this.last = { uri, range, alias, show, examples };
    const own = (this.current = new vscode.CancellationTokenSource());
    this.view.show({ kind: 'running' });
    this.view.reveal();
    try {
      const answer = await this.untilAnswered(this.last, own.token);
      if (this.current === own) this.view.show({ kind: 'done', uri, answer, given: this.answers.of(uri) });
    } catch (error) {
      if (this.current !== own) return;
      const message = own.token.isCancellationRequested ? 'The run was cancelled.' : explain(error as Error);
      this.view.show({ kind: 'failed', uri, message, given: this.answers.of(uri) });
    }
  }

  private untilAnswered(argument: RunArgument, token: vscode.CancellationToken): Promise<RunAnswer> {
    const bounds = { limit: setting('run.rows'), seconds: setting('run.seconds') };
    const onProgress = (message: string) =>
      token.isCancellationRequested || this.view.show({ kind: 'running', message });
    const attempt = (given: Supplied) =>
      this.runs.request({ ...argument, ...bounds, ...given, expand: true }, token, onProgress);
    return this.answers.supply(argument.uri, attempt, token);
  }
}

function explain(error: Error): string {
  return refusalOf(error)?.reason === 'timedOut'
    ? `${error.message}; the setting snout.run.seconds raises it`
    : error.message;
}
