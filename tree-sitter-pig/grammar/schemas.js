// Schemas and types.

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

import { commaSeparated, keyword, keywordsAsName, parenthesized } from './helpers.js';

/** @type {RuleBuilders<string, never>} */
export default {
  _as: ($) => seq(keyword('as'), field('schema', choice($.schema, $.field_definition))),

  schema: ($) => prec(1, $._fields),

  _fields: ($) => parenthesized($.field_definition),

  field_definition: ($) => choice(field('name', $._name), $._named_field, field('type', $._type)),

  _named_field: ($) =>
    seq(
      field('name', choice($._name, alias($._simple_type, $.identifier), keywordsAsName($, ['tuple', 'bag', 'map']))),
      ':',
      field('type', choice($._type, $.parameter)),
    ),

  _type: ($) => choice($.simple_type, $.tuple_type, $.bag_type, $.map_type),

  simple_type: ($) => $._simple_type,

  tuple_type: ($) => choice($._explicit_tuple_type, $._fields),

  bag_type: ($) => choice($._explicit_bag_type, $._bag_contents),

  map_type: ($) => choice($._explicit_map_type, $._map_contents),

  _explicit_tuple_type: ($) => seq(keyword('tuple'), $._fields),

  _explicit_bag_type: ($) => seq(keyword('bag'), $._bag_contents),

  _explicit_map_type: ($) => seq(keyword('map'), $._map_contents),

  _bag_contents: ($) =>
    seq('{', optional(choice(commaSeparated($.field_definition), alias($._null_field, $.field_definition))), '}'),

  // Pig prints a bag's nameless tuple in this form, and only here accepts a `:` with no type after it.
  // See the conformance case syntax-rare/bag-null.
  _null_field: ($) =>
    seq(field('name', alias($.null, $.identifier)), ':', optional(field('type', choice($._type, $.parameter)))),

  _map_contents: ($) => seq('[', optional($.field_definition), ']'),

  _cast_type: ($) => choice($._explicit_type, alias($._implicit_map_type, $.map_type), $.parameter),

  _explicit_type: ($) =>
    choice(
      $.simple_type,
      alias($._explicit_tuple_type, $.tuple_type),
      alias($._explicit_bag_type, $.bag_type),
      alias($._explicit_map_type, $.map_type),
    ),

  _implicit_map_type: ($) => seq('[', optional(alias($._map_cast_value, $.field_definition)), ']'),

  _map_cast_value: ($) => choice($._named_field, field('type', $._explicit_type)),
};
