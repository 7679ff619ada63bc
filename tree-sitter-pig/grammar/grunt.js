// Grunt's commands, and directives.

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import { keyword } from './helpers.js';

/**
 * A Grunt command's arguments, which end with the line.
 *
 * @param {GrammarSymbols<string>} $
 * @param {RuleOrLiteral} argument
 */
const restOfLine = ($, argument) => repeat(seq($._blanks, optional(argument)));

/** @type {RuleBuilders<string, never>} */
export default {
  register_statement: ($) =>
    prec.right(
      seq(
        keyword('register'),
        field('path', choice($.string, $.path)),
        optional(
          seq(
            keyword('using'),
            field('language', $.function_name),
            optional(seq(keyword('as'), field('namespace', $._name))),
          ),
        ),
      ),
    ),

  parameter_directive: ($) =>
    seq(
      choice(alias(/%default/i, '%default'), alias(/%declare/i, '%declare')),
      field('name', choice($.identifier, alias(/_\w+/, $.identifier))),
      field(
        'value',
        choice($.string, alias($._multiline_string, $.string), $.shell_command, alias($._bare_value, $.word)),
      ),
    ),

  inspect_command: ($) =>
    seq(
      field('name', alias(choice($._inspect_name, /\\(de|d|e|i)/i), $.command_name)),
      restOfLine($, field('argument', choice(alias($._immediate_identifier, $.identifier), $.word))),
    ),

  command: ($) =>
    seq(
      field('name', alias(choice($._command_name, /\\q/i), $.command_name)),
      restOfLine($, field('argument', $.word)),
    ),
};
