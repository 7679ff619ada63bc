// Expressions. Conditions are expressions here, although Pig does not take one as a value.

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import { commaSeparated, keyword, keywordsAsName, parenthesized } from './helpers.js';

const PREC = { or: 1, and: 2, not: 3, compare: 4, add: 5, multiply: 6, unary: 7 };

/**
 * @param {GrammarSymbols<string>} $
 * @param {number} precedence
 * @param {RuleOrLiteral} operator
 */
function binary($, precedence, operator) {
  return prec.left(
    precedence,
    seq(field('left', $._expression), field('operator', operator), field('right', $._expression)),
  );
}

/** @type {RuleBuilders<string, never>} */
export default {
  _expression: ($) =>
    choice(
      $._subject,
      $._scalar,
      $.cast,
      $.negation,
      $.arithmetic,
      $.comparison,
      $.null_test,
      $.in_test,
      $.not,
      $.and,
      $.or,
    ),

  _subject: ($) =>
    choice(
      $._column,
      $.projection,
      $.lookup,
      $.call,
      $.invoke,
      $.case,
      $.conditional,
      $.parenthesized,
      $.tuple,
      $.bag,
      $.map,
    ),

  _scalar: ($) => choice($.number, $.string, $.boolean, $.null),

  _argument: ($) => choice($._expression, $.star, $.range),

  _column: ($) => choice($._name, $.position),

  star: (_) => '*',

  range: ($) =>
    prec.right(
      choice(
        seq(field('from', $._column), '..', optional(field('to', $._column))),
        seq('..', field('to', $._column)),
      ),
    ),

  projection: ($) => seq(field('subject', $._subject), $._projected),

  _projected: ($) =>
    seq('.', choice(field('field', $._column), seq('(', commaSeparated(field('field', $._column)), ')'))),

  lookup: ($) => seq(field('subject', $._subject), '#', field('key', choice($._quoted, $.null))),

  call: ($) => seq(field('name', $.function_name), $.arguments),

  arguments: ($) => parenthesized($._argument),

  function_name: ($) =>
    seq(
      choice(
        $._name,
        alias($._simple_type, $.identifier),
        keywordsAsName($, ['filter', 'order', 'distinct', 'limit', 'cross', 'foreach']),
      ),
      repeat(seq('.', $._name)),
    ),

  invoke: ($) =>
    seq(
      keyword('invoke'),
      choice('&', seq('(', field('receiver', $._argument), ')')),
      field('name', $.function_name),
      $.arguments,
    ),

  cast: ($) =>
    prec.dynamic(1, prec(PREC.unary, seq('(', field('type', $._cast_type), ')', field('value', $._expression)))),

  negation: ($) => prec(PREC.unary, seq('-', field('value', $._expression))),

  arithmetic: ($) => choice(binary($, PREC.add, choice('+', '-')), binary($, PREC.multiply, choice('*', '/', '%'))),

  comparison: ($) =>
    binary(
      $,
      PREC.compare,
      choice(
        ...['==', '!=', '<', '<=', '>', '>='],
        ...['eq', 'neq', 'lt', 'lte', 'gt', 'gte', 'matches'].map(keyword),
        $.parameter,
      ),
    ),

  null_test: ($) =>
    prec(PREC.compare, seq(field('value', $._expression), keyword('is'), optional(keyword('not')), $.null)),

  in_test: ($) => prec(PREC.compare, seq(field('value', $._expression), keyword('in'), $.arguments)),

  not: ($) => prec(PREC.not, seq(keyword('not'), field('value', $._expression))),

  and: ($) => binary($, PREC.and, keyword('and')),

  or: ($) => binary($, PREC.or, keyword('or')),

  conditional: ($) =>
    seq(
      '(',
      field('condition', $._expression),
      '?',
      field('then', $._expression),
      ':',
      field('otherwise', $._expression),
      ')',
    ),

  case: ($) =>
    seq(
      keyword('case'),
      optional(field('subject', $._expression)),
      repeat1($.when_clause),
      optional(seq(keyword('else'), field('otherwise', $._expression))),
      keyword('end'),
    ),

  when_clause: ($) =>
    seq(keyword('when'), field('test', $._expression), keyword('then'), field('then', $._expression)),

  parenthesized: ($) => seq('(', field('value', $._expression), ')'),

  tuple: ($) => seq('(', optional(choice($.star, $.range, seq($._argument, repeat1(seq(',', $._argument))))), ')'),

  bag: ($) => seq('{', optional(commaSeparated($._argument)), '}'),

  map: ($) => seq('[', optional(choice(commaSeparated($.map_entry), commaSeparated($._argument))), ']'),

  map_entry: ($) => seq(field('key', $.string), '#', field('value', $._expression)),
};
