//! Graphs and traces as text, JSON, Mermaid and DOT. Whatever a script holds stays text in each.

mod dot;
mod drawing;
pub mod json;
mod listing;
mod mermaid;
mod tree;

use std::path::Path;

pub use drawing::Drawing;
pub use listing::{folder_listing, graph_listing};
use snout_analysis::{Flow, Role};
pub use tree::{sources_tree, uses_tree};

use crate::Place;
use crate::graph::Node;

/// Spells a file's path for the reader.
pub type Paths<'a> = &'a dyn Fn(&Path) -> String;

/// The widest that a column of a table is padded to.
const WIDEST: usize = 48;

fn file_and_line(place: &Place, paths: Paths<'_>) -> String {
    format!("{}:{}", paths(&place.file), place.line)
}

/// Such as `FILTER price > 3`.
fn action(node: &Node) -> String {
    node.detail.as_ref().map_or_else(|| node.operator.clone(), |detail| format!("{} {detail}", node.operator))
}

/// Lines up all but the last cell of each row.
fn table<const N: usize>(rows: &[[String; N]]) -> Vec<String> {
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).filter(|width| *width <= WIDEST).max();
    let widths: [usize; N] = std::array::from_fn(|at| width(at).unwrap_or_default());
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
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
