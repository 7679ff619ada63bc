; Where patterns overlap, the later one wins.

(identifier) @variable.member

[
  (parameter)
  (parameterized_name)
] @constant.macro

[
  (position)
  (previous_relation)
] @variable.builtin

(star) @character.special

((identifier) @variable.builtin
  (#eq? @variable.builtin "group"))

; Relations

(_
  alias: (identifier) @variable)

(_
  input: (identifier) @variable)

(realias_statement
  source: (identifier) @variable)

(inspect_command
  argument: (identifier) @variable)

; Functions and macros

(function_name
  (identifier) @module)

(function_name
  (identifier) @function.call .)

(define_statement
  name: (identifier) @function)

(stream
  command: (identifier) @function.call)

(register_statement
  namespace: (identifier) @module)

(macro_definition
  name: (identifier) @function.macro)

(macro_definition
  parameter: (identifier) @variable.parameter)

(macro_definition
  result: (identifier) @variable.parameter)

(macro_call
  name: (identifier) @function.macro)

(macro_call
  argument: (identifier) @variable)

(parameter_directive
  name: (identifier) @constant.macro)

(command_name) @keyword

; Literals

(comment) @comment @spell

(string) @string

(shell_command) @string.special

[
  (word)
  (path)
] @string.special.path

(_
  path: (string) @string.special.path)

(comparison
  operator: "MATCHES"
  right: (string) @string.regexp)

(number) @number

(boolean) @boolean

(null) @constant.builtin

; Keywords

[
  (simple_type)
  "BAG"
  "MAP"
  "TUPLE"
  "VOID"
] @type.builtin

[
  "ALL"
  "AS"
  "ASSERT"
  "BY"
  "CACHE"
  "COGROUP"
  "CROSS"
  "CUBE"
  "DISTINCT"
  "FILTER"
  "FLATTEN"
  "FOREACH"
  "GENERATE"
  "GROUP"
  "INPUT"
  "INTO"
  "INVOKE"
  "JOIN"
  "LIMIT"
  "LOAD"
  "MAPREDUCE"
  "NATIVE"
  "ORDER"
  "OUTPUT"
  "PARALLEL"
  "PARTITION"
  "RANK"
  "ROLLUP"
  "SAMPLE"
  "SHIP"
  "SPLIT"
  "STDERR"
  "STDIN"
  "STDOUT"
  "STORE"
  "STREAM"
  "THROUGH"
  "UNION"
  "USING"
] @keyword

[
  "ASC"
  "DENSE"
  "DESC"
  "FULL"
  "INNER"
  "LEFT"
  "ONSCHEMA"
  "OUTER"
  "RIGHT"
] @keyword.modifier

[
  "CASE"
  "ELSE"
  "END"
  "IF"
  "OTHERWISE"
  "THEN"
  "WHEN"
] @keyword.conditional

[
  "AND"
  "EQ"
  "GT"
  "GTE"
  "IN"
  "IS"
  "LT"
  "LTE"
  "MATCHES"
  "NEQ"
  "NOT"
  "OR"
] @keyword.operator

[
  "IMPORT"
  "REGISTER"
] @keyword.import

"DEFINE" @keyword.function

"RETURNS" @keyword.return

[
  "%declare"
  "%default"
] @keyword.directive.define

; Punctuation

[
  "="
  "=>"
  "=="
  "!="
  "<"
  "<="
  ">"
  ">="
  "+"
  "-"
  "*"
  "/"
  "%"
  "#"
  ".."
  "&"
] @operator

[
  "("
  ")"
  "["
  "]"
  "{"
  "}"
] @punctuation.bracket

[
  ","
  "."
  ":"
  ";"
] @punctuation.delimiter

(conditional
  [
    "?"
    ":"
  ] @keyword.conditional.ternary)
