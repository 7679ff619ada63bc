// Words and literals. Keywords must be declared before `identifier`, which would otherwise win every tie.

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import { anyCase } from './helpers.js';

const PARAMETER = /\$(_*[A-Za-z][A-Za-z0-9_]*|\{[^{}\n]+\})/;
const BRACED_PARAMETER = /\$\{[^{}\n]+\}/;
const NAME_CHARACTER = /[A-Za-z0-9_]|::/;

/** @param {string} quote */
const quotedLines = (quote) => {
  const line = new RegExp(`([^${quote}\\\\\\n]|\\\\.)*`);
  const nextLine = token.immediate(prec(1, seq('\n', line)));
  return seq(token(seq(quote, line)), repeat1(nextLine), token.immediate(prec(1, quote)));
};

/** @type {RuleBuilders<string, never>} */
export default {
  _name: ($) => choice($.identifier, $.parameter, $.parameterized_name),

  _quoted: ($) => choice($.string, $.parameter),

  _count: ($) => choice($.number, $.parameter, $.parameterized_name),

  boolean: (_) => /true|false/i,

  null: (_) => /null/i,

  _simple_type: (_) => /boolean|int|long|float|double|biginteger|bigdecimal|datetime|chararray|bytearray/i,

  _inspect_name: (_) => /dump|describe|explain|illustrate/i,

  _command_name: (_) =>
    anyCase(
      'aliases|cat|cd|clear|copyFromLocal|copyToLocal|cp|exec|fs|help|history|kill|ls|mkdir|mv|pwd|quit|rm|rmf|run|' +
        'scriptDone|set|sh|sql',
    ),

  comment: (_) => token(choice(/--[^\r\n]*/, /#![^\r\n]*/, /\/\*[^*]*\*+([^*/][^*]*\*+)*\//)),

  number: (_) => /\d+(l|bi)|(\d+(\.\d+)?|\.\d+)(e[-+]?\d+)?(f|bd)?/i,

  // Pig takes double quotes only around a parameter's value.
  string: (_) => token(choice(/'([^'\\\n]|\\.)*'/, /"([^"\\\n]|\\.)*"/)),

  // A string is matched one line at a time, so that an unclosed string ends with its line.
  _multiline_string: (_) => choice(quotedLines("'"), quotedLines('"')),

  shell_command: (_) => /`[^`]*`/,

  position: (_) => /\$\d+/,

  parameter: (_) => PARAMETER,

  parameterized_name: (_) =>
    token(
      seq(
        choice(
          seq(choice(seq(/[A-Za-z0-9]/, repeat(NAME_CHARACTER)), '$', PARAMETER), optional('\\'), PARAMETER),
          seq(BRACED_PARAMETER, NAME_CHARACTER),
          seq(PARAMETER, '::'),
        ),
        repeat(choice(NAME_CHARACTER, PARAMETER)),
      ),
    ),

  identifier: (_) => /[A-Za-z][A-Za-z0-9_]*(::[A-Za-z][A-Za-z0-9_]*)*/,

  _immediate_identifier: (_) => token.immediate(/[A-Za-z]([A-Za-z0-9_]|::)*/),

  word: (_) => token.immediate(choice(/[^\s;()]+/, /'([^'\\\n]|\\.)*'/)),

  path: (_) => /[^\s;()]+/,

  _bare_value: (_) => /[^\s'"`]\S*/,
};
