import * as vscode from 'vscode';

import type { RunAnswer, RunArgument } from '../protocol';
import type { ResultsView } from '../results/view';
import type { Server } from '../server';
import { setting } from '../settings';
import type { Answers } from './answers';
import { refusalOf, requestRun } from './request';
import { askForTrust } from './trust';

/** Takes one run at a time from the request to the results view. */
export class Runner {
  private current?: vscode.CancellationTokenSource;
  private last?: RunArgument;

  constructor(
    private readonly server: Server,
    private readonly answers: Answers,
    private readonly view: ResultsView,
  ) {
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

  /** Asks the user for whatever the server lacks, and tries again. */
  private async untilAnswered(argument: RunArgument, token: vscode.CancellationToken): Promise<RunAnswer> {
    const bounds = { limit: setting('run.rows'), seconds: setting('run.seconds') };
    const onProgress = (message: string) =>
      token.isCancellationRequested || this.view.show({ kind: 'running', message });
    for (let trust = false; ;) {
      try {
        const full = { ...argument, ...bounds, ...this.answers.of(argument.uri), trust, expand: true };
        return await requestRun(this.server, full, token, onProgress);
      } catch (error) {
        const refusal = token.isCancellationRequested ? undefined : refusalOf(error);
        if (refusal?.reason === 'needsParameter' && (await this.answers.askForParameter(argument.uri, refusal.name)))
          continue;
        if (refusal?.reason === 'needsInput' && (await this.answers.askForInput(argument.uri, refusal.name))) continue;
        if (refusal?.reason === 'needsTrust' && !trust && (trust = await askForTrust((error as Error).message)))
          continue;
        throw error;
      }
    }
  }
}

function explain(error: Error): string {
  return refusalOf(error)?.reason === 'timedOut'
    ? `${error.message}; the setting snout.run.seconds raises it`
    : error.message;
}
