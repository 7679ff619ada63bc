//! What the readers of all languages need of a tree-sitter tree.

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
                cursor.goto_parent().then_some(())?;
            }
        }
        Some(cursor.node())
    })
}

/// Each child that is not a comment, with the words of the comments that stand directly above it.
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

/// The words of a comment, without the marks that begin and end it and its lines.
pub(crate) fn comment_text(comment: &str) -> String {
    let lines = comment.lines().map(|line| {
        let line = line.trim();
        let line = line.strip_suffix("*/").unwrap_or(line).trim_start_matches(['#', '/', '*']);
        line.strip_prefix(' ').unwrap_or(line).trim_end()
    });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}
