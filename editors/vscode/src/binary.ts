import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import * as vscode from 'vscode';

import { setting } from './settings';

const NAME = process.platform === 'win32' ? 'snout.exe' : 'snout';

/** The program that the settings name, else the bundled one, else a name to look for on the PATH. */
export function findBinary(context: vscode.ExtensionContext): string {
  // VS Code withholds the workspace's value of this setting in Restricted Mode.
  const named = setting('server.path').replace(/^~(?=[/\\])/, homedir);
  if (!named) {
    const bundled = context.asAbsolutePath(path.join('server', NAME));
    return existsSync(bundled) ? bundled : NAME;
  }
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder && path.basename(named) !== named ? path.resolve(folder.uri.fsPath, named) : named;
}
