// It is CommonJS, so that both `import` and `require` can load it.

const { readFileSync } = require('node:fs');

const { language } = require('../../build/Release/tree_sitter_pig.node');

const query = (name) => readFileSync(require.resolve(`../../queries/${name}.scm`), 'utf8');

module.exports = {
  name: 'pig',
  language,
  nodeTypeInfo: require('../../src/node-types.json'),
  HIGHLIGHTS_QUERY: query('highlights'),
  FOLDS_QUERY: query('folds'),
  INDENTS_QUERY: query('indents'),
  LOCALS_QUERY: query('locals'),
};
