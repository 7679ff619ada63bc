import * as vscode from 'vscode';

import { pageFor } from '../page';
import type { Action, Outdated, RunAction, State } from './messages';

const ID = 'snout.results';

/** The panel that shows the last run. */
export class ResultsView implements vscode.WebviewViewProvider, vscode.Disposable {
  private view?: vscode.WebviewView;
  private state: State = { kind: 'idle' };
  private changed?: string;
  private readonly acted = new vscode.EventEmitter<RunAction>();
  private readonly registration = vscode.window.registerWebviewViewProvider(ID, this, {
    webviewOptions: { retainContextWhenHidden: true },
  });
  readonly onDidAct = this.acted.event;

  constructor(private readonly extension: vscode.Uri) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => (this.view = undefined));
    view.webview.onDidReceiveMessage((action: Action) => this.act(action));
    view.webview.html = pageFor(view.webview, this.extension, 'results');
  }

  show(state: State): void {
    this.state = state;
    void this.view?.webview.postMessage(state);
  }

  /** `changed` is what has changed since the run started, if anything has. */
  markOutdated(changed: string | undefined): void {
    this.changed = changed;
    void this.view?.webview.postMessage({ kind: 'outdated', changed } satisfies Outdated);
  }

  /** The cursor stays in the script. */
  reveal(): void {
    if (this.view) this.view.show(true);
    else void vscode.commands.executeCommand(`${ID}.focus`, { preserveFocus: true });
  }

  dispose(): void {
    vscode.Disposable.from(this.registration, this.acted).dispose();
  }

  private async act(action: Action): Promise<void> {
    if (action.kind === 'ready') {
      this.show(this.state);
      this.markOutdated(this.changed);
    } else if (action.kind === 'copy') {
      await vscode.env.clipboard.writeText(action.text);
      vscode.window.setStatusBarMessage(`Copied as CSV: ${action.what}`, 3000);
    } else {
      this.acted.fire(action);
    }
  }
}
