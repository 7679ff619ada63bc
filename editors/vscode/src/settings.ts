import * as vscode from 'vscode';

interface Settings {
  'server.path': string;
  'server.log': 'off' | 'info' | 'debug';
  strict: boolean;
  params: Record<string, string | number | boolean>;
  'lens.enabled': boolean;
  'run.rows': number;
  'run.seconds': number;
  'live.enabled': boolean;
  'live.rows': number;
}

/** Every setting has a default in package.json. */
export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  return vscode.workspace.getConfiguration('snout').get(name) as Settings[Name];
}

export function onSettingChange(names: (keyof Settings)[], listener: () => unknown): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (names.some((name) => change.affectsConfiguration(`snout.${name}`))) listener();
  });
}

/** Changes the workspace's value if it has one, since that would hide the user's. */
export async function toggleSetting(name: 'live.enabled'): Promise<void> {
  const settings = vscode.workspace.getConfiguration('snout');
  await settings.update(name, !setting(name), settings.inspect(name)?.workspaceValue === undefined);
}
