// Whole statements and macros.

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import { commaSeparated, keyword, keywordsAsName, parenthesized } from './helpers.js';

/** @type {RuleBuilders<string, never>} */
export default {
  relation_statement: ($) =>
    choice(seq(optional($._target), $._operation), seq($._target, field('operator', $.inline_relation))),

  _block_statement: ($) => seq(optional($._target), field('operator', alias($._foreach_block, $.foreach))),

  _target: ($) => choice($._assigned, '=>'),

  _assigned: ($) => seq(field('alias', $._alias), '='),

  _alias: ($) =>
    choice(
      $._source,
      alias($._inspect_name, $.identifier),
      alias($._command_name, $.identifier),
    ),

  _source: ($) => choice($._name, keywordsAsName($, ['rank', 'cube'])),

  _operation: ($) => seq(field('operator', $._operator), optional($.parallel_clause)),

  realias_statement: ($) => seq($._assigned, field('source', $._source)),

  split_statement: ($) =>
    seq(
      keyword('split'),
      field('input', $._relation),
      keyword('into'),
      commaSeparated(choice($.split_branch, $.otherwise_branch)),
    ),

  split_branch: ($) => seq(field('alias', $._name), keyword('if'), field('condition', $._expression)),

  otherwise_branch: ($) => seq(field('alias', $._name), keyword('otherwise'), optional(keyword('all'))),

  assert_statement: ($) =>
    seq(
      keyword('assert'),
      field('input', $._relation),
      keyword('by'),
      field('condition', $._expression),
      optional(seq(',', field('message', $._quoted))),
    ),

  define_statement: ($) =>
    seq(keyword('define'), field('name', $._name), field('value', choice($.function, $.stream_command))),

  stream_command: ($) => seq($.shell_command, repeat(choice($.files_clause, $.stream_clause, $.stderr_clause))),

  files_clause: ($) => seq(choice(keyword('ship'), keyword('cache')), parenthesized(field('path', $._quoted))),

  stream_clause: ($) => seq(choice(keyword('input'), keyword('output')), '(', commaSeparated($.stream_end), ')'),

  stream_end: ($) =>
    seq(choice(keyword('stdin'), keyword('stdout'), field('path', $._quoted)), optional($._using_function)),

  stderr_clause: ($) =>
    seq(
      keyword('stderr'),
      '(',
      optional(seq(field('path', $._quoted), optional(seq(keyword('limit'), field('limit', $._count))))),
      ')',
    ),

  import_statement: ($) => seq(keyword('import'), field('path', $._quoted)),

  macro_definition: ($) =>
    seq(
      keyword('define'),
      field('name', $._name),
      parenthesized(field('parameter', $._name)),
      keyword('returns'),
      choice(keyword('void'), commaSeparated(field('result', $._name))),
      field('body', $.macro_body),
    ),

  macro_body: ($) => seq('{', repeat($._statement), '}'),

  macro_call: ($) =>
    seq(
      choice(
        field('name', $._alias),
        seq(repeat(seq(field('alias', $._alias), ',')), $._assigned, field('name', $._source)),
      ),
      parenthesized(field('argument', choice($._column, $.number, $.string))),
    ),
};
