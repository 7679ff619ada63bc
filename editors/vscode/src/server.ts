import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import {
  CodeLensRequest,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  ResponseError,
} from 'vscode-languageclient/node';

import { findBinary } from './binary';
import type { Refusal } from './protocol';
import { onSettingChange, setting } from './settings';

/** Fixtures are known by name, since their language is `toml` only where another extension provides it. */
export const FIXTURES = '**/*.pigtest.toml';

export function refusalOf(error: unknown): Refusal | undefined {
  return error instanceof ResponseError ? (error.data as Refusal | undefined) : undefined;
}

/** VS Code trusts a window with no folder without asking, so a downloaded script would run its commands on opening. */
function isTrusted(): boolean {
  return vscode.workspace.isTrusted && Boolean(vscode.workspace.workspaceFolders?.length);
}

/** The server logs to standard error, which the client library copies to the output channel. */
function environment(): NodeJS.ProcessEnv {
  const level = setting('server.log');
  return level === 'off' ? process.env : { ...process.env, SNOUT_LOG: level };
}

/** The language server's process, which is started again whenever its options change. */
export class Server implements vscode.Disposable {
  private current: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private readonly output = vscode.window.createOutputChannel('snout');
  private readonly started = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable[];
  private readonly intercepted = new Map<string, (argument: never) => Promise<void>>();
  readonly onDidStart = this.started.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    const restart = () => this.restart();
    this.subscriptions = [
      this.output,
      this.started,
      vscode.commands.registerCommand('snout.restartServer', restart),
      vscode.workspace.onDidGrantWorkspaceTrust(restart),
      onSettingChange(['server.path', 'server.log', 'strict', 'params'], restart),
      onSettingChange(['lens.enabled'], () => this.refreshLenses()),
    ];
  }

  /** Waits for a start that is under way. */
  async client(): Promise<LanguageClient> {
    const client = await this.current;
    if (!client) throw new Error('The snout server is not running. Check the setting snout.server.path.');
    return client;
  }

  async execute<Answer>(
    command: string,
    argument: object,
    token?: vscode.CancellationToken,
    workDoneToken?: string,
  ): Promise<Answer> {
    const [asked, params] = [this.current, { command, arguments: [argument], workDoneToken }];
    // The library would take an absent token for a second parameter.
    const given = token ?? new vscode.CancellationTokenSource().token;
    try {
      return (await (await this.client()).sendRequest(ExecuteCommandRequest.type, params, given)) as Answer;
    } catch (error) {
      // Running a test may grant Workspace Trust, which restarts the server under the request.
      if (asked === this.current || given.isCancellationRequested) throw error;
      return this.execute(command, argument, token, workDoneToken);
    }
  }

  /** Takes over the lenses and code actions that would send this command straight to the server. */
  intercept<Argument>(command: string, act: (argument: Argument) => Promise<void>): void {
    this.intercepted.set(command, act);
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
    const options = { cwd: this.context.extensionPath, env: environment() };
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
      documentSelector: [
        ...['file', 'untitled'].map((scheme) => ({ scheme, language: 'pig' })),
        { scheme: 'file', pattern: FIXTURES },
      ],
      initializationOptions: { trust: isTrusted(), strict: setting('strict'), params: setting('params') },
      outputChannel: this.output,
      middleware: {
        provideCodeLenses: (document, token, next) => (setting('lens.enabled') ? next(document, token) : []),
        executeCommand: (command, args, next): unknown =>
          this.intercepted.get(command)?.(args[0] as never) ?? next(command, args),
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
