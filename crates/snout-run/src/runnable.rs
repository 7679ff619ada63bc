//! What a preview must have before it starts. Unlike a run, it checks only the statements that it needs.

use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Analysis, Target};
use snout_data::{Name, Unseen};
use snout_exec::Stubs;
use snout_plan::{Class, Expr, ExprKind, Load, NodeId, Operator, Plan, Store};
use snout_project::Finding;
use snout_storage::{FileError, InputFile};
use snout_syntax::{Code, Diagnostic, Span};

use crate::dependencies::loaded;
use crate::session::Session;
use crate::stopped::{Missing, Refusal, Stopped, span_of};

/// Refuses mistakes, unset parameters, untrusted code and absent data. Gives the files that the nodes load.
pub(crate) fn require_runnable(
    session: &Session<'_>,
    plan: &Plan,
    nodes: &[NodeId],
) -> Result<Vec<InputFile>, Stopped> {
    session.require_sound(nodes)?;
    let mut needed = plan.upstream(nodes);
    needed.retain(|&node| !matches!(*plan[node].operator, Operator::Rows(_)));
    needed.sort_unstable();
    for &node in &needed {
        require_complete_and_trusted(session, plan, node)?;
    }
    // This comes first, so that nobody is asked for data that could not be used.
    session.check_support(plan, nodes)?;
    let mut files = vec![];
    for node in needed {
        if let Some((path, folder)) = loaded(&plan[node]) {
            files.extend(inputs(session, node, path, folder)?);
        }
    }
    Ok(files)
}

fn require_complete_and_trusted(session: &Session<'_>, plan: &Plan, node: NodeId) -> Result<(), Stopped> {
    let analysis = session.analysis();
    let refusal = match first_unset(analysis, plan, node).as_deref() {
        Some(Unseen::Command(line)) => Refusal::NeedsTrust(format!("this needs the output of the command `{line}`")),
        Some(Unseen::Parameter(name)) => {
            let message = format!("the parameter `{name}` has no value; set it under `[params]` in snout.toml");
            return Err(needs(analysis, span_of(analysis, node), Missing::Parameter(name.to_string()), message));
        }
        Some(_) => Refusal::Failed("this template must be filled in before the statement can run".into()),
        None => match users_code(analysis, plan, node) {
            Some(code) if !session.context.trust => Refusal::NeedsTrust(format!("this would run `{code}`")),
            _ => return Ok(()),
        },
    };
    Err(refusal.at_span(analysis, span_of(analysis, node), None))
}

/// Whether a node runs the user's code, or needs the output of a backtick command.
pub(crate) fn needs_trust(analysis: &Analysis, plan: &Plan, node: NodeId) -> bool {
    matches!(first_unset(analysis, plan, node).as_deref(), Some(Unseen::Command(_)))
        || users_code(analysis, plan, node).is_some()
}

/// The first parameter, command or template without a value in a node's statement, or in a DEFINE that it uses.
fn first_unset(analysis: &Analysis, plan: &Plan, node: NodeId) -> Option<Arc<Unseen>> {
    if let Operator::Unchecked(cause @ (Unseen::Parameter(_) | Unseen::Command(_))) = &*plan[node].operator {
        return Some(Arc::new(cause.clone()));
    }
    analysis.first_unset_in_statement(analysis.statement_of(node))
}

/// The command or class of the user's that a node would run.
pub(crate) fn users_code<'a>(analysis: &'a Analysis, plan: &'a Plan, node: NodeId) -> Option<&'a str> {
    match &*plan[node].operator {
        Operator::Stream(stream) => Some(&stream.command),
        Operator::Rows(_) => None,
        Operator::Load(Load { loader: call, .. }) | Operator::Store(Store { storer: call, .. }) => match &call.class {
            Class::User(name) => Some(name),
            Class::Bundled(_) => None,
        },
        operator => {
            let first = find_expression(operator, |expr| expr.kind.is_unchecked() || called(expr).is_some())?;
            match called(first) {
                Some(name) => Some(name),
                // An unchecked expression may have held a call.
                None => first_user_function(analysis, node),
            }
        }
    }
}

fn first_user_function(analysis: &Analysis, node: NodeId) -> Option<&str> {
    for reference in &analysis.placed(node).checked.as_ref()?.references {
        if let Target::UserFunction(class) = &reference.target {
            return Some(class);
        }
    }
    None
}

/// The first expression or part of one in an operator that passes a test.
pub(crate) fn find_expression(operator: &Operator, test: impl Fn(&Expr) -> bool) -> Option<&Expr> {
    operator.expressions().into_iter().find_map(|expr| expr.find(&test))
}

/// The function of the user's that an expression is a call of, unless a stub has taken its place.
pub(crate) fn called(expr: &Expr) -> Option<&Name> {
    match &expr.kind {
        ExprKind::Call(call)
            if let Class::User(name) = &call.function
                && !Stubs::names(name) =>
        {
            Some(name)
        }
        _ => None,
    }
}

/// The files of a LOAD. Only absent data is an error here, and the executor reports any other fault.
pub(crate) fn inputs(
    session: &Session<'_>,
    node: NodeId,
    path: &str,
    folder: Option<&Path>,
) -> Result<Vec<InputFile>, Stopped> {
    let error = match session.files.inputs(path, folder) {
        Ok(files) => return Ok(files),
        Err(error) => error,
    };
    let Some(written) = absent_input(path, &error) else { return Ok(vec![]) };
    let analysis = session.analysis();
    Err(needs(analysis, span_of(analysis, node), Missing::Input(written), error.to_string()))
}

/// The path to map, if the error is that there is no such input.
pub(crate) fn absent_input(path: &str, error: &FileError) -> Option<String> {
    let (FileError::Missing(named) | FileError::NoMatch(named) | FileError::Remote(named)) = error else { return None };
    // The error names one path of a list, or the local path that a mapping gave.
    Some(if path.contains(named) { named } else { path }.to_owned())
}

fn needs(analysis: &Analysis, at: Span, missing: Missing, message: String) -> Stopped {
    Stopped::Needs(missing, Finding::new(analysis, Diagnostic::error(Code::JobFailed, at, message)).into())
}
