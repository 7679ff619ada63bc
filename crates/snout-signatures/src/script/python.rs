//! What Pig's two Python engines have in common.

use tree_sitter::Node;

use super::{ScriptFile, ScriptFunction, parameters};
use crate::tree::{child_of_kind, descendants, field_children, field_text, text_of};

/// The `def` that a statement is, under any decorators.
pub(super) fn definition(statement: Node<'_>) -> Option<Node<'_>> {
    let definition = statement.child_by_field_name("definition").unwrap_or(statement);
    (definition.kind() == "function_definition").then_some(definition)
}

/// A `def`'s name, and the function without its decorators. The comment above it is used if it has no docstring.
pub(super) fn function<'a>(
    file: &ScriptFile,
    definition: Node<'_>,
    comment: String,
    text: &'a str,
) -> Option<(&'a str, ScriptFunction)> {
    let name = definition.child_by_field_name("name")?;
    let parameters = parameters(definition.child_by_field_name("parameters"), text);
    Some((text_of(name, text), file.function(name, parameters, docstring(definition, text).unwrap_or(comment))))
}

fn docstring(definition: Node<'_>, text: &str) -> Option<String> {
    let first = *field_children(definition, "body").first()?;
    let string = first.named_child(0)?;
    if first.kind() != "expression_statement" || string.kind() != "string" {
        return None;
    }
    let content = text_of(child_of_kind(string, "string_content")?, text);
    let lines: Vec<&str> = content.lines().map(str::trim_end).collect();
    let (summary, details) = lines.split_first()?;
    let margin = details.iter().filter(|line| !line.is_empty()).map(|line| indentation(line)).min().unwrap_or(0);
    let mut documentation = summary.to_string();
    for line in details {
        documentation.push('\n');
        documentation.push_str(line.get(margin..).unwrap_or(""));
    }
    Some(documentation.trim().to_owned())
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The first construct that Python 2 does not have, and a phrase for it.
/// See the conformance case udf-signatures/jython-refuses-python-3.
pub(super) fn python_3_syntax<'t>(root: Node<'t>, text: &str) -> Option<(Node<'t>, &'static str)> {
    let has_print_function = text.contains("print_function");
    for node in descendants(root) {
        let phrase = match node.kind() {
            "string_start" if text_of(node, text).contains(['f', 'F']) => "f-strings",
            "type" if node.is_named() => "type annotations",
            "named_expression" => "`:=`",
            "nonlocal_statement" => "`nonlocal`",
            "keyword_separator" | "positional_separator" => "`*` or `/` among parameters",
            "async" => "`async`",
            "match_statement" => "`match`",
            "raise_statement" if node.child_by_field_name("cause").is_some() => "`raise ... from`",
            "call" if !has_print_function && is_print_with_keywords(node, text) => "keyword arguments to `print`",
            _ => continue,
        };
        return Some((node, phrase));
    }
    None
}

fn is_print_with_keywords(call: Node<'_>, text: &str) -> bool {
    field_text(call, "function", text) == Some("print")
        && field_children(call, "arguments").iter().any(|argument| argument.kind() == "keyword_argument")
}
