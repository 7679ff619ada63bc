import * as vscode from 'vscode';

import { toRange } from '../places';
import { FIXTURES, type Server } from '../server';
import { type FixtureFile, LIST_COMMAND } from './protocol';

const PAUSE_MS = 300;

/** The Test Explorer's items: one for each fixture file, holding one for each of its tests. */
export class TestTree implements vscode.Disposable {
  readonly controller = vscode.tests.createTestController('snout', 'Pig fixtures');
  private readonly subscriptions: vscode.Disposable[];
  /** The files that wait to be listed again. `undefined` stands for the whole workspace. */
  private readonly outdated = new Set<string | undefined>();
  private timer?: NodeJS.Timeout;
  private listing = Promise.resolve();

  constructor(private readonly server: Server) {
    const watcher = vscode.workspace.createFileSystemWatcher(FIXTURES);
    // A folder that is moved or deleted is one event, which does not name the fixtures in it.
    const folders = vscode.workspace.createFileSystemWatcher('**', true, true, false);
    const edited = (document: vscode.TextDocument) => isFixture(document) && this.schedule(document.uri);
    this.controller.refreshHandler = () => this.update(undefined);
    this.subscriptions = [
      this.controller,
      watcher,
      folders,
      server.onDidStart(() => this.schedule()),
      watcher.onDidCreate(() => this.schedule()),
      watcher.onDidChange((uri) => this.controller.items.get(uri.toString()) && this.schedule(uri)),
      folders.onDidDelete((uri) => this.hasFilesAt(uri) && this.schedule()),
      vscode.workspace.onDidRenameFiles(() => this.schedule()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.schedule()),
      vscode.workspace.onDidOpenTextDocument(edited),
      vscode.workspace.onDidChangeTextDocument(({ document }) => edited(document)),
      vscode.workspace.onDidCloseTextDocument((document) => isFixture(document) && this.schedule()),
    ];
  }

  /** Lists these files now, with any that were waiting. */
  update(...uris: (string | undefined)[]): Promise<void> {
    clearTimeout(this.timer);
    const wanted = new Set([...this.outdated, ...uris]);
    this.outdated.clear();
    const listAll = async () => {
      for (const uri of wanted.has(undefined) ? [undefined] : wanted) await this.list(uri);
    };
    // They take turns, so that an old answer cannot overwrite a newer one.
    return (this.listing = this.listing.then(listAll));
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private schedule(uri?: vscode.Uri): void {
    this.outdated.add(uri?.toString());
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.update(), PAUSE_MS);
  }

  private hasFilesAt(uri: vscode.Uri): boolean {
    return [...this.controller.items].some(([id]) => `${id}/`.startsWith(`${uri.toString()}/`));
  }

  private async list(uri: string | undefined): Promise<void> {
    // A server that is not running has said so already, and its start brings a new listing.
    const answer = await this.server.execute<{ files: FixtureFile[] }>(LIST_COMMAND, { uri }).catch(() => undefined);
    if (!answer) return;
    const listed = new Set(answer.files.map((file) => this.show(file)));
    for (const [id] of [...this.controller.items])
      if ((uri ?? id) === id && !listed.has(id)) this.controller.items.delete(id);
  }

  /** Items are kept where they can be, since a run that is under way reports to them. */
  private show({ uri: address, tests }: FixtureFile): string {
    const uri = vscode.Uri.parse(address);
    const { items } = this.controller;
    const file =
      items.get(uri.toString()) ??
      this.controller.createTestItem(uri.toString(), vscode.workspace.asRelativePath(uri), uri);
    items.add(file);
    const item = ({ name, range }: FixtureFile['tests'][number]) => {
      const test = file.children.get(name) ?? this.controller.createTestItem(name, name, uri);
      test.range = toRange(range);
      return test;
    };
    // A test that is being typed may have no name yet, or that of the one that it was copied from.
    const named = new Map(tests.filter(({ name }) => name).map((test) => [test.name, test]));
    file.children.replace([...named.values()].map(item));
    return file.id;
  }
}

function isFixture(document: vscode.TextDocument): boolean {
  return vscode.languages.match({ scheme: 'file', pattern: FIXTURES }, document) > 0;
}
