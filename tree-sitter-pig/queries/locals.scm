[
  (source_file)
  (macro_definition)
  (block)
] @local.scope

(_
  alias: (identifier) @local.definition.var)

(define_statement
  name: (identifier) @local.definition.function)

(macro_definition
  name: (identifier) @local.definition.macro
  (#set! definition.macro.scope "parent"))

(macro_definition
  parameter: (identifier) @local.definition.parameter)

(macro_definition
  result: (identifier) @local.definition.parameter)

(parameter_directive
  name: (identifier) @local.definition.constant)

(register_statement
  namespace: (identifier) @local.definition.namespace)

(identifier) @local.reference
