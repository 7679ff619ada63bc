import { unwatchFile, watchFile } from 'node:fs';
import * as vscode from 'vscode';

import type { Result } from '../protocol';
import { dumped, rowsInline } from '../results/words';
import type { Server } from '../server';
import { onSettingChange, setting } from '../settings';
import type { Answers } from './answers';
import type { Runs } from './request';

const PAUSE_MS = 400;
const POLL_MS = 1000;
const SECONDS = 10;
const HOVER_CHARACTERS = 1000;

/** Shows each alias's first rows at the end of its statement, in the scripts that are on screen. */
export class Live implements vscode.Disposable {
  private readonly style = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), margin: '0 0 0 2em', fontStyle: 'italic' },
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedOpen,
  });
  private readonly status = vscode.window.createStatusBarItem('snout.live');
  private readonly subscriptions: vscode.Disposable[];
  private timer?: NodeJS.Timeout;
  private current?: vscode.CancellationTokenSource;
  private watched = new Set<string>();

  constructor(
    server: Server,
    private readonly runs: Runs,
    private readonly answers: Answers,
  ) {
    this.status.command = 'snout.toggleLive';
    this.subscriptions = [
      this.style,
      this.status,
      server.onDidStart(this.schedule),
      answers.onDidChange(this.schedule),
      onSettingChange(['live.enabled', 'live.rows'], this.schedule),
      vscode.window.onDidChangeVisibleTextEditors(this.schedule),
      vscode.workspace.onDidSaveTextDocument(this.schedule),
      vscode.workspace.onDidCreateFiles(this.schedule),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.languageId === 'pig' && this.schedule()),
    ];
  }

  dispose(): void {
    this.halt();
    this.watch(new Set());
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private readonly schedule = (): void => {
    this.halt();
    this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
  };

  private halt(): void {
    clearTimeout(this.timer);
    this.current?.cancel();
  }

  private async refresh(): Promise<void> {
    const { token } = (this.current = new vscode.CancellationTokenSource());
    const editors = vscode.window.visibleTextEditors.filter(({ document }) => document.languageId === 'pig');
    const isOn = setting('live.enabled');
    const [reads, warnings]: [string[], string[]] = [[], []];
    for (const editor of editors) {
      const answer = isOn ? await this.ask(editor.document.uri.toString(), token) : undefined;
      if (token.isCancellationRequested) return;
      editor.setDecorations(this.style, answer?.results.map((result) => decoration(editor.document, result)) ?? []);
      reads.push(...(answer?.reads ?? []));
      warnings.push(...(answer?.warnings ?? []));
    }
    this.watch(new Set(reads));
    this.status.text = `$(eye) Live rows${warnings.length ? ` $(warning) ${warnings.length}` : ''}`;
    this.status.tooltip = [...warnings, 'Click to turn live rows off.'].join('\n');
    if (isOn && editors.length) this.status.show();
    else this.status.hide();
  }

  private async ask(uri: string, token: vscode.CancellationToken) {
    const bounds = { limit: setting('live.rows'), seconds: SECONDS };
    try {
      return await this.runs.request({ uri, show: 'live', ...bounds, ...this.answers.of(uri) }, token);
    } catch (error) {
      return { results: [], reads: [...this.watched], warnings: [(error as Error).message] };
    }
  }

  /** Polling also works outside the workspace, and for a file that is replaced rather than changed. */
  private watch(paths: Set<string>): void {
    for (const path of this.watched) if (!paths.has(path)) unwatchFile(path, this.schedule);
    const added = [...paths].filter((path) => !this.watched.has(path));
    for (const path of added) watchFile(path, { interval: POLL_MS }, this.schedule);
    // A file may have changed after the run read it and before it was watched.
    if (added.length) this.schedule();
    this.watched = paths;
  }
}

function decoration(document: vscode.TextDocument, result: Result): vscode.DecorationOptions {
  const { end } = document.lineAt(Math.min(result.range.end.line, document.lineCount - 1)).range;
  // The rows often run off the screen, so a hover has them too.
  const hoverMessage = dumped(result).map((row) =>
    new vscode.MarkdownString().appendText(row.slice(0, HOVER_CHARACTERS)),
  );
  return {
    range: new vscode.Range(end, end),
    hoverMessage,
    renderOptions: { after: { contentText: rowsInline(result) } },
  };
}
