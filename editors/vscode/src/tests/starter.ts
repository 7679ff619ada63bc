import * as vscode from 'vscode';

import type { Answers } from '../run/answers';
import type { Server } from '../server';
import { CREATE_COMMAND } from './protocol';

/** A test that is written from a preview needs the parameters, inputs and trust that the preview does. */
export function offerStarterTests(server: Server, answers: Answers): void {
  server.intercept(CREATE_COMMAND, async (argument: { uri: string }) => {
    try {
      await answers.supply(argument.uri, (given) => server.execute(CREATE_COMMAND, { ...argument, ...given }));
    } catch (error) {
      void vscode.window.showErrorMessage(`No test was written: ${(error as Error).message}`);
    }
  });
}
