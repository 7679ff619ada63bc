// Real VS Code, as code-server on the loopback address, with snout.vsix installed and a browser to drive it.

import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

import { type Browser, chromium } from 'playwright-core';

import { PATIENCE_MS, Window } from './window';

const BROWSER_FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];
const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.inlayHints.enabled': 'off',
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find((file) => existsSync(file));
}

const codeServer = onPath('code-server');
const executablePath = onPath('chromium', 'chromium-browser', 'google-chrome');

/** Why the tests in VS Code cannot run, if they cannot. In CI they fail instead. */
export const skip =
  process.env.CI !== 'true' &&
  !(codeServer && executablePath && existsSync('snout.vsix')) &&
  'cannot run: it needs code-server and chromium on the PATH, and snout.vsix';

async function write(folder: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await writeFile(path.join(folder, name), text);
  }
}

export class Workbench {
  private home = '';
  private server?: ChildProcess;
  private browser?: Browser;
  private address = '';

  async start(settings: object = {}): Promise<void> {
    if (!codeServer || !executablePath) throw new Error('code-server and chromium must be on the PATH');
    this.home = await mkdtemp(path.join(tmpdir(), 'snout-vscode-'));
    await write(this.home, { 'code-server/User/settings.json': JSON.stringify({ ...SETTINGS, ...settings }) });
    // It needs the Node.js that is installed beside it.
    const PATH = [path.dirname(codeServer), process.env.PATH].join(path.delimiter);
    // An empty gallery keeps it from asking a marketplace about the extension.
    const env = {
      ...process.env,
      PATH,
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
      EXTENSIONS_GALLERY: '{}',
    };
    const extensions = `--extensions-dir=${path.join(this.home, 'extensions')}`;
    await promisify(execFile)(codeServer, [extensions, '--install-extension', path.resolve('snout.vsix')], { env });

    const flags = [
      '--bind-addr=127.0.0.1:0',
      '--auth=none',
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
    ];
    const server = spawn(codeServer, [extensions, ...flags], {
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.server = server;
    this.address = await new Promise((resolve, reject) => {
      server.once('exit', () => reject(new Error('code-server ended before it listened')));
      createInterface(server.stdout).on('line', (line) => /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.forEach(resolve));
    });
    this.browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS, timeout: PATIENCE_MS });
  }

  /** Opens a new folder in Restricted Mode, with its job.pig if it has one. */
  async open(files: Record<string, string>, viewport = { width: 1200, height: 800 }): Promise<Window> {
    if (!this.browser) throw new Error('VS Code has not been started');
    const folder = path.join(await mkdtemp(path.join(this.home, 'project-')), 'shop');
    await write(folder, files);
    const permissions = ['clipboard-read', 'clipboard-write'];
    const page = await this.browser.newPage({
      viewport,
      permissions,
      reducedMotion: 'reduce',
    });
    page.setDefaultTimeout(PATIENCE_MS);
    const script = `vscode-remote://${new URL(this.address).host}${folder}/job.pig`;
    const payload = JSON.stringify('job.pig' in files ? [['openFile', script]] : []);
    await page.goto(`${this.address}/?${new URLSearchParams({ folder, payload }).toString()}`);
    return new Window(page, folder);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      // Its extension hosts are in its process group.
      process.kill(-this.server.pid, 'SIGKILL');
      await once(this.server, 'exit');
    }
    if (this.home) await rm(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
