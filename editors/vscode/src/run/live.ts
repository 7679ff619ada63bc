import * as vscode from 'vscode';

import type { Result, RunAnswer } from '../protocol';
import type { Server } from '../server';
import { onSettingChange, setting } from '../settings';
import type { Answers } from './answers';
import type { Changes } from './changes';
import { LiveRows } from './liveRows';
import type { Runs } from './request';

const PAUSE_MS = 400;
const SECONDS = 10;
const PRINTED_CHARACTERS = 1000;

interface LiveScript {
  rows: LiveRows;
  /** It is absent while the rows are being computed. */
  answer?: RunAnswer;
  timer?: NodeJS.Timeout;
  run?: vscode.CancellationTokenSource;
}

/** Shows each alias's first rows at the end of its statement, in the scripts that are on screen. */
export class Live implements vscode.Disposable {
  private readonly currentStyle = style('editorCodeLens.foreground');
  private readonly dimmedStyle = style('disabledForeground');
  private readonly status = vscode.window.createStatusBarItem('snout.live');
  private readonly scripts = new Map<string, LiveScript>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    server: Server,
    private readonly runs: Runs,
    private readonly answers: Answers,
    private readonly changes: Changes,
  ) {
    this.status.command = 'snout.toggleLive';
    const restartAll = () => {
      this.scripts.forEach((live) => this.restart(live));
      this.followEditors();
    };
    this.subscriptions = [
      this.currentStyle,
      this.dimmedStyle,
      this.status,
      server.onDidStart(restartAll),
      onSettingChange(['live.enabled', 'live.rows'], restartAll),
      vscode.window.onDidChangeVisibleTextEditors(() => this.followEditors()),
      changes.onDidChange(({ uri }) => {
        const live = this.scripts.get(uri);
        if (live) this.restart(live);
      }),
      // A script's own code runs only once it is saved.
      vscode.workspace.onDidSaveTextDocument(() => {
        for (const live of this.scripts.values()) if (!live.answer || live.answer.skipped) this.restart(live);
      }),
    ];
  }

  dispose(): void {
    this.scripts.forEach(end);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private followEditors(): void {
    const documents = setting('live.enabled') ? vscode.window.visibleTextEditors.map(({ document }) => document) : [];
    const wanted = documents.filter(({ languageId }) => languageId === 'pig');
    for (const [uri, live] of this.scripts) {
      if (wanted.includes(live.rows.script)) continue;
      end(live);
      this.scripts.delete(uri);
    }
    for (const script of wanted) {
      if (this.scripts.has(script.uri.toString())) continue;
      const live = { rows: new LiveRows(script) };
      this.scripts.set(script.uri.toString(), live);
      this.restart(live);
    }
    this.draw();
  }

  private restart(live: LiveScript): void {
    halt(live);
    live.answer = undefined;
    live.rows.dim();
    live.timer = setTimeout(() => void this.refresh(live), PAUSE_MS);
    this.draw();
  }

  private async refresh(live: LiveScript): Promise<void> {
    const { token } = (live.run = new vscode.CancellationTokenSource());
    const uri = live.rows.script.uri.toString();
    const basis = await this.changes.basisOf(uri);
    if (token.isCancellationRequested) return;
    const onResults = (results: Result[]) => {
      live.rows.add(results);
      this.draw();
    };
    const bounds = { limit: setting('live.rows'), seconds: SECONDS };
    const answer = await this.runs
      .request({ uri, show: 'live', ...bounds, ...this.answers.of(uri) }, basis, token, { onResults })
      .catch((error: Error): RunAnswer => ({ results: [], warnings: [error.message] }));
    if (token.isCancellationRequested) return;
    live.answer = answer;
    live.rows.finish(answer);
    this.draw();
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const rows = this.scripts.get(editor.document.uri.toString())?.rows;
      editor.setDecorations(this.currentStyle, rows?.decorations(false) ?? []);
      editor.setDecorations(this.dimmedStyle, rows?.decorations(true) ?? []);
    }
    const answers = [...this.scripts.values()].map(({ answer }) => answer);
    const warnings = answers.flatMap((answer) => answer?.warnings ?? []);
    const printed = answers.flatMap((answer) => answer?.printed?.slice(0, PRINTED_CHARACTERS) ?? []);
    const state = answers.includes(undefined) ? '$(sync~spin) Live rows: running' : '$(eye) Live rows';
    this.status.text = `${state}${warnings.length ? ` $(warning) ${warnings.length}` : ''}`;
    const lines = [...warnings, ...printed.map((text) => `Printed:\n${text}`), 'Click to turn live rows off.'];
    this.status.tooltip = lines.join('\n');
    if (answers.length) this.status.show();
    else this.status.hide();
  }
}

function style(colour: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor(colour), margin: '0 0 0 2em', fontStyle: 'italic' },
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedOpen,
  });
}

function halt(live: LiveScript): void {
  clearTimeout(live.timer);
  live.run?.cancel();
}

function end(live: LiveScript): void {
  halt(live);
  live.rows.dispose();
}
