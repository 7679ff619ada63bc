//! Keeps track of whether each constant pattern ever matches.

use snout_data::Value;
use snout_data::batch::{Batch, Cell, Column};
use snout_functions::regex::JavaRegex;

use super::{Evaluator, Scope};
use crate::graph::{Call, Expr, ExprOp};
use crate::mishap::{Mishap, Searcher, Unmatched, excerpt};

/// How many values at the start of the input are searched for a sign of what the pattern was meant to do.
const MOST_SEARCHED: usize = 1000;

impl Evaluator<'_> {
    /// `truths` are those that MATCHES gave for `texts`.
    pub(super) fn check_matches(&mut self, pattern: &Expr, texts: &Column, truths: &[Option<bool>], scope: &Scope<'_>) {
        if let ExprOp::Constant(Value::Chararray(pattern)) = &pattern.kind {
            self.check_pattern(pattern, Searcher::Matches, texts, truths.contains(&Some(true)), scope);
        }
    }

    pub(super) fn check_extraction(&mut self, call: &Call, arguments: &Batch, results: &Column, scope: &Scope<'_>) {
        if let Some(Some(Value::Chararray(pattern))) = call.constants.get(1)
            && call.function.extracts_by_pattern()
        {
            let results = results.cells(scope.len());
            let has_matched = (0..scope.len()).any(|row| !results.get(row).is_null());
            let searcher = Searcher::Function(call.function.simple_name());
            self.check_pattern(pattern, searcher, &arguments.column(0), has_matched, scope);
        }
    }

    fn check_pattern(
        &mut self,
        pattern: &str,
        searcher: Searcher,
        texts: &Column,
        has_matched: bool,
        scope: &Scope<'_>,
    ) {
        if has_matched {
            return self.observed.matched.push(pattern.to_owned());
        }
        let cells = texts.cells(scope.len());
        let mut filled = (0..scope.len()).filter(|&row| !cells.get(row).is_null());
        let Some(first) = filled.next() else { return };
        let count = 1 + filled.count();
        let near_miss = if self.is_in_first_task { partial_match(pattern, texts, scope.len()) } else { None };
        let row = near_miss.unwrap_or(first);
        let (value, is_near_miss) = (excerpt(&texts.value(row)), near_miss.is_some());
        let unmatched = Unmatched { pattern: pattern.to_owned(), searcher, value, is_near_miss };
        self.observe(Mishap::Unmatched(unmatched), count, scope.origin(row));
    }
}

/// The first row in which the pattern finds a part of the text, but neither all of it nor nothing.
fn partial_match(pattern: &str, texts: &Column, len: usize) -> Option<usize> {
    // A pattern that is already open at both ends gains nothing from the advice.
    if pattern.starts_with(".*") && pattern.ends_with(".*") {
        return None;
    }
    let (regex, cells) = (JavaRegex::new(pattern).ok()?, texts.cells(len));
    for row in 0..len.min(MOST_SEARCHED) {
        let Cell::Chararray(text) = cells.get(row) else { continue };
        let Some(groups) = regex.find_groups(text).ok()? else { continue };
        if groups.get(0).is_some_and(|found| !found.is_empty() && found.len() < text.len()) {
            return Some(row);
        }
    }
    None
}
