import js from '@eslint/js';

// tree-sitter supplies these when it runs the grammar.
const dsl = ['alias', 'choice', 'field', 'grammar', 'optional', 'prec', 'repeat', 'repeat1', 'seq', 'token'];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: Object.fromEntries(dsl.map((name) => [name, 'readonly'])) },
    rules: { 'no-unused-vars': ['error', { argsIgnorePattern: '^_$' }] },
  },
];
