import * as vscode from 'vscode';

import type { Server } from './server';

const SCHEME = 'snout-pyspark';

/** Shows the active script as PySpark, in a read-only editor beside it. */
export class Translations implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registrations = [
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.commands.registerCommand('snout.showAsPySpark', () => this.show()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.follow(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.path)),
  ];

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path) ?? '';
  }

  dispose(): void {
    vscode.Disposable.from(...this.registrations).dispose();
  }

  private async show(): Promise<void> {
    const script = vscode.window.activeTextEditor?.document;
    if (script?.languageId !== 'pig') {
      void vscode.window.showErrorMessage('Open a Pig script to show it as PySpark.');
      return;
    }
    await this.translate(script);
    await vscode.window.showTextDocument(shownAt(script), {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
    });
  }

  /** An open translation stays current as its script is edited. */
  private follow(script: vscode.TextDocument): void {
    if (script.languageId === 'pig' && this.texts.has(shownAt(script).path)) {
      this.translate(script).catch(() => undefined);
    }
  }

  private async translate(script: vscode.TextDocument): Promise<void> {
    const { text } = await this.server.execute<{ text: string }>('snout.translate', { uri: script.uri.toString() });
    this.texts.set(shownAt(script).path, text);
    this.changed.fire(shownAt(script));
  }
}

function shownAt(script: vscode.TextDocument): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `${script.uri.path}.py` });
}
