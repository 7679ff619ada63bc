//! What a preview must have before it starts. Unlike a run, it minds only the statements that it needs.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Placed, Target};
use snout_data::{Name, Unseen};
use snout_exec::Stubs;
use snout_plan::{Class, Expr, ExprKind, Load, NodeId, Operator, Plan, Store};
use snout_project::Finding;
use snout_storage::{FileError, InputFile};
use snout_syntax::ast::Statement;
use snout_syntax::{Code, Diagnostic, Span};

use crate::dependencies::{loaded, upstream};
use crate::session::Session;
use crate::stopped::{Missing, Refusal, Stopped, span_of};

/// Refuses mistakes, gaps, untrusted code and absent data. Gives the files that the nodes load.
pub(crate) fn require_runnable(
    session: &Session<'_>,
    plan: &Plan,
    nodes: &[NodeId],
) -> Result<Vec<InputFile>, Stopped> {
    session.require_sound(nodes)?;
    let analysis = session.analysis();
    let mut needed = upstream(plan, nodes, &mut FxHashSet::default());
    needed.retain(|&node| !matches!(*plan[node].operator, Operator::Rows(_)));
    needed.sort_unstable();
    for &node in &needed {
        let (index, operator) = (analysis.statement_of(node), &*plan[node].operator);
        let statement = &analysis.statements[index];
        let refusal = match gap(analysis, index, operator).as_deref() {
            Some(Unseen::Command(line)) => {
                Refusal::NeedsTrust(format!("this needs the output of the command `{line}`"))
            }
            Some(Unseen::Parameter(name)) => {
                let message = format!("the parameter `{name}` has no value; set it under `[params]` in snout.toml");
                return Err(needs(analysis, statement.span(), Missing::Parameter(name.to_string()), message));
            }
            Some(_) => Refusal::Failed("this template must be filled in before the statement can run".into()),
            None => match users_code(analysis, plan, node).filter(|_| !session.context.trust) {
                Some(code) => Refusal::NeedsTrust(format!("this would run `{code}`")),
                None => continue,
            },
        };
        return Err(refusal.at_span(analysis, statement.span(), None));
    }
    // Nobody should be asked for data that could not be used.
    session.check_support(plan, nodes)?;
    let mut files = vec![];
    for (node, (path, folder)) in needed.iter().filter_map(|&node| Some((node, loaded(&plan[node])?))) {
        files.extend(inputs(session, node, path, folder)?);
    }
    Ok(files)
}

/// What is not filled in, in a statement or in a DEFINE that it uses.
fn gap(analysis: &Analysis, index: usize, operator: &Operator) -> Option<Arc<Unseen>> {
    if let Operator::Unchecked(cause @ (Unseen::Parameter(_) | Unseen::Command(_))) = operator {
        return Some(Arc::new(cause.clone()));
    }
    let placed = &analysis.statements[index];
    let definition = |used: &str| {
        let defines = |earlier: &&Placed| matches!(&earlier.statement.syntax, Statement::Define { name, .. } if name.text == used);
        analysis.statements[..index].iter().rfind(defines)
    };
    let definitions = placed.statement.defined_names_used().filter_map(definition);
    std::iter::once(placed).chain(definitions).find_map(|placed| analysis.unseen_in(placed.text()))
}

/// The command or class of the user's that a node would run.
pub(crate) fn users_code<'a>(analysis: &'a Analysis, plan: &'a Plan, node: NodeId) -> Option<&'a str> {
    let statement = match &*plan[node].operator {
        Operator::Stream(stream) => return Some(&stream.command),
        Operator::Rows(_) => return None,
        Operator::Load(Load { loader: call, .. }) | Operator::Store(Store { storer: call, .. }) => {
            return if let Class::User(name) = &call.class { Some(name) } else { None };
        }
        operator => {
            let is_open = |expr: &Expr| expr.kind.is_unchecked() || called(expr).is_some();
            let open = operator.expressions().into_iter().find_map(|expr| expr.find(&is_open))?;
            if let Some(name) = called(open) {
                return Some(name);
            }
            // What could not be checked may have held a call.
            &analysis.statements[analysis.statement_of(node)]
        }
    };
    statement.checked.as_ref()?.references.iter().find_map(|reference| match &reference.target {
        Target::UserFunction(class) => Some(class.as_str()),
        _ => None,
    })
}

/// The function of the user's that an expression is a call of, unless a stub has taken its place.
pub(crate) fn called(expr: &Expr) -> Option<&Name> {
    match &expr.kind {
        ExprKind::Call(call) if let Class::User(name) = &call.function => Some(name).filter(|name| !Stubs::names(name)),
        _ => None,
    }
}

/// The executor reports the faults that another file would not mend.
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
