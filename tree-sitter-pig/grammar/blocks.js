// The statements of a FOREACH block.

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import { commaSeparated, keyword } from './helpers.js';

/** @type {RuleBuilders<string, never>} */
export default {
  block: ($) =>
    seq(
      '{',
      repeat(
        choice(
          seq(choice($.nested_statement, $.generate_clause), choice(';', $._before_any_statement)),
          $._before_any_statement,
        ),
      ),
      '}',
    ),

  nested_statement: ($) =>
    seq(
      field('alias', $._name),
      '=',
      field(
        'value',
        choice(
          $._expression,
          alias($._nested_filter, $.filter),
          alias($._nested_order, $.order),
          alias($._nested_distinct, $.distinct),
          alias($._nested_limit, $.limit),
          alias($._nested_cross, $.cross),
          alias($._nested_foreach, $.foreach),
        ),
      ),
    ),

  _nested_filter: ($) => seq(keyword('filter'), $._nested_input, $._by_condition),

  _nested_order: ($) => seq(keyword('order'), $._nested_input, $._by_sort_keys, optional($._using_function)),

  _nested_distinct: ($) => seq(keyword('distinct'), $._nested_input),

  _nested_limit: ($) => seq(keyword('limit'), $._nested_input, field('count', $._expression)),

  _nested_cross: ($) => seq(keyword('cross'), commaSeparated($._nested_input)),

  _nested_foreach: ($) => seq(keyword('foreach'), $._nested_input, $.generate_clause),

  _nested_input: ($) => field('input', choice($._column, alias($._column_projection, $.projection))),

  _column_projection: ($) => seq(field('subject', $._column), $._projected),
};
