import * as vscode from 'vscode';

import type { Range } from '../protocol';
import { EditLog } from './edits';

/** A script's text at the start of a run. The run's ranges count in this text, whatever is edited later. */
export class Snapshot implements vscode.Disposable {
  private readonly log: EditLog;
  private readonly subscription: vscode.Disposable;

  constructor(script: vscode.TextDocument) {
    this.log = new EditLog(script.getText());
    this.subscription = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.toString() === script.uri.toString()) this.log.add(contentChanges);
    });
  }

  /** Where a range is now, unless its lines have been deleted. */
  follow(range: Range, script: vscode.TextDocument): Range | undefined {
    const offsets = this.log.follow(range, script.getText());
    return offsets && { start: script.positionAt(offsets[0]), end: script.positionAt(offsets[1]) };
  }

  dispose(): void {
    this.subscription.dispose();
  }
}
