/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

/**
 * A keyword in any case, which queries see in upper case.
 *
 * @param {string} word
 */
export const keyword = (word) => alias(anyCase(word), word.toUpperCase());

/** @param {string} pattern */
export const anyCase = (pattern) => new RegExp(pattern, 'i');

/** @param {RuleOrLiteral} rule */
export const commaSeparated = (rule) => seq(rule, repeat(seq(',', rule)));

/** @param {RuleOrLiteral} rule */
export const parenthesized = (rule) => seq('(', optional(commaSeparated(rule)), ')');

/**
 * Keywords that are read as a name where both could stand.
 *
 * @param {GrammarSymbols<string>} $
 * @param {string[]} words
 */
export const keywordsAsName = ($, words) => choice(...words.map((word) => alias(anyCase(word), $.identifier)));
