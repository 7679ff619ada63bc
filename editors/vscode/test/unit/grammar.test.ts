import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { createOnigScanner, createOnigString, loadWASM } from 'vscode-oniguruma';
import { INITIAL, parseRawGrammar, Registry } from 'vscode-textmate';

const PATH = 'syntaxes/pig.tmLanguage.json';

const grammar = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm'))).then(() => ({
    createOnigScanner,
    createOnigString,
  })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(PATH, 'utf8'), PATH)),
}).loadGrammar('source.pig');

// The scope is that of the character after the mark.
const CASES: [string, string][] = [
  ['b = ▮group a by x;', 'keyword.other'],
  ['b = FOREACH (▮GROUP a ALL) GENERATE 1;', 'keyword.other'],
  ['b = FOREACH a GENERATE ▮group AS k;', 'variable.language'],
  ['b = FOREACH a GENERATE ▮$0, x;', 'variable.language'],
  ['b = FOREACH a GENERATE ▮COUNT(x), x1;', 'entity.name.function'],
  ['b = FOREACH a GENERATE x▮1;', 'source'],
  ['b = FILTER a BY x > ▮1.5e3f;', 'constant.numeric'],
  ["a = LOAD 'in/▮$DAY/*';", 'variable.other.constant'],
  ["a = LOAD 'it\\'s --' ▮AS (x:int);", 'keyword.other'],
  ["a = LOAD 'in' AS (x:▮CharArray);", 'support.type'],
  ["a = LOAD 'unclosed\n▮DUMP a;", 'keyword.other'],
  ['rmf out/*\n▮DUMP a;', 'keyword.other'],
  ['▮set = LIMIT a 1;', 'variable.other.alias'],
  ['/* one\n▮DUMP a; */', 'comment.block'],
  ['▮%default N 1', 'keyword.control.directive'],
];

for (const [marked, scope] of CASES) {
  test(`${JSON.stringify(marked)} is ${scope}`, async () => {
    const pig = await grammar;
    assert(pig);
    let [state, found] = [INITIAL, ''];
    for (const line of marked.split('\n')) {
      const { tokens, ruleStack } = pig.tokenizeLine(line.replace('▮', ''), state);
      found = tokens.findLast((token) => token.startIndex <= line.indexOf('▮'))?.scopes.at(-1) ?? found;
      state = ruleStack;
    }
    assert(found.startsWith(scope), found);
  });
}
