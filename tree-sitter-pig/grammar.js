/**
 * @file Pig Latin 0.17, with Grunt's commands and parameters in place.
 * @license Apache-2.0
 */

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

const PREC = { or: 1, and: 2, not: 3, compare: 4, add: 5, multiply: 6, unary: 7 };

const PARAMETER = /\$(_*[A-Za-z][A-Za-z0-9_]*|\{[^{}\n]+\})/;
const BRACED_PARAMETER = /\$\{[^{}\n]+\}/;
const NAME_CHARACTER = /[A-Za-z0-9_]|::/;

/**
 * A keyword in any case, which queries see in upper case.
 *
 * @param {string} word
 */
const keyword = (word) => alias(anyCase(word), word.toUpperCase());

/** @param {string} pattern */
const anyCase = (pattern) => new RegExp(pattern, 'i');

/** @param {RuleOrLiteral} rule */
const commaSeparated = (rule) => seq(rule, repeat(seq(',', rule)));

/** @param {RuleOrLiteral} rule */
const parenthesized = (rule) => seq('(', optional(commaSeparated(rule)), ')');

/**
 * Keywords that are read as a name where both could stand.
 *
 * @param {GrammarSymbols<string>} $
 * @param {string[]} words
 */
const keywordsAsName = ($, words) => choice(...words.map((word) => alias(anyCase(word), $.identifier)));

/**
 * A Grunt command's arguments, which end with the line.
 *
 * @param {GrammarSymbols<string>} $
 * @param {RuleOrLiteral} argument
 */
const restOfLine = ($, argument) => repeat(seq($._blanks, optional(argument)));

/** @param {string} quote */
const quotedLines = (quote) => {
  const line = new RegExp(`([^${quote}\\\\\\n]|\\\\.)*`);
  const nextLine = token.immediate(prec(1, seq('\n', line)));
  return seq(token(seq(quote, line)), repeat1(nextLine), token.immediate(prec(1, quote)));
};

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

    // Taking the start of another statement for the end lets the parser mend a half-typed one with a single token.
    _end: ($) => choice(';', $._before_any_statement, $._before_outer_statement),

    // Statements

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

    // Grunt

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

    // Operators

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

    // Nested blocks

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

    // Schemas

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

    _bag_contents: ($) => seq('{', optional(commaSeparated($.field_definition)), '}'),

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

    // Expressions. Conditions are expressions here, although Pig does not take one as a value.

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
        choice(seq(field('from', $._column), '..', optional(field('to', $._column))), seq('..', field('to', $._column))),
      ),

    projection: ($) => seq(field('subject', $._subject), $._projected),

    _projected: ($) => seq('.', choice(field('field', $._column), seq('(', commaSeparated(field('field', $._column)), ')'))),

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

    when_clause: ($) => seq(keyword('when'), field('test', $._expression), keyword('then'), field('then', $._expression)),

    parenthesized: ($) => seq('(', field('value', $._expression), ')'),

    tuple: ($) => seq('(', optional(choice($.star, $.range, seq($._argument, repeat1(seq(',', $._argument))))), ')'),

    bag: ($) => seq('{', optional(commaSeparated($._argument)), '}'),

    map: ($) => seq('[', optional(choice(commaSeparated($.map_entry), commaSeparated($._argument))), ']'),

    map_entry: ($) => seq(field('key', $.string), '#', field('value', $._expression)),

    // Words and literals. Keywords must be declared before `identifier`, which would otherwise win every tie.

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

    // A line at a time, so that an unclosed string takes no more than its line.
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
  },
});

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
