// Relational operators.

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import { commaSeparated, keyword, parenthesized } from './helpers.js';

/** @type {RuleBuilders<string, never>} */
export default {
  _operator: ($) =>
    choice(
      $.load,
      $.store,
      $.filter,
      $.foreach,
      $.group,
      $.join,
      $.cross,
      $.union,
      $.distinct,
      $.order,
      $.rank,
      $.limit,
      $.sample,
      $.cube,
      $.stream,
      $.native,
    ),

  _relation: ($) => choice($._name, $.previous_relation, $.inline_relation),

  previous_relation: (_) => '@',

  inline_relation: ($) => seq('(', choice($._operation, field('operator', alias($._foreach_block, $.foreach))), ')'),

  load: ($) => seq(keyword('load'), field('path', $._quoted), optional($._using_function), optional($._as)),

  store: ($) =>
    seq(
      choice(keyword('store'), $._store_may_follow),
      field('input', $._relation),
      keyword('into'),
      field('path', $._quoted),
      optional($._using_function),
    ),

  filter: ($) => seq(keyword('filter'), field('input', $._relation), $._by_condition),

  _by_condition: ($) => seq(keyword('by'), field('condition', $._expression)),

  foreach: ($) => seq(keyword('foreach'), field('input', $._relation), $.generate_clause),

  _foreach_block: ($) => seq(keyword('foreach'), field('input', $._relation), $.block),

  generate_clause: ($) => seq(keyword('generate'), commaSeparated($.generate_item)),

  generate_item: ($) => seq(field('value', choice($._argument, $.flatten)), optional($._as)),

  flatten: ($) => seq(keyword('flatten'), '(', field('value', $._expression), ')'),

  group: ($) =>
    seq(
      choice(keyword('group'), keyword('cogroup')),
      commaSeparated($.group_input),
      optional($._using_strategy),
      optional($.partition_clause),
    ),

  group_input: ($) =>
    seq(
      field('input', $._relation),
      choice($._by_key, keyword('all')),
      optional(choice(keyword('inner'), keyword('outer'))),
    ),

  join: ($) =>
    seq(
      keyword('join'),
      commaSeparated(seq($.join_input, optional($.outer_clause))),
      optional($._using_strategy),
      optional($.partition_clause),
    ),

  join_input: ($) => seq(field('input', $._relation), $._by_key),

  outer_clause: (_) => seq(choice(keyword('left'), keyword('right'), keyword('full')), optional(keyword('outer'))),

  _by_key: ($) => seq(keyword('by'), field('key', $._argument)),

  cross: ($) => seq(keyword('cross'), $._inputs, optional($.partition_clause)),

  union: ($) => seq(keyword('union'), optional(keyword('onschema')), $._inputs),

  _inputs: ($) => commaSeparated(field('input', $._relation)),

  distinct: ($) => seq(keyword('distinct'), field('input', $._relation), optional($.partition_clause)),

  order: ($) => seq(keyword('order'), field('input', $._relation), $._by_sort_keys, optional($._using_function)),

  rank: ($) =>
    seq(keyword('rank'), field('input', $._relation), optional(seq($._by_sort_keys, optional(keyword('dense'))))),

  _by_sort_keys: ($) => seq(keyword('by'), commaSeparated($.sort_key)),

  sort_key: ($) =>
    choice(
      seq(field('key', choice($._column, $.star, $.range)), optional($._direction)),
      seq('(', field('key', $._column), optional($._direction), ')'),
    ),

  _direction: ($) => choice(keyword('asc'), keyword('desc'), field('direction', $.parameter)),

  limit: ($) => seq(keyword('limit'), field('input', $._relation), field('count', $._expression)),

  sample: ($) => seq(keyword('sample'), field('input', $._relation), field('share', $._expression)),

  cube: ($) => seq(keyword('cube'), field('input', $._relation), keyword('by'), commaSeparated($.cube_group)),

  cube_group: ($) => seq(choice(keyword('cube'), keyword('rollup')), $.arguments),

  stream: ($) =>
    seq(
      keyword('stream'),
      field('input', $._relation),
      keyword('through'),
      field('command', choice($.shell_command, $._name)),
      optional($._as),
    ),

  native: ($) =>
    seq(
      choice(keyword('mapreduce'), keyword('native')),
      field('jar', $._quoted),
      optional(seq('(', commaSeparated(field('path', $._quoted)), ')')),
      $.store,
      $.load,
      optional($.shell_command),
    ),

  parallel_clause: ($) => seq(keyword('parallel'), field('count', $._count)),

  partition_clause: ($) => seq(keyword('partition'), keyword('by'), $.function_name),

  _using_strategy: ($) => seq(keyword('using'), field('strategy', $._quoted)),

  _using_function: ($) => seq(keyword('using'), field('using', $.function)),

  function: ($) =>
    seq(
      field('name', $.function_name),
      optional(parenthesized(field('argument', choice($._quoted, alias($._multiline_string, $.string))))),
    ),
};
