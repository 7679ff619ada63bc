import { execFile } from 'node:child_process';
import * as path from 'node:path';
import * as vscode from 'vscode';

import { findBinary } from './binary';
import { setting } from './settings';

const SCHEME = 'snout-diff';
const MOST_REPORT_BYTES = 64 << 20;

/** Shows what `snout diff --since HEAD` says of the active editor's text, saved or not. */
export class Comparisons implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly reports = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registrations = [
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.commands.registerCommand('snout.compareWithLastCommit', () => this.compare()),
  ];

  constructor(private readonly context: vscode.ExtensionContext) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.reports.get(uri.path) ?? '';
  }

  dispose(): void {
    vscode.Disposable.from(...this.registrations).dispose();
  }

  private async compare(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (document?.uri.scheme !== 'file') {
      void vscode.window.showErrorMessage('Open a Pig script that is in a Git repository.');
      return;
    }
    // A repository's own Git configuration can name programs for Git to run.
    if (!vscode.workspace.isTrusted) {
      void vscode.window.showErrorMessage('Comparing with the last commit runs Git, which needs a trusted workspace.');
      return;
    }
    const title = 'Comparing with the last commit';
    const report = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (_, token) => this.report(document, token),
    );
    if (report === undefined) return;
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `${document.uri.path} since HEAD.txt` });
    this.reports.set(uri.path, report);
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  /** It is undefined if the user has cancelled. */
  private report(document: vscode.TextDocument, token: vscode.CancellationToken): Promise<string | undefined> {
    const flags = ['diff', '--since', 'HEAD', '--stdin-filename', document.uri.fsPath];
    for (const [name, value] of Object.entries(setting('params'))) {
      flags.push(`--param=${name}=${value}`);
    }
    const options = { cwd: path.dirname(document.uri.fsPath), maxBuffer: MOST_REPORT_BYTES };
    return new Promise((resolve) => {
      // A difference has a status other than 0, so the error matters only if nothing was printed.
      const child = execFile(findBinary(this.context), flags, options, (error, stdout, stderr) => {
        resolve(token.isCancellationRequested ? undefined : stdout + stderr || error?.message);
      });
      token.onCancellationRequested(() => child.kill());
      child.stdin?.on('error', () => undefined).end(document.getText());
    });
  }
}
