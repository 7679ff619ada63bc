import * as vscode from 'vscode';

import { pageFor } from '../page';
import { reveal } from '../places';
import type { Action, State } from './messages';

const ID = 'snout.results';

/** The panel that shows the last run. */
export class ResultsView implements vscode.WebviewViewProvider, vscode.Disposable {
  private view?: vscode.WebviewView;
  private state: State = { kind: 'idle' };
  private readonly cancelled = new vscode.EventEmitter<void>();
  private readonly forgotten = new vscode.EventEmitter<string>();
  private readonly dataOffered = new vscode.EventEmitter<void>();
  private readonly registration = vscode.window.registerWebviewViewProvider(ID, this, {
    webviewOptions: { retainContextWhenHidden: true },
  });
  readonly onDidCancel = this.cancelled.event;
  /** The user wants to be asked again for a script's parameters and inputs. */
  readonly onDidForget = this.forgotten.event;
  /** The user has local data to put in place of made-up rows. */
  readonly onDidOfferData = this.dataOffered.event;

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

  /** The cursor stays in the script. */
  reveal(): void {
    if (this.view) this.view.show(true);
    else void vscode.commands.executeCommand(`${ID}.focus`, { preserveFocus: true });
  }

  dispose(): void {
    vscode.Disposable.from(this.registration, this.cancelled, this.forgotten, this.dataOffered).dispose();
  }

  private async act(action: Action): Promise<void> {
    const uri = 'uri' in this.state ? this.state.uri : undefined;
    switch (action.kind) {
      case 'ready':
        return this.show(this.state);
      case 'cancel':
        return this.cancelled.fire();
      case 'forget':
        return uri === undefined ? undefined : this.forgotten.fire(uri);
      case 'useData':
        return this.dataOffered.fire();
      case 'copy':
        await vscode.env.clipboard.writeText(action.text);
        return void vscode.window.setStatusBarMessage('Copied the rows as CSV', 3000);
      case 'reveal': {
        const start = { line: action.line, character: 0 };
        if (uri !== undefined) await reveal(uri, { start, end: start }, true);
      }
    }
  }
}
