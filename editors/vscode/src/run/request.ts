import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { ExecuteCommandRequest, ResponseError, WorkDoneProgress } from 'vscode-languageclient/node';

import type { Refusal, RunAnswer, RunArgument } from '../protocol';
import { RUN_COMMAND, type Server } from '../server';

export async function requestRun(
  server: Server,
  argument: RunArgument,
  token: vscode.CancellationToken,
  onProgress?: (message: string) => void,
): Promise<RunAnswer> {
  const client = await server.client();
  const workDoneToken = randomUUID();
  const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (progress) => {
    if (progress.message) onProgress?.(progress.message);
  });
  try {
    const params = { command: RUN_COMMAND, arguments: [argument], workDoneToken };
    return (await client.sendRequest(ExecuteCommandRequest.type, params, token)) as RunAnswer;
  } finally {
    listener.dispose();
  }
}

export function refusalOf(error: unknown): Refusal | undefined {
  return error instanceof ResponseError ? (error.data as Refusal | undefined) : undefined;
}
