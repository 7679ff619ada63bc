//! Reads the input rows off a solution, and fills its large groups with copies of the rows behind one member.
//!
//! The copies differ in each cell that may differ, so that they get through a DISTINCT and find their own partners.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use snout_data::{Name, Tuple, Value};
use snout_plan::Plan;

use super::operators::{Derivation, InputRow};
use crate::search::{Assignment, Term, TermId, stepped};
use crate::{ChosenCall, InputRows};

/// No more copies are made once there are this many rows.
const MOST_ROWS: usize = 45_000;
/// The first of these that the demands allow is the step to the first copy. A long one keeps clear of other rows.
const FIRST_STEPS: [i64; 2] = [100, 1];

/// The rows behind one member.
struct Template {
    terms: BTreeSet<TermId>,
    copies: usize,
    /// The variables that differ from copy to copy, each with its first step.
    varying: Vec<(usize, i64)>,
}

impl Template {
    fn is_within(&self, other: &Template) -> bool {
        self.terms.len() < other.terms.len() && self.terms.is_subset(&other.terms)
    }
}

pub(super) fn rows_and_calls(
    plan: &Plan,
    derivation: &Derivation<'_>,
    mut assignment: Assignment<'_, '_>,
) -> (InputRows, Vec<ChosenCall>) {
    let mut templates = Vec::new();
    for &(row, copies) in &derivation.layout.templates {
        let rows = derivation.layout.own_rows(plan, row);
        let terms = rows.iter().flat_map(|row| derivation.terms[row].clone()).collect();
        let varying = varying(derivation, &terms, copies, &mut assignment);
        templates.push(Template { terms, copies, varying });
    }
    let problem = &derivation.problem;
    let mut reader = Reader {
        derivation,
        assignment,
        chosen: (0..problem.next_id()).filter(|term| matches!(problem[*term], Term::Chosen { .. })).collect(),
        rows: InputRows::new(),
        calls: Vec::new(),
        called: FxHashSet::default(),
    };
    reader.read(None, &Vec::from_iter(&templates));
    (reader.rows, reader.calls)
}

fn varying(
    derivation: &Derivation<'_>,
    terms: &BTreeSet<TermId>,
    copies: usize,
    assignment: &mut Assignment<'_, '_>,
) -> Vec<(usize, i64)> {
    let problem = &derivation.problem;
    let mut variables: BTreeSet<_> = terms.iter().filter_map(|term| problem[*term].variable()).collect();
    for term in (0..problem.next_id()).filter(|term| !terms.contains(term)) {
        if let Some(shared) = problem[term].variable() {
            variables.remove(&shared);
        }
    }
    let (broken, mut varying) = (assignment.broken_count(), Vec::new());
    for variable in variables {
        let value = assignment.variable(variable).clone();
        let mut is_allowed = |step: i64| {
            assignment.set([(variable, stepped(&value, step))]);
            assignment.broken_count() <= broken
        };
        let first_step = FIRST_STEPS.into_iter().find(|step| is_allowed(*step) && is_allowed(step + copies as i64 - 1));
        varying.extend(first_step.map(|step| (variable, step)));
        assignment.set([(variable, value)]);
    }
    varying
}

struct Reader<'a, 'p> {
    derivation: &'a Derivation<'p>,
    assignment: Assignment<'a, 'p>,
    chosen: Vec<TermId>,
    rows: InputRows,
    calls: Vec<ChosenCall>,
    called: FxHashSet<(Name, Tuple)>,
}

impl Reader<'_, '_> {
    /// Reads the rows of a template, or else all rows, and then the copies of the `inner` templates.
    fn read(&mut self, template: Option<&Template>, inner: &[&Template]) {
        for (load, source) in &self.derivation.rows {
            if let InputRow::Blanks(cells) = source
                && template.is_none_or(|template| cells.iter().any(|cell| template.terms.contains(cell)))
            {
                let row = self.tuple(cells);
                self.rows.entry(*load).or_default().push(row);
            }
        }
        self.read_calls();
        for outermost in inner.iter().filter(|template| !inner.iter().any(|other| template.is_within(other))) {
            let within: Vec<_> = inner.iter().copied().filter(|other| other.is_within(outermost)).collect();
            self.copy(outermost, &within);
        }
    }

    fn copy(&mut self, template: &Template, inner: &[&Template]) {
        let originals: Vec<(usize, Value)> = template
            .varying
            .iter()
            .map(|(variable, _)| (*variable, self.assignment.variable(*variable).clone()))
            .collect();
        for copy in 0..template.copies as i64 {
            if self.rows.values().map(Vec::len).sum::<usize>() >= MOST_ROWS {
                break;
            }
            let steps = template.varying.iter().map(|(_, first_step)| first_step + copy);
            let changes =
                originals.iter().zip(steps).map(|((variable, value), step)| (*variable, stepped(value, step)));
            self.assignment.set(changes);
            self.read(Some(template), inner);
        }
        self.assignment.set(originals);
    }

    fn read_calls(&mut self) {
        for &term in &self.chosen {
            let Term::Chosen { function, arguments, ty, .. } = &self.derivation.problem[term] else { continue };
            let arguments = self.tuple(arguments);
            if self.called.insert((function.clone(), arguments.clone())) {
                let (function, result) = (function.clone(), self.assignment.value(term));
                self.calls.push(ChosenCall { function, arguments, result, result_type: (*ty).clone() });
            }
        }
    }

    fn tuple(&self, terms: &[TermId]) -> Tuple {
        terms.iter().map(|term| self.assignment.value(*term)).collect()
    }
}
