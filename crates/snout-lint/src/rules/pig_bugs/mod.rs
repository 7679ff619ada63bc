//! Finds where a script meets a bug of its release of Pig. Each file has one bug, or a family with one cause.

mod block;
mod bug;
mod decided;
mod field_tracks;
mod jobs;
mod missed_cast;
mod null_effects;
mod null_keys;
mod rewrites;
mod search;
mod shown;
#[cfg(test)]
mod tests;
mod usage;

mod after_union;
mod as_with_two_readers;
mod bags_as_keys;
mod braced_parameter;
mod cast_in_place;
mod combiner;
mod constant_filter;
mod constant_join;
mod copied_field;
mod delayed_flatten;
mod filter_after_cogroup;
mod filter_before_casts;
mod forgotten_fields;
mod inner_bytearray;
mod javascript_arguments;
mod lost_caster;
mod merged_foreach;
mod nested_cross;
mod nested_limit;
mod otherwise_all;
mod pruned_block;
mod pruned_map;
mod region_offset;
mod scalar_without_schema;
mod secondary_key;
mod short_row;
mod skewed_join;
mod storers;
mod stream_after_split;
mod streamed_input;
mod tagged_file;
mod tuple_projection;
mod unread_alias;

use bug::{Bug, CallCheck, Check, NodeCheck, OperatorTest};
use search::Search;
use snout_analysis::Analysis;
use snout_data::Release;
use snout_plan::{Expr, ExprKind, NodeId, Operator};
use snout_syntax::Diagnostic;

/// In the order of the manual.
const BUGS: &[&Bug] = &[
    &braced_parameter::LONG_VALUE,
    &braced_parameter::JOINED_NAME,
    &tagged_file::BUG,
    &storers::WINDOWS_HEADER,
    &storers::LAST_KEY_REMOVED,
    &region_offset::BUG,
    &combiner::BUG,
    &javascript_arguments::BUG,
    &as_with_two_readers::BUG,
    &cast_in_place::BUG,
    &inner_bytearray::BUG,
    &lost_caster::MIXED,
    &lost_caster::FUNCTION_RESULT,
    &lost_caster::SECOND_COPY,
    &lost_caster::AFTER_SPLIT,
    &merged_foreach::BUG,
    &tuple_projection::BUG,
    &pruned_map::BUG,
    &scalar_without_schema::BUG,
    &short_row::BUG,
    &forgotten_fields::ARITHMETIC,
    &forgotten_fields::UNPADDED,
    &forgotten_fields::BESIDE_AS,
    &filter_after_cogroup::BUG,
    &filter_before_casts::BUG,
    &otherwise_all::BUG,
    &stream_after_split::BUG,
    &constant_join::BUG,
    &skewed_join::TUPLE_KEY,
    &skewed_join::COMPLEX_FIRST_COLUMN,
    &delayed_flatten::BUG,
    &after_union::BUG,
    &unread_alias::BUG,
    &pruned_block::BUG,
    &nested_limit::BUG,
    &constant_filter::BUG,
    &copied_field::IN_NESTED_FOREACH,
    &copied_field::IN_BAG,
    &copied_field::IN_FLATTENED_MAP,
    &nested_cross::OF_ONE_SOURCE,
    &nested_cross::OF_TWO_COPIES,
    &nested_cross::BEFORE_LIMIT,
    &secondary_key::ORDER_OF_CROSS,
    &secondary_key::NULL_KEYS,
    &streamed_input::BUG,
    &bags_as_keys::BUG,
];

/// The `pig-bug` warnings of a script on a release, apart from those that the analysis gives while it parses.
pub(crate) fn find(analysis: &Analysis, release: Release) -> Vec<Diagnostic> {
    let mut finder = Finder::new(analysis, release);
    for node in analysis.nodes() {
        if let Some(operator) = analysis.operator(node) {
            finder.visit(node, operator);
        }
    }
    finder.finish()
}

/// Does the work of [`find`] node by node. The rules' walk calls it, so that a long plan is read from memory only once.
pub(crate) struct Finder<'a> {
    search: Search<'a>,
    checks: Vec<NodeCheck>,
    waiting: Vec<(OperatorTest, NodeCheck)>,
    call_checks: Vec<CallCheck>,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(analysis: &'a Analysis, release: Release) -> Finder<'a> {
        let mut finder = Finder {
            search: Search::new(analysis, release),
            checks: Vec::new(),
            waiting: Vec::new(),
            call_checks: Vec::new(),
        };
        for bug in BUGS {
            match bug.check {
                _ if !finder.search.release_has(bug) => {}
                Check::Node(check) => finder.checks.push(check),
                Check::NodesFrom(test, check) => finder.waiting.push((test, check)),
                Check::Call(check) => finder.call_checks.push(check),
                Check::Script(check) => check(&mut finder.search),
                Check::WithItsFamily => {}
            }
        }
        finder
    }

    /// The nodes must come in order.
    pub(crate) fn visit(&mut self, node: NodeId, operator: &'a Operator) {
        if !self.search.jobs.is_needed(node) {
            return;
        }
        for (_, check) in self.waiting.extract_if(.., |(test, _)| test(operator)) {
            self.checks.push(check);
        }
        for check in &self.checks {
            check(&mut self.search, node, operator);
        }
        for expr in operator.expressions() {
            self.visit_calls(node, expr);
        }
    }

    fn visit_calls(&mut self, node: NodeId, expr: &'a Expr) {
        if let ExprKind::Call(_) = expr.kind {
            for check in &self.call_checks {
                check(&mut self.search, node, expr);
            }
        }
        for operand in expr.operands() {
            self.visit_calls(node, operand);
        }
    }

    pub(crate) fn finish(self) -> Vec<Diagnostic> {
        self.search.found
    }
}
