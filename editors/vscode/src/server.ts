import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import { CodeLensRequest, LanguageClient, type LanguageClientOptions } from 'vscode-languageclient/node';

import { findBinary } from './binary';
import type { RunArgument } from './protocol';
import { onSettingChange, setting } from './settings';

export const RUN_COMMAND = 'snout.run';

/** VS Code trusts a window with no folder without asking, so a downloaded script would run its commands on opening. */
function isTrusted(): boolean {
  return vscode.workspace.isTrusted && Boolean(vscode.workspace.workspaceFolders?.length);
}

/** The language server's process, which is started again whenever its options change. */
export class Server implements vscode.Disposable {
  private current: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private readonly output = vscode.window.createOutputChannel('snout');
  private readonly started = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable[];
  readonly onDidStart = this.started.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly runLens: (argument: RunArgument) => Promise<void>,
  ) {
    const restart = () => this.restart();
    this.subscriptions = [
      this.output,
      this.started,
      vscode.commands.registerCommand('snout.restartServer', restart),
      vscode.workspace.onDidGrantWorkspaceTrust(restart),
      onSettingChange(['server.path', 'strict', 'params'], restart),
      onSettingChange(['lens.enabled'], () => this.refreshLenses()),
    ];
  }

  /** Waits for a start that is under way. */
  async client(): Promise<LanguageClient> {
    const client = await this.current;
    if (!client) throw new Error('The snout server is not running. Check the setting snout.server.path.');
    return client;
  }

  async restart(): Promise<void> {
    this.current = this.stop().then(() => this.start());
    if (await this.current) this.started.fire();
  }

  async stop(): Promise<void> {
    // A server that has crashed cannot be stopped, and need not be.
    await (await this.current)?.dispose().catch(() => undefined);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async start(): Promise<LanguageClient | undefined> {
    const command = findBinary(this.context);
    // Windows looks for a program in the working folder first, so that must not be the workspace.
    const options = { cwd: this.context.extensionPath };
    try {
      await promisify(execFile)(command, ['--version'], options);
      const client = new LanguageClient('snout', 'snout', { command, args: ['lsp'], options }, this.clientOptions());
      await client.start();
      return client;
    } catch (error) {
      void this.offerSettings(`Cannot start ${command}: ${(error as Error).message}`);
      return undefined;
    }
  }

  private clientOptions(): LanguageClientOptions {
    return {
      documentSelector: ['file', 'untitled'].map((scheme) => ({ scheme, language: 'pig' })),
      initializationOptions: { trust: isTrusted(), strict: setting('strict'), params: setting('params') },
      outputChannel: this.output,
      middleware: {
        provideCodeLenses: (document, token, next) => (setting('lens.enabled') ? next(document, token) : []),
        executeCommand: (command, args, next): unknown =>
          command === RUN_COMMAND ? this.runLens(args[0] as RunArgument) : next(command, args),
      },
    };
  }

  private async refreshLenses(): Promise<void> {
    const lenses = (await this.current)?.getFeature(CodeLensRequest.method);
    for (const document of vscode.workspace.textDocuments)
      lenses?.getProvider(document)?.onDidChangeCodeLensEmitter.fire();
  }

  private async offerSettings(problem: string): Promise<void> {
    const advice = 'Put snout on the PATH, or name it in the setting snout.server.path.';
    if (await vscode.window.showErrorMessage(`${problem}. ${advice}`, 'Open Settings')) {
      await vscode.commands.executeCommand('workbench.action.openSettings', 'snout.server.path');
    }
  }
}
