//! Reads Oozie's XML. Namespaces are ignored, because each release of Oozie has its own.

use std::path::Path;

use roxmltree::{Document, Node, ParsingOptions};
use snout_analysis::SourceFile;
use snout_syntax::{ColumnUnit, LineColumn, LineIndex, Severity};

use crate::launch::flow::Flow;

pub(super) fn parse<'t>(flow: &mut Flow<'_>, file: &'t SourceFile) -> Option<Document<'t>> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let error = match Document::parse_with_options(&file.text, options) {
        Ok(document) => return Some(document),
        Err(error) => error,
    };
    let position = LineColumn { line: error.pos().row - 1, column: error.pos().col - 1 };
    let offset = LineIndex::new(&file.text).offset(&file.text, position, ColumnUnit::Character).into();
    flow.report(Severity::Warning, file, offset..offset, format!("this launcher is not well-formed XML: {error}"));
    None
}

pub(super) fn children<'a, 't>(node: Node<'a, 't>, name: &str) -> Vec<Node<'a, 't>> {
    node.children().filter(|child| child.tag_name().name() == name).collect()
}

pub(super) fn child<'a, 't>(node: Node<'a, 't>, name: &str) -> Option<Node<'a, 't>> {
    node.children().find(|child| child.tag_name().name() == name)
}

/// An element's text, without comments and the white space around it.
pub(super) fn text(node: Node<'_, '_>) -> String {
    let whole: String = node.children().filter(Node::is_text).filter_map(|part| part.text()).collect();
    whole.trim().to_owned()
}

/// The names and values in the `<configuration>` or `<parameters>` below an element. One with no value is left out.
pub(super) fn section(parent: Node<'_, '_>, name: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for property in child(parent, name).map_or(vec![], |section| children(section, "property")) {
        if let (Some(name), Some(value)) = (child(property, "name"), child(property, "value")) {
            found.push((text(name), text(value)));
        }
    }
    found
}

/// The properties in a file such as `config-default.xml`.
pub(super) fn configuration_file(flow: &mut Flow<'_>, path: &Path) -> Vec<(String, String)> {
    let Some(file) = flow.open(path) else { return Vec::new() };
    match parse(flow, &file) {
        Some(document) => section(document.root(), "configuration"),
        None => Vec::new(),
    }
}
