// Builds snout.vsix. Given the path of a `snout` program, it bundles that and marks the package as for this platform.

import { cp, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const server = process.argv[2] && resolve(process.env.INIT_CWD ?? '', process.argv[2]);
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

await Promise.all(['dist', 'server'].map((folder) => rm(folder, { recursive: true, force: true })));
const common = { bundle: true, minify: true, outdir: 'dist', target: 'es2022' };
await build({ ...common, entryPoints: ['src/extension.ts'], platform: 'node', external: ['vscode'] });
await build({ ...common, entryPoints: ['src/webview/results.ts', 'src/webview/graph.ts'] });
await cp('../../LICENSE', 'LICENSE');
await cp('node_modules/elkjs/LICENSE.md', 'dist/elkjs-LICENSE.md');
if (server)
  await cp(server, join('server', process.platform === 'win32' ? 'snout.exe' : 'snout'), { dereference: true });

await createVSIX({
  packagePath: 'snout.vsix',
  dependencies: false,
  allowMissingRepository: true,
  allowUnusedFilesPattern: true,
  target: server ? `${process.platform}-${process.arch}` : undefined,
});
