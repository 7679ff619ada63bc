//! Values that a function returned although it declares another type.
//!
//! Pig passes them on as they are, so they print well and fail only where something relies on the type.

use snout_data::{Field, Type, Value};
use snout_diagnostic::Code;
use snout_plan::{NodeId, Operator, Plan};

use crate::fault::quote;
use crate::graph::{Graph, Step};
use crate::{Error, ErrorKind, NoticeKind, Statement};

const MOST_KEPT: usize = 32;

#[derive(Default)]
pub(super) struct Misfits(Vec<Misfit>);

struct Misfit {
    shown: String,
    found: &'static str,
    declared: &'static str,
    is_number_for_number: bool,
}

impl Misfit {
    fn returned_by(&self, function: &str) -> String {
        let Misfit { shown, found, declared, .. } = self;
        format!("`{function}` returned `{shown}`, which is of type {found} and not the {declared} that it declares")
    }
}

impl Misfits {
    pub(super) fn look_through(&mut self, results: &[Value], declared: &Type) {
        for result in results {
            if self.0.len() == MOST_KEPT {
                return;
            }
            self.0.extend(misfit_in(result, declared));
        }
    }

    /// The one that is among the values which a step failed on. Where those are not known, any may be the cause.
    fn behind(&self, failed_on: Option<&str>) -> Option<&Misfit> {
        let Some(failed_on) = failed_on else { return self.0.first() };
        let seen = self.0.iter().find(|misfit| failed_on.contains(&misfit.shown));
        let has_more_than_kept = self.0.len() == MOST_KEPT;
        seen.or(if has_more_than_kept { self.0.first() } else { None })
    }
}

fn misfit_in(value: &Value, declared: &Type) -> Option<Misfit> {
    let in_row = |cells: &[Value]| {
        let fields: &[Field] = declared.fields()?;
        cells.iter().zip(fields).find_map(|(cell, field)| misfit_in(cell, &field.ty))
    };
    match (value, declared) {
        (Value::Null, _) => None,
        _ if declared.is_untyped() || declared.unseen_cause().is_some() => None,
        (Value::Tuple(cells), Type::Tuple(_)) => in_row(cells),
        (Value::Bag(bag), Type::Bag(_)) => bag.rows().find_map(in_row),
        _ if value.type_name() == declared.keyword() => None,
        _ => {
            let is_number = matches!(value, Value::Int(_) | Value::Long(_) | Value::Float(_) | Value::Double(_));
            Some(Misfit {
                shown: quote(value),
                found: value.type_name(),
                declared: declared.keyword(),
                is_number_for_number: is_number && declared.numeric_rank().is_some(),
            })
        }
    }
}

/// Moves a failure to the function that returned the wrong type, if such a value has led to it.
pub(crate) fn blame_misfit(plan: &Plan, graph: &Graph, error: Error) -> Error {
    let Some(failed) = error.statement.as_ref().filter(|_| error.kind == ErrorKind::Failed) else { return error };
    let feeds_failure = upstream(plan, failed.node);
    for call in graph.hosted.iter().filter(|call| feeds_failure[call.statement.0 as usize]) {
        let misfits = call.misfits.lock();
        let Some(misfit) = misfits.behind(error.value.as_deref()) else { continue };
        let (cause, line) = (misfit.returned_by(&call.name), failed.origin.line);
        let message = format!("{cause}; after that, on line {line}, {}", error.message);
        let statement = Some(Box::new(Statement::new(call.statement, &plan[call.statement])));
        return Error { message, statement, ..error };
    }
    error
}

/// Warns of misfits that a later statement computes with, since Pig's own functions often make null of them.
pub(crate) fn misfit_notices(plan: &Plan, graph: &Graph) -> Vec<(NodeId, NoticeKind)> {
    let mut notices = Vec::new();
    for call in &graph.hosted {
        let misfits = call.misfits.lock();
        // A number of another width prints the same, and fails the job wherever it matters.
        let Some(misfit) = misfits.0.iter().find(|misfit| !misfit.is_number_for_number) else { continue };
        let computes_with_it = |step: &Step| {
            let reader = &plan[step.statement];
            reader.inputs.contains(&call.statement) && !matches!(*reader.operator, Operator::Store(_))
        };
        if graph.steps.iter().any(computes_with_it) {
            let message = format!(
                "{}; Pig does not convert it, so later functions may give null or fail",
                misfit.returned_by(&call.name)
            );
            notices.push((call.statement, NoticeKind::Other { code: Code::WrongResultType, message }));
        }
    }
    notices
}

/// For each node, whether it is `last` or is read on the way to it.
fn upstream(plan: &Plan, last: NodeId) -> Vec<bool> {
    let mut reached = vec![false; plan.nodes.len()];
    reached[last.0 as usize] = true;
    for (index, node) in plan.nodes.iter().enumerate().rev() {
        if reached[index] {
            for input in node.inputs.iter().chain(&node.scalars) {
                reached[input.0 as usize] = true;
            }
        }
    }
    reached
}
