//! What both of Pig's Python engines make of a `def`.

use tree_sitter::Node;

use super::{ScriptFile, ScriptFunction, parameters};
use crate::tree::{children, descendants, field_text, text_of};

/// The `def` that a statement is, under any decorators.
pub(super) fn definition(statement: Node<'_>) -> Option<Node<'_>> {
    let definition = statement.child_by_field_name("definition").unwrap_or(statement);
    (definition.kind() == "function_definition").then_some(definition)
}

/// A `def`'s name, and the function without its decorators. Without a docstring, the comment above it stands in.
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
    let first = *children(definition.child_by_field_name("body")?).first()?;
    let string =
        first.named_child(0).filter(|node| first.kind() == "expression_statement" && node.kind() == "string")?;
    let content = children(string).into_iter().find(|part| part.kind() == "string_content")?;
    let mut lines = text_of(content, text).lines().map(str::trim_end);
    let summary = lines.next()?.trim_start();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines.clone().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let all: Vec<&str> = [summary].into_iter().chain(lines.map(|line| line.get(margin..).unwrap_or(""))).collect();
    Some(all.join("\n").trim().to_owned())
}

/// The first construct that Python 2 does not have, and a phrase for it.
pub(super) fn python_3_syntax<'t>(root: Node<'t>, text: &str) -> Option<(Node<'t>, &'static str)> {
    let prints_by_function = text.contains("print_function");
    descendants(root).find_map(|node| {
        let phrase = match node.kind() {
            "string_start" if text_of(node, text).contains(['f', 'F']) => "f-strings",
            "type" if node.is_named() => "type annotations",
            "named_expression" => "`:=`",
            "nonlocal_statement" => "`nonlocal`",
            "keyword_separator" | "positional_separator" => "`*` or `/` among parameters",
            "async" => "`async`",
            "match_statement" => "`match`",
            "raise_statement" if node.child_by_field_name("cause").is_some() => "`raise ... from`",
            "call" if !prints_by_function && field_text(node, "function", text) == Some("print") => {
                let arguments = children(node.child_by_field_name("arguments")?);
                arguments.iter().find(|argument| argument.kind() == "keyword_argument")?;
                "keyword arguments to `print`"
            }
            _ => return None,
        };
        Some((node, phrase))
    })
}
