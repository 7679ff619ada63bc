//! Helpers for tree-sitter trees, shared by all the languages.

use snout_syntax::{TextRange, TextSize};
use tree_sitter::{Node, Parser, Tree};

pub(crate) fn parse(grammar: impl Into<tree_sitter::Language>, text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).expect("the grammars are built for this version of tree-sitter");
    parser.parse(text, None).expect("nothing cancels the parser")
}

pub(crate) fn text_of<'a>(node: Node<'_>, text: &'a str) -> &'a str {
    &text[node.byte_range()]
}

pub(crate) fn field_text<'a>(node: Node<'_>, field: &str, text: &'a str) -> Option<&'a str> {
    node.child_by_field_name(field).map(|child| text_of(child, text))
}

/// The named children of a field, or none if the node lacks the field.
pub(crate) fn field_children<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}

pub(crate) fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node).into_iter().find(|child| child.kind() == kind)
}

pub(crate) fn range_of(node: Node<'_>) -> TextRange {
    range(node.start_byte(), node.end_byte())
}

pub(crate) fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}

/// The named children that are not comments.
pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// A node and all below it, in the order of the text.
pub(crate) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    std::iter::successors(Some(node), move |_| {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return None;
                }
            }
        }
        Some(cursor.node())
    })
}

/// Each child that is not a comment, with the text of the comments directly above it.
pub(crate) fn commented_children<'t>(node: Node<'t>, text: &str) -> Vec<(Node<'t>, String)> {
    let mut found = Vec::new();
    let mut comments: Vec<&str> = Vec::new();
    let mut last_row = None;
    for child in node.named_children(&mut node.walk()) {
        let row = child.start_position().row;
        if last_row.is_some_and(|last| row > last + 1) {
            comments.clear();
        }
        if !child.kind().ends_with("comment") {
            found.push((child, comment_text(&std::mem::take(&mut comments).join("\n"))));
        } else if last_row != Some(row) && !text_of(child, text).starts_with("#!") {
            comments.push(text_of(child, text));
        }
        last_row = Some(child.end_position().row);
    }
    found
}

/// The text of a comment, without the comment markers on its lines.
pub(crate) fn comment_text(comment: &str) -> String {
    let mut lines = Vec::new();
    for line in comment.lines() {
        let line = line.trim();
        let line = line.strip_suffix("*/").unwrap_or(line).trim_start_matches(['#', '/', '*']);
        lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
    }
    lines.join("\n").trim().to_owned()
}
