import { stat } from 'node:fs/promises';
import * as path from 'node:path';
import * as vscode from 'vscode';

import type { Given } from '../results/messages';
import { refusalOf } from '../server';
import { askForTrust } from '../trust';

export type Supplied = Given & { trust: boolean };

/** The parameters and inputs that the user has supplied for each script. They outlast the window. */
export class Answers implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly memory: vscode.Memento) {}

  of(uri: string): Given {
    return this.memory.get(key(uri), { params: {}, inputs: {} });
  }

  async forget(uri: string): Promise<void> {
    await this.remember(uri, undefined);
  }

  /** Asks again for one answer, and says whether the user gave one. The others stay as they are. */
  change(uri: string, kind: keyof Given, name: string): Promise<boolean> {
    return kind === 'params' ? this.askForParameter(uri, name) : this.askForInput(uri, name);
  }

  /** Asks the user for whatever the server lacks, and tries again. */
  async supply<T>(uri: string, attempt: (given: Supplied) => Promise<T>, token?: vscode.CancellationToken): Promise<T> {
    for (let trust = false; ;) {
      try {
        return await attempt({ ...this.of(uri), trust });
      } catch (error) {
        const refusal = token?.isCancellationRequested ? undefined : refusalOf(error);
        if (refusal?.reason === 'needsParameter' && (await this.askForParameter(uri, refusal.name))) continue;
        if (refusal?.reason === 'needsInput' && (await this.askForInput(uri, refusal.name))) continue;
        if (refusal?.reason === 'needsTrust' && !trust && (trust = await askForTrust((error as Error).message)))
          continue;
        throw error;
      }
    }
  }

  dispose(): void {
    this.changed.dispose();
  }

  /** Says whether the user answered. */
  private async askForParameter(uri: string, name: string): Promise<boolean> {
    const value = await vscode.window.showInputBox({
      title: `Value of $${name}`,
      value: this.of(uri).params[name],
      prompt: 'It is remembered for this script. To share it, set it under [params] in snout.toml.',
      ignoreFocusOut: true,
    });
    if (value === undefined) return false;
    const given = this.of(uri);
    await this.remember(uri, { ...given, params: { ...given.params, [name]: value } });
    return true;
  }

  private async askForInput(uri: string, written: string): Promise<boolean> {
    const script = vscode.Uri.parse(uri);
    const folder =
      script.scheme === 'file' ? vscode.Uri.joinPath(script, '..') : vscode.workspace.workspaceFolders?.[0]?.uri;
    const local = await pickPath(`Local data to load in place of ${written}`, folder);
    if (local === undefined) return false;
    const given = this.of(uri);
    await this.remember(uri, { ...given, inputs: { ...given.inputs, [written]: local } });
    return true;
  }

  private async remember(uri: string, given: Given | undefined): Promise<void> {
    await this.memory.update(key(uri), given);
    this.changed.fire();
  }
}

function key(uri: string): string {
  return `answers:${uri}`;
}

/** An input may be a file or a folder, and no native dialog on Linux or Windows offers both. */
async function pickPath(title: string, defaultUri: vscode.Uri | undefined): Promise<string | undefined> {
  const [file, folder, typed] = ['Choose a file…', 'Choose a folder…', 'Type a path…'];
  const way = await vscode.window.showQuickPick([file, folder, typed], { title, ignoreFocusOut: true });
  if (way === undefined) return undefined;
  if (way !== typed) {
    const options = { title, defaultUri, canSelectFiles: way === file, canSelectFolders: way === folder };
    return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
  }
  const resolve = (text: string) => path.resolve(defaultUri?.fsPath ?? '', text);
  const validateInput = (text: string) =>
    stat(resolve(text)).then(
      () => undefined,
      () => `There is nothing at ${resolve(text)}.`,
    );
  const prompt = "A relative path starts at the script's folder.";
  const text = await vscode.window.showInputBox({ title, prompt, validateInput, ignoreFocusOut: true });
  return text ? resolve(text) : undefined;
}
