//! Finds the names that an expression is written with. The plan has only the positions that they resolve to.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Reference, Target};
use snout_plan::{Expr, NodeId};

/// Each statement's references in the order of the text. A statement's are sorted when a rule first asks for them.
pub(crate) struct SortedReferences<'a> {
    analysis: &'a Analysis,
    by_statement: FxHashMap<usize, Vec<&'a Reference>>,
}

impl<'a> SortedReferences<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> SortedReferences<'a> {
        SortedReferences { analysis, by_statement: FxHashMap::default() }
    }

    /// The relations, columns and functions that are named in an expression of a node.
    pub(crate) fn within(&mut self, node: NodeId, expr: &Expr) -> &[&'a Reference] {
        let analysis = self.analysis;
        let all = self.by_statement.entry(analysis.statement_of(node)).or_insert_with(|| sorted(analysis, node));
        let start = all.partition_point(|reference| reference.range.start() < expr.range.start());
        let end = all.partition_point(|reference| reference.range.start() < expr.range.end());
        &all[start..end]
    }

    /// The column, field or nested alias with which an expression ends, such as `line` in `(chararray)log.line`.
    pub(crate) fn final_name(&mut self, node: NodeId, expr: &Expr) -> Option<&'a str> {
        let last = *self.within(node, expr).last()?;
        if last.range.end() != expr.range.end() || !matches!(last.target, Target::Field(_) | Target::Local(_)) {
            return None;
        }
        Some(&self.analysis.placed(node).text()[last.range])
    }
}

fn sorted(analysis: &Analysis, node: NodeId) -> Vec<&Reference> {
    let Some(checked) = &analysis.placed(node).checked else { return Vec::new() };
    let mut references = Vec::from_iter(&checked.references);
    references.sort_by_key(|reference| reference.range.start());
    references
}
