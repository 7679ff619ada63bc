//! Values that a function returned although it declares another type.
//!
//! Pig passes them on as they are, so they print well and fail only where something relies on the type.

use snout_data::{Field, Type, Value};
use snout_diagnostic::Code;
use snout_plan::{NodeId, Operator, Plan};

use crate::fault::quote;
use crate::graph::{Graph, Stage};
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

    /// The misfit that is among the values which a stage failed on. Where those are not known, any may be the cause.
    fn behind(&self, failed_on: Option<&str>) -> Option<&Misfit> {
        let Some(failed_on) = failed_on else { return self.0.first() };
        let seen = self.0.iter().find(|misfit| failed_on.contains(&misfit.shown));
        let has_more_than_kept = self.0.len() == MOST_KEPT;
        seen.or(if has_more_than_kept { self.0.first() } else { None })
    }
}

fn misfit_in(value: &Value, declared: &Type) -> Option<Misfit> {
    match (value, declared) {
        (Value::Null, _) => None,
        _ if declared.is_untyped() || declared.unseen_cause().is_some() => None,
        (Value::Tuple(cells), Type::Tuple(_)) => misfit_in_row(cells, declared),
        (Value::Bag(bag), Type::Bag(_)) => bag.rows().find_map(|row| misfit_in_row(row, declared)),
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

/// `declared` is the type of the tuple, or of its bag.
fn misfit_in_row(cells: &[Value], declared: &Type) -> Option<Misfit> {
    let fields: &[Field] = declared.fields()?;
    cells.iter().zip(fields).find_map(|(cell, field)| misfit_in(cell, &field.ty))
}

/// Moves a failure to the function that returned the wrong type, if such a value has led to it.
pub(crate) fn blame_misfit(plan: &Plan, graph: &Graph, error: Error) -> Error {
    let Some(failed) = error.statement.as_ref().filter(|_| error.kind == ErrorKind::Failed) else { return error };
    let feeds_failure = plan.upstream(&[failed.node]);
    for call in graph.hosted.iter().filter(|call| feeds_failure.contains(&call.statement)) {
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
        let computes_with_it = |stage: &Stage| {
            let reader = &plan[stage.statement];
            reader.inputs.contains(&call.statement) && !matches!(*reader.operator, Operator::Store(_))
        };
        if graph.stages.iter().any(computes_with_it) {
            let message = format!(
                "{}; Pig does not convert it, so later functions may give null or fail",
                misfit.returned_by(&call.name)
            );
            notices.push((call.statement, NoticeKind::Other { code: Code::WrongResultType, message }));
        }
    }
    notices
}
