import * as vscode from 'vscode';

import type { Range, Result, RunAnswer } from '../protocol';
import { dumped, rowsInline } from '../results/words';
import { Snapshot } from './snapshot';

const HOVER_CHARACTERS = 1000;

interface Label {
  alias: string;
  range: Range;
  text: string;
  hover: string[];
  /** Why the rows may not be the current ones, if they may not. */
  doubt?: string;
}

/** The live rows of one script. */
export class LiveRows implements vscode.Disposable {
  private labels: Label[] = [];
  private snapshot: Snapshot;

  constructor(readonly script: vscode.TextDocument) {
    this.snapshot = new Snapshot(script);
  }

  /** The rows stay beside their statements, dimmed, until new ones take their place. */
  dim(): void {
    const moved: Label[] = [];
    for (const label of this.labels) {
      const range = this.snapshot.follow(label.range, this.script);
      if (range) moved.push({ ...label, range, doubt: 'out of date' });
    }
    this.labels = moved;
    this.snapshot.dispose();
    this.snapshot = new Snapshot(this.script);
  }

  add(results: Result[]): void {
    for (const label of results.map(labelOf)) {
      const isReplaced = ({ alias, range }: Label) => range.end.line === label.range.end.line && alias === label.alias;
      this.labels = [...this.labels.filter((other) => !isReplaced(other)), label];
    }
  }

  finish({ results, skipped = [], unsaved }: RunAnswer): void {
    const doubt = unsaved && `without the unsaved changes to ${unsaved.join(' and ')}`;
    this.labels = results.map((result) => ({ ...labelOf(result), doubt }));
    for (const { alias, range, message } of skipped)
      this.labels.push({ alias, range, text: `No rows: ${message.replace(/\s/g, ' ')}`, hover: [message] });
  }

  decorations(dimmed: boolean): vscode.DecorationOptions[] {
    const labels = this.labels.filter(({ doubt }) => Boolean(doubt) === dimmed);
    return labels.map((label) => decoration(this.script, label));
  }

  dispose(): void {
    this.snapshot.dispose();
  }
}

function labelOf(result: Result): Label {
  return { alias: result.alias, range: result.range, text: rowsInline(result), hover: dumped(result) };
}

function decoration(script: vscode.TextDocument, { range, text, hover, doubt }: Label): vscode.DecorationOptions {
  const { end } = script.lineAt(Math.min(range.end.line, script.lineCount - 1)).range;
  const mark = doubt ? [`(${doubt})`] : [];
  // The rows often run off the screen, so a hover has them too.
  const hoverMessage = [...mark, ...hover].map((row) =>
    new vscode.MarkdownString().appendText(row.slice(0, HOVER_CHARACTERS)),
  );
  return {
    range: new vscode.Range(end, end),
    hoverMessage,
    renderOptions: { after: { contentText: [...mark, text].join(' ') } },
  };
}
