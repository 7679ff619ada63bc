import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { WorkDoneProgress } from 'vscode-languageclient/node';

import type { PartialResults, Result, RunAnswer, RunArgument } from '../protocol';
import type { Server } from '../server';
import { type Basis, unsavedFiles } from './changes';

export const RUN_COMMAND = 'snout.run';

export interface RunListener {
  onProgress?: (message: string) => void;
  /** Some results are ready, and the run goes on. */
  onResults: (results: Result[]) => void;
}

/** Sends runs to the server, and tells whoever else can use their answers. */
export class Runs implements vscode.Disposable {
  private readonly listeners = new Map<string, RunListener>();
  private readonly ended = new vscode.EventEmitter<{ uri: string; answer?: RunAnswer }>();
  private readonly subscription: vscode.Disposable;
  /** A run that failed has no answer. It is silent about a run that was cancelled or is already out of date. */
  readonly onDidEnd = this.ended.event;

  constructor(private readonly server: Server) {
    this.subscription = server.onDidStart(async () => {
      (await server.client()).onNotification('snout/partialResults', ({ token, results }: PartialResults) =>
        this.listeners.get(token)?.onResults(results),
      );
    });
  }

  async request(
    argument: RunArgument,
    basis: Basis,
    token: vscode.CancellationToken,
    listener: RunListener,
  ): Promise<RunAnswer> {
    const id = randomUUID();
    const progress = (await this.server.client()).onProgress(WorkDoneProgress.type, id, ({ message }) => {
      if (message) this.listeners.get(id)?.onProgress?.(message);
    });
    this.listeners.set(id, listener);
    const cancellation = token.onCancellationRequested(() => this.listeners.delete(id));
    let answer: RunAnswer | undefined;
    try {
      const whole = { ...argument, unsaved: unsavedFiles(), partialResultToken: id };
      answer = await this.server.execute<RunAnswer>(RUN_COMMAND, whole, token, id);
      return answer;
    } finally {
      this.listeners.delete(id);
      vscode.Disposable.from(progress, cancellation).dispose();
      if (!basis.changed && !token.isCancellationRequested) this.ended.fire({ uri: argument.uri, answer });
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.ended, this.subscription).dispose();
  }
}
