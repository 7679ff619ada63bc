import * as vscode from 'vscode';

/** Says whether this one run may start the script's code. In Restricted Mode only Workspace Trust can allow it. */
export async function askForTrust(detail: string): Promise<boolean> {
  if (vscode.workspace.isTrusted) {
    const question = "Run this script's own code?";
    return Boolean(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Run'));
  }
  const problem = "A script's own code runs only in a trusted workspace.";
  if (await vscode.window.showWarningMessage(problem, { modal: true, detail }, 'Manage Workspace Trust')) {
    await vscode.commands.executeCommand('workbench.trust.manage');
  }
  return false;
}
