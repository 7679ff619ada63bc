import * as path from 'node:path';
import * as vscode from 'vscode';

import { pageFor } from '../page';
import { reveal } from '../places';
import type { Changes } from '../run/changes';
import type { Runs } from '../run/request';
import type { Server } from '../server';
import { RowCounts } from './counts';
import type { Action, Chosen, Counts, Graph, State } from './protocol';

const PAUSE_MS = 250;

/** The panel beside the script. It follows edits, and moves on to whichever script the user turns to. */
export class GraphView implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private script?: vscode.TextDocument;
  private graph?: Graph;
  private column?: Chosen;
  private timer?: NodeJS.Timeout;
  private current?: vscode.CancellationTokenSource;
  private readonly counts = new Map<string, RowCounts>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
    runs: Runs,
    changes: Changes,
  ) {
    this.subscriptions = [
      vscode.commands.registerCommand('snout.showGraph', () => this.open()),
      server.onDidStart(this.schedule),
      vscode.workspace.onDidSaveTextDocument(this.schedule),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.counts.delete(uri.toString())),
      // Any script may be a part of another.
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.languageId === 'pig' && this.schedule()),
      changes.onDidChange(({ uri, changed }) => {
        this.counts.get(uri)?.outdate(changed);
        this.postCounts();
        this.schedule();
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        // A click on a macro's node opens the macro's file, and the graph must stay.
        if (this.panel && editor?.document.languageId === 'pig' && !this.isDrawn(editor.document.uri))
          this.turnTo(editor.document);
      }),
      runs.onDidEnd(({ uri, answer }) => {
        const counts = this.counts.get(uri) ?? new RowCounts();
        this.counts.set(uri, counts);
        counts.add(answer);
        this.postCounts();
      }),
    ];
  }

  dispose(): void {
    this.panel?.dispose();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private open(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (document?.languageId !== 'pig') return;
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.create();
    this.turnTo(document);
  }

  private create(): vscode.WebviewPanel {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel('snout.graph', 'Graph', place, { retainContextWhenHidden: true });
    panel.webview.onDidReceiveMessage((action: Action) => this.act(action));
    panel.webview.html = pageFor(panel.webview, this.extension, 'graph');
    panel.onDidChangeViewState(this.schedule);
    panel.onDidDispose(() => {
      this.halt();
      this.panel = this.script = this.graph = this.column = undefined;
    });
    return panel;
  }

  private turnTo(script: vscode.TextDocument): void {
    if (script !== this.script) this.graph = this.column = undefined;
    this.script = script;
    if (this.panel) this.panel.title = `Graph of ${path.basename(script.fileName)}`;
    void this.refresh();
  }

  private isDrawn(uri: vscode.Uri): boolean {
    if (uri.toString() === this.script?.uri.toString()) return false;
    const files = new Set(this.graph?.nodes.flatMap(({ at }) => at.uri ?? []));
    return [...files].some((file) => vscode.Uri.parse(file).toString() === uri.toString());
  }

  private readonly schedule = (): void => {
    clearTimeout(this.timer);
    if (this.panel?.visible) this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
  };

  private halt(): void {
    clearTimeout(this.timer);
    this.current?.cancel();
  }

  private async refresh(): Promise<void> {
    this.halt();
    // The last graph of a script that has been closed stays.
    if (!this.script || this.script.isClosed) return;
    const { token } = (this.current = new vscode.CancellationTokenSource());
    const [uri, column] = [this.script.uri.toString(), this.column];
    try {
      const graph = await this.server.execute<Graph>('snout.graph', { uri, column }, token);
      if (token.isCancellationRequested) return;
      this.graph = graph;
      this.post({ kind: 'graph', uri, graph, column, counts: this.countsOf(graph) });
    } catch (error) {
      if (!token.isCancellationRequested) this.post({ kind: 'failed', message: (error as Error).message });
    }
  }

  private countsOf(graph: Graph): Counts {
    return (this.counts.get(this.script?.uri.toString() ?? '') ?? new RowCounts()).of(graph.nodes);
  }

  private postCounts(): void {
    if (this.graph) this.post({ kind: 'counts', counts: this.countsOf(this.graph) });
  }

  private post(state: State): void {
    void this.panel?.webview.postMessage(state);
  }

  private async act(action: Action): Promise<void> {
    if (action.kind === 'reveal')
      return action.at.uri === null ? undefined : reveal(action.at.uri, action.at.range, action.focus);
    if (action.kind === 'choose') this.column = action.column;
    await this.refresh();
  }
}
