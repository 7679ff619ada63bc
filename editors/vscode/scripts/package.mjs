// Builds snout.vsix. Given the path of a `snout` program, it bundles that and marks the package as for this platform.

import { cp, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

import { notices } from './notices.mjs';

const server = process.argv[2] && resolve(process.env.INIT_CWD ?? '', process.argv[2]);
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

await Promise.all(['dist', 'server'].map((folder) => rm(folder, { recursive: true, force: true })));
const common = { bundle: true, minify: true, metafile: true, outdir: 'dist', target: 'es2022' };
const bundles = [
  await build({ ...common, entryPoints: ['src/extension.ts'], platform: 'node', external: ['vscode'] }),
  await build({ ...common, entryPoints: ['src/webview/results.ts', 'src/webview/graph.ts'] }),
];
await cp('../../LICENSE', 'LICENSE');
await writeFile('THIRD-PARTY-NOTICES.txt', await notices(bundles, Boolean(server)));
if (server)
  await cp(server, join('server', process.platform === 'win32' ? 'snout.exe' : 'snout'), { dereference: true });

await createVSIX({
  packagePath: 'snout.vsix',
  dependencies: false,
  allowMissingRepository: true,
  allowUnusedFilesPattern: true,
  target: server ? `${process.platform}-${process.arch}` : undefined,
});
