// Node.js 20 runs no TypeScript, so the tests are compiled first. Arguments go to `node --test`.

import { spawnSync } from 'node:child_process';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

import { build } from 'esbuild';

const names = (await readdir('test', { recursive: true })).filter((name) => name.endsWith('.test.ts'));
await rm('build', { recursive: true, force: true });
await build({
  entryPoints: names.map((name) => join('test', name)),
  outdir: 'build',
  outbase: 'test',
  bundle: true,
  packages: 'external',
  platform: 'node',
  sourcemap: true,
});

const options = [
  '--enable-source-maps',
  '--test',
  '--test-concurrency=1',
  '--test-reporter=spec',
  ...process.argv.slice(2),
];
const files = names.map((name) => join('build', name.replace(/ts$/, 'js')));
process.exitCode = spawnSync(process.execPath, [...options, ...files], { stdio: 'inherit' }).status ?? 1;
