// The licences of what the extension's package contains. A package with another licence stops the build.

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

// elkjs, which lays out the graph, is under the EPL. It is bundled unchanged, and its notice says where its source is.
const ALLOWED = ['Apache-2.0', 'BlueOak-1.0.0', 'BSD-2-Clause', 'BSD-3-Clause', 'EPL-2.0', 'ISC', 'MIT'];
const RULE = '='.repeat(79);

/** The folders of the npm packages that went into esbuild's bundles. */
function bundledPackages(bundles) {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle.metafile.inputs));
  const folders = inputs.map((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]);
  return [...new Set(folders.filter(Boolean))].sort();
}

async function noticeOf(folder) {
  const { name, version, license, repository } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  if (!license.split(' OR ').some((choice) => ALLOWED.includes(choice.replace(/[()]/g, ''))))
    throw new Error(`${name} is under ${license}, which scripts/notices.mjs does not allow`);
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|thirdpartynotices)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return [RULE, `${name} ${version}: ${license}, ${repository.url ?? repository}`, RULE, '', ...texts].join('\n');
}

export async function notices(bundles, hasServer) {
  const parts = ['This extension contains the npm packages below.'];
  parts.push(...(await Promise.all(bundledPackages(bundles).map(noticeOf))));
  if (hasServer) parts.push(RULE, await readFile('../../THIRD-PARTY-NOTICES.txt', 'utf8'));
  return parts.join('\n\n');
}
