[
  (relation_statement)
  (split_statement)
  (assert_statement)
  (define_statement)
  (macro_body)
  (nested_statement)
  (arguments)
  (schema)
  (tuple_type)
  (bag_type)
  (tuple)
  (bag)
  (map)
  (parenthesized)
  (conditional)
  (case)
] @indent.begin

(block
  (generate_clause) @indent.begin)

[
  ")"
  "]"
  "}"
  "END"
] @indent.branch @indent.end

";" @indent.end

[
  (comment)
  (string)
] @indent.auto
