import * as vscode from 'vscode';

import { toggleSetting } from '../settings';
import type { Answers } from './answers';
import type { Runner } from './runner';

export function registerRunCommands(runner: Runner, answers: Answers): vscode.Disposable[] {
  return [
    onScript('snout.runSelection', (uri, { start, end }) => runner.run({ uri, range: { start, end } })),
    onScript('snout.illustrate', (uri, { start, end }) =>
      runner.run({ uri, range: { start, end }, examples: 'always' }),
    ),
    onScript('snout.runScript', (uri) => runner.run({ uri, show: 'outputs' })),
    onScript('snout.forgetAnswers', (uri) => answers.forget(uri)),
    vscode.commands.registerCommand('snout.toggleLive', () => toggleSetting('live.enabled')),
  ];
}

function onScript(name: string, act: (uri: string, selection: vscode.Selection) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, async () => {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.languageId === 'pig') await act(editor.document.uri.toString(), editor.selection);
  });
}
