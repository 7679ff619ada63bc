//! Adds up the notes of all pipelines, and decides which mishaps the script's author would want to hear of.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use snout_data::Value;
use snout_plan::{Class, Expr, ExprKind, NodeId, Operator, Plan};
use snout_storage::InputFile;

use crate::NoticeKind;
use crate::mishap::{FlattenedWidth, Mishap, Occurrences, Searcher, Subject, Unmatched, counted};
use crate::notes::Notes;
use crate::pig_bugs::{DataBug, shifts_shuffled_datetime, shows_whole_rows, uses_concatenated_bytes};

/// A folder of many files with the same fault would otherwise give a warning for each.
const MOST_LOSSES: usize = 3;

#[derive(Default)]
pub(crate) struct Verdict {
    worded: Vec<(NodeId, NoticeKind)>,
    mishaps: BTreeMap<(NodeId, Subject), Occurrences>,
    matched: BTreeSet<(NodeId, String)>,
}

impl Verdict {
    pub(crate) fn add_misreadings(&mut self, load: NodeId, texts: impl IntoIterator<Item = String>) {
        for text in texts {
            self.worded.push((load, NoticeKind::MisreadFile(text)));
        }
    }

    /// `source` is the statement that gave the pipeline's rows, and `files` are those that it loads.
    pub(crate) fn add(&mut self, mut notes: Notes, source: NodeId, files: &[InputFile], stopped_early: bool) {
        if stopped_early {
            notes.keep_first_task();
        }
        notes.keep_causes(source);
        for (statement, occurrences) in notes.occurrences(files, stopped_early) {
            match self.mishaps.entry((statement, occurrences.mishap.subject())) {
                Entry::Vacant(slot) => drop(slot.insert(occurrences)),
                Entry::Occupied(mut known) => {
                    known.get_mut().count += occurrences.count;
                    known.get_mut().is_partial |= stopped_early;
                }
            }
        }
        self.matched.append(&mut notes.matched);
        let unshown = notes.losses.len().saturating_sub(MOST_LOSSES) as u64;
        let mut losses: Vec<String> = notes.losses.into_values().take(MOST_LOSSES).collect();
        if let (Some(last), 1..) = (losses.last_mut(), unshown) {
            last.push_str(&format!(" (and {} like this)", counted(unshown, "more warning")));
        }
        self.add_misreadings(source, losses);
    }

    pub(crate) fn into_notices(self, plan: &Plan) -> Vec<(NodeId, NoticeKind)> {
        let mut notices = self.worded.clone();
        // The statements come in order, so a FLATTEN is met before the JOIN that its rows reach.
        let mut has_shifted = false;
        for ((statement, _), occurrences) in &self.mishaps {
            let matters = match &occurrences.mishap {
                Mishap::FlattenedWidth(FlattenedWidth { tuple: None, column: Some(column), .. }) => {
                    !drops_nulls(plan, *statement, *column)
                }
                Mishap::JoinedWidth { .. } => !has_shifted,
                Mishap::KeptQuotes { .. } => !may_remove_quotes(plan),
                Mishap::PigBug(DataBug::LostRegion) => shifts_shuffled_datetime(plan, *statement),
                Mishap::PigBug(DataBug::EmptyConcat) => uses_concatenated_bytes(plan, *statement),
                Mishap::PigBug(DataBug::ExtraFields) => shows_whole_rows(plan, *statement),
                Mishap::Unmatched(unmatched) => !occurrences.is_partial && self.is_futile(unmatched, *statement, plan),
                _ => true,
            };
            if matters {
                has_shifted |= matches!(occurrences.mishap, Mishap::FlattenedWidth(_));
                notices.push((*statement, NoticeKind::Mishap(occurrences.clone())));
            }
        }
        notices
    }

    /// Whether a pattern matched nothing in the whole run, although the script counts on a match.
    fn is_futile(&self, unmatched: &Unmatched, statement: NodeId, plan: &Plan) -> bool {
        if self.matched.contains(&(statement, unmatched.pattern.clone())) {
            return false;
        }
        let operator = &*plan[statement].operator;
        let is_excluded = |expr: &&Expr| excludes(expr, &unmatched.pattern);
        if unmatched.searcher == Searcher::Matches && operator.expressions().iter().any(is_excluded) {
            return false;
        }
        if unmatched.is_near_miss {
            return true;
        }
        match unmatched.searcher {
            // A FILTER that keeps nothing has a warning of its own, and a sample need not fill every category.
            Searcher::Matches => {
                !matches!(operator, Operator::Filter(_)) && !self.matched.iter().any(|(node, _)| *node == statement)
            }
            Searcher::Function(_) | Searcher::Loader => true,
        }
    }
}

/// Whether the pattern stands under a NOT, where no match means that the data is clean.
fn excludes(expr: &Expr, pattern: &str) -> bool {
    let is_pattern =
        |part: &Expr| matches!(&part.kind, ExprKind::Constant(Value::Chararray(text)) if &**text == pattern);
    expr.find(&|part| matches!(&part.kind, ExprKind::Not(inside) if inside.find(&is_pattern).is_some())).is_some()
}

/// Whether the script mentions a quote or calls a function, and so may deal with the quotes itself.
fn may_remove_quotes(plan: &Plan) -> bool {
    let mut expressions = plan.nodes.iter().flat_map(|node| node.operator.expressions());
    expressions.any(|expr| expr.find(&may_remove_quote).is_some())
}

fn may_remove_quote(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(Value::Chararray(text)) => text.contains('"'),
        ExprKind::Call(call) => !matches!(call.function, Class::Bundled(function) if function.aggregate().is_some()),
        _ => false,
    }
}

/// Whether every reader of a node filters out the rows that have null in a column, before anything else sees them.
fn drops_nulls(plan: &Plan, node: NodeId, column: usize) -> bool {
    let mut pending = vec![(node, column)];
    while let Some((node, column)) = pending.pop() {
        let readers = plan.readers(node);
        if readers.is_empty() {
            return false;
        }
        for (id, reader) in readers {
            match &*reader.operator {
                Operator::Filter(condition) if rejects_null(condition, column) => {}
                Operator::Filter(_) => pending.push((id, column)),
                Operator::Foreach(foreach) => {
                    let mut single = foreach.items.iter().take_while(|item| !item.flatten);
                    let Some(copy) = single.position(|item| is_column(&item.value, column)) else { return false };
                    pending.push((id, copy));
                }
                _ => return false,
            }
        }
    }
    true
}

fn rejects_null(condition: &Expr, column: usize) -> bool {
    match &condition.kind {
        ExprKind::And(all) => all.iter().any(|part| rejects_null(part, column)),
        ExprKind::Not(inside) => matches!(&inside.kind, ExprKind::IsNull(value) if is_column(value, column)),
        ExprKind::Compare { left, right, .. } => is_column(left, column) || is_column(right, column),
        ExprKind::Matches { text, .. } => is_column(text, column),
        _ => false,
    }
}

fn is_column(expr: &Expr, column: usize) -> bool {
    match &expr.kind {
        ExprKind::Cast(of) => is_column(of, column),
        kind => *kind == ExprKind::Column(column),
    }
}
