//! Graphs and traces as text, JSON, Mermaid and DOT. Text from a script is escaped for each format.

mod columns;
mod dot;
mod drawing;
mod file_names;
pub mod json;
mod listing;
mod mermaid;
mod tree;

use std::path::Path;

pub use drawing::Drawing;
pub use listing::{folder_listing, graph_listing};
use snout_analysis::{Flow, Role};
use snout_syntax::TableLayout;
pub use tree::{sources_tree, trace_listing, uses_tree};

use crate::SourcePosition;
use crate::graph::{EdgeKind, Node};

/// Spells a file's path for the reader.
pub type Paths<'a> = &'a dyn Fn(&Path) -> String;

/// The widest that a column of a table is padded to.
const WIDEST: usize = 48;

fn file_and_line(at: &SourcePosition, paths: Paths<'_>) -> String {
    format!("{}:{}", paths(&at.file), at.line)
}

/// Such as `FILTER price > 3`.
fn action(node: &Node) -> String {
    match &node.detail {
        Some(detail) => format!("{} {detail}", node.operator),
        None => node.operator.clone(),
    }
}

fn parameter_line(name: &str, default: Option<&str>) -> String {
    match default {
        Some(default) => format!("${name} = {default}"),
        None => format!("${name}"),
    }
}

/// An edge that carries rows is the usual kind, and has no label.
fn edge_label(kind: EdgeKind) -> Option<&'static str> {
    match kind {
        EdgeKind::Rows => None,
        EdgeKind::Scalar => Some("scalar"),
        EdgeKind::Stored => Some("stored"),
        EdgeKind::Possible => Some("possible"),
    }
}

/// Lines up all but the last cell of each row.
fn table<const N: usize>(rows: &[[String; N]]) -> Vec<String> {
    let layout = TableLayout::fitting_up_to(WIDEST, rows);
    rows.iter().map(|row| layout.plain_row(row)).collect()
}

fn flow_name(flow: Flow) -> &'static str {
    match flow {
        Flow::Copied => "copied",
        Flow::Cast => "cast",
        Flow::Computed => "computed",
        Flow::Possible => "possible",
    }
}

fn role_name(role: Option<Role>) -> &'static str {
    match role {
        None => "dump",
        Some(Role::Filter) => "filter",
        Some(Role::Assertion) => "assertion",
        Some(Role::JoinKey) => "join key",
        Some(Role::GroupKey) => "group key",
        Some(Role::SortKey) => "sort key",
        Some(Role::Distinct) => "distinct",
        Some(Role::Size) => "size",
        Some(Role::Counted) => "null test",
    }
}
