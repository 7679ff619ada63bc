//! Tells the author of a test what to supply in place of code or data that snout cannot see.

use snout_analysis::Analysis;
use snout_data::{Name, Unseen};
use snout_plan::{Class, NodeId, Operator};

use crate::dependencies::loaded;
use crate::runnable::{called, find_expression, inputs};
use crate::session::Session;
use crate::stopped::{Refusal, Stopped, span_of};

/// Refuses a function or loader that is known not to be on this machine, for which starting Java would not help.
pub(super) fn absent_code(session: &Session<'_>, needed: &[NodeId]) -> Option<Stopped> {
    let analysis = session.analysis();
    // A backtick command may give the path of a jar.
    if analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::Command(_))) {
        return None;
    }
    for &node in needed {
        if let Some((name, remedy)) = absent_class(analysis, &session.plan()[node].operator) {
            let refusal = Refusal::Unsupported(format!("`{name}` is not on this machine"));
            return Some(refusal.at_span(analysis, span_of(analysis, node), Some(&remedy)));
        }
    }
    None
}

/// The first unseen class that an operator uses, and what a test can do about it.
fn absent_class<'a>(analysis: &Analysis, operator: &'a Operator) -> Option<(&'a Name, String)> {
    if let Operator::Load(load) = operator
        && let Class::User(name) = &load.loader.class
    {
        let is_absent = is_unseen(analysis, Unseen::Loader(name.clone()));
        return is_absent.then_some((name, "put its rows under `given`".to_owned()));
    }
    let call = find_expression(operator, |expr| match called(expr) {
        Some(name) => is_unseen(analysis, Unseen::Function(name.clone())),
        None => false,
    })?;
    let name = called(call)?;
    Some((name, format!("write a stub for it, such as `stub.\"{name}\" = {{ returns = … }}`")))
}

fn is_unseen(analysis: &Analysis, cause: Unseen) -> bool {
    analysis.unseen.iter().any(|(known, _)| **known == cause)
}

/// The likely reason why a statement is unchecked: absent code, absent data, or else the cause that the plan records.
pub(super) fn unseen_cause(session: &Session<'_>, needed: &[NodeId]) -> Option<Stopped> {
    if let Some(absent) = absent_code(session, needed) {
        return Some(absent);
    }
    let (analysis, plan) = (session.analysis(), session.plan());
    for &node in needed {
        if let Some((path, folder)) = loaded(&plan[node])
            && let Err(absent) = inputs(session, node, path, folder)
        {
            return Some(absent);
        }
    }
    for &node in needed {
        let Some(cause) = cause_in(&plan[node].operator) else { continue };
        let (what, name, remedy) = match cause {
            Unseen::Function(name) => ("the result of", name, "write a stub for it, with a `schema`"),
            Unseen::Data(name) | Unseen::Loader(name) => ("the columns of", name, "give its rows with a `schema`"),
            Unseen::File(name) | Unseen::Macro(name) => ("what is in", name, "give this relation rows with a `schema`"),
            _ => return None,
        };
        let refusal = Refusal::Unsupported(format!("this needs {what} `{name}`, which snout cannot see"));
        return Some(refusal.at_span(analysis, span_of(analysis, node), Some(remedy)));
    }
    None
}

/// Why an operator, or the first such expression in it, is unchecked.
fn cause_in(operator: &Operator) -> Option<&Unseen> {
    if let Operator::Unchecked(cause) = operator {
        return Some(cause);
    }
    Some(find_expression(operator, |expr| expr.kind.is_unchecked())?.ty.unseen_cause()?)
}
