import * as vscode from 'vscode';

import type { Fingerprint } from '../protocol';
import { whatChanged } from '../results/words';
import type { Server } from '../server';
import type { Answers } from './answers';

const POLL_MS = 1000;
const SOON_MS = 150;
/** Polling takes at most this share of the time, however many files a script reads. */
const POLL_SHARE = 0.1;

/** The script, files and parameters as they were when a run started. */
export interface Basis {
  /** What has changed since, such as `the script`. */
  changed?: string;
}

interface Watch {
  basis: Basis;
  first: Promise<Fingerprint | undefined>;
  timer?: NodeJS.Timeout;
}

/** The server reads most files from disk, and must be told which of them the user sees differently. */
export function unsavedFiles(): string[] {
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
  return unsaved.map(({ uri }) => uri.fsPath);
}

/** Tells the panel, the graph and the live rows when a script's results are out of date. */
export class Changes implements vscode.Disposable {
  private readonly watches = new Map<string, Watch>();
  private readonly changed = new vscode.EventEmitter<{ uri: string; changed: string }>();
  private readonly subscriptions: vscode.Disposable[];
  /** It fires for every edit of a script, and for the first other change after a run of it. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly answers: Answers,
  ) {
    this.subscriptions = [
      this.changed,
      server.onDidStart(this.checkSoon),
      answers.onDidChange(this.checkSoon),
      vscode.workspace.onDidSaveTextDocument(this.checkSoon),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.outdate(uri.toString(), 'the script may have')),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (!contentChanges.length || document.uri.scheme === 'output') return;
        if (document.languageId === 'pig') this.outdate(document.uri.toString(), 'the script');
        this.checkSoon();
      }),
    ];
  }

  /** A run must wait for this, so that no change between the two goes unnoticed. */
  async basisOf(uri: string): Promise<Basis> {
    await this.check(uri);
    let watch = this.watches.get(uri);
    if (!watch) {
      watch = { basis: {}, first: this.fingerprint(uri) };
      this.watches.set(uri, watch);
      this.checkAfter(POLL_MS, uri, watch);
    }
    await watch.first;
    return watch.basis;
  }

  dispose(): void {
    for (const { timer } of this.watches.values()) clearTimeout(timer);
    this.watches.clear();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private readonly checkSoon = (): void => {
    for (const [uri, watch] of this.watches) this.checkAfter(SOON_MS, uri, watch);
  };

  private checkAfter(milliseconds: number, uri: string, watch: Watch): void {
    clearTimeout(watch.timer);
    watch.timer = setTimeout(() => void this.check(uri), milliseconds);
  }

  private async check(uri: string): Promise<void> {
    const watch = this.watches.get(uri);
    if (!watch) return;
    const started = performance.now();
    const [before, now] = [await watch.first, await this.fingerprint(uri)];
    if (this.watches.get(uri) !== watch) return;
    const changed = now && whatChanged(before, now);
    if (changed) this.outdate(uri, changed);
    else this.checkAfter(Math.max(POLL_MS, (performance.now() - started) / POLL_SHARE), uri, watch);
  }

  private outdate(uri: string, changed: string): void {
    const watch = this.watches.get(uri);
    if (watch) watch.basis.changed = changed;
    clearTimeout(watch?.timer);
    this.watches.delete(uri);
    this.changed.fire({ uri, changed });
  }

  /** There is none while the server is down, and the run itself reports that. */
  private fingerprint(uri: string): Promise<Fingerprint | undefined> {
    const argument = { uri, ...this.answers.of(uri), unsaved: unsavedFiles() };
    return this.server.execute<Fingerprint>('snout.fingerprint', argument).catch(() => undefined);
  }
}
