[
  (relation_statement)
  (split_statement)
  (define_statement)
  (macro_definition)
  (nested_statement)
  (schema)
  (case)
  (comment)
] @fold
