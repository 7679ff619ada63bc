/**
 * @file Pig Latin 0.17, with Grunt's commands and parameters in place.
 * @license Apache-2.0
 */

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import blocks from './grammar/blocks.js';
import expressions from './grammar/expressions.js';
import grunt from './grammar/grunt.js';
import operators from './grammar/operators.js';
import schemas from './grammar/schemas.js';
import statements from './grammar/statements.js';
import tokens from './grammar/tokens.js';

export default grammar({
  name: 'pig',

  externals: ($) => [
    $._before_any_statement,
    $._before_outer_statement,
    $._blanks,
    $._store_may_follow,
    $._anywhere,
    $._recovering,
  ],

  extras: ($) => [/\s/, $.comment, $._anywhere],

  word: ($) => $.identifier,

  supertypes: ($) => [$._expression, $._operator, $._type],

  inline: ($) => [$._end, $._target, $._name, $._column, $._quoted, $._relation, $._argument],

  conflicts: ($) => [
    [$.function_name, $._subject],
    [$._cast_type, $._subject],
    [$._implicit_map_type, $.map],
    [$.rank, $._source],
    [$.cube, $._source],
  ],

  rules: {
    source_file: ($) => repeat($._statement),

    _statement: ($) =>
      choice(
        seq(
          choice(
            $.relation_statement,
            $.realias_statement,
            $.split_statement,
            $.assert_statement,
            $.define_statement,
            $.import_statement,
            $.macro_call,
          ),
          $._end,
        ),
        alias($._block_statement, $.relation_statement),
        $.macro_definition,
        $.register_statement,
        $.parameter_directive,
        $.inspect_command,
        $.command,
        $.parameter,
        $._end,
      ),

    // The start of the next statement also ends this one, so the parser needs only one token to repair a half-typed
    // one.
    _end: ($) => choice(';', $._before_any_statement, $._before_outer_statement),

    ...statements,
    ...grunt,
    ...operators,
    ...blocks,
    ...schemas,
    ...expressions,
    ...tokens,
  },
});
