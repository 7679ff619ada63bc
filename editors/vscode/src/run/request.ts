import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { WorkDoneProgress } from 'vscode-languageclient/node';

import type { RunAnswer, RunArgument } from '../protocol';
import type { Server } from '../server';

export const RUN_COMMAND = 'snout.run';

/** Sends runs to the server, and tells whoever else can use their answers. */
export class Runs implements vscode.Disposable {
  private readonly answered = new vscode.EventEmitter<{ uri: string; answer: RunAnswer }>();
  /** It is silent about a run whose script has been edited meanwhile. */
  readonly onDidAnswer = this.answered.event;

  constructor(private readonly server: Server) {}

  async request(
    argument: RunArgument,
    token: vscode.CancellationToken,
    onProgress?: (message: string) => void,
  ): Promise<RunAnswer> {
    const workDoneToken = randomUUID();
    const listener = (await this.server.client()).onProgress(WorkDoneProgress.type, workDoneToken, (progress) => {
      if (progress.message) onProgress?.(progress.message);
    });
    const uri = vscode.Uri.parse(argument.uri).toString();
    const script = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
    const version = script?.version;
    try {
      const answer = await this.server.execute<RunAnswer>(RUN_COMMAND, argument, token, workDoneToken);
      if (script?.version === version) this.answered.fire({ uri, answer });
      return answer;
    } finally {
      listener.dispose();
    }
  }

  dispose(): void {
    this.answered.dispose();
  }
}
