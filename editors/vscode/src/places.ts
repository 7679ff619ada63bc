import * as vscode from 'vscode';

import type { Range } from './protocol';

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** Shows a place among the text editors, and not over the graph, which may be the active editor. */
export async function reveal(uri: string, range: Range, takesFocus: boolean): Promise<void> {
  const file = vscode.Uri.parse(uri);
  const editors = vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn);
  const editor = editors.find(({ document }) => document.uri.toString() === file.toString()) ?? editors[0];
  await vscode.window.showTextDocument(file, {
    viewColumn: editor?.viewColumn,
    selection: toRange(range),
    preserveFocus: !takesFocus,
    // A preview would take the place of the script, if that is one too.
    preview: false,
  });
}
