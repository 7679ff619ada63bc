//! The files that the user's code may read, so that a test or preview first does the steps that write them.

use std::path::{Path, PathBuf};

use snout_data::Value;
use snout_plan::{Action, Class, Command, Expr, ExprKind, NodeId, Operator, Step};
use snout_storage::FileSystem;

use crate::dependencies::{Footprint, stored};
use crate::runnable::{require_runnable, users_code};
use crate::session::Session;

/// Adds what the functions, classes and commands of these nodes may read.
///
/// A path that the script passes to the code is needed. The code may also open any other path, so each output that Pig
/// would have finished by then counts too. An output that cannot be computed here is removed from the overlay, so that
/// the code does not read the rows of an earlier run.
pub(crate) fn add_code_inputs(session: &Session<'_>, nodes: &[NodeId], read: &mut Footprint<'_>) {
    let (analysis, plan) = (session.analysis(), session.plan());
    let mut named = Footprint::new(&session.files);
    let mut last_statement = None;
    for &node in nodes {
        if users_code(analysis, plan, node).is_none() {
            continue;
        }
        last_statement = last_statement.max(Some(analysis.statement_of(node)));
        for text in texts_given_to_code(&plan[node].operator) {
            let path = text.split('#').next().unwrap_or(text);
            // `/` and `.` are more often a delimiter or a pattern than a folder.
            if path.contains(char::is_alphanumeric) {
                named.add_read(path, None);
            }
        }
    }
    let Some(last_statement) = last_statement else { return };
    let earlier = &analysis.steps[..analysis.steps.partition_point(|step| step.statement < last_statement)];
    let finished = earlier.iter().rposition(Step::is_barrier).map_or(0, |barrier| barrier + 1);
    for step in &earlier[..finished] {
        match &step.action {
            Action::Sink(node) if let Some((path, folder)) = stored(&plan[*node]) => {
                if named.is_changed_by_store(path, folder) || require_runnable(session, plan, &[*node]).is_ok() {
                    read.add_read(path, folder);
                } else if !read.is_changed_by_store(path, folder) {
                    remove_from_overlay(session, path, folder);
                }
            }
            Action::Command(Command::Files(command)) => {
                let folder = step.origin.folder.as_deref();
                let paths = command.paths();
                let [source, .., target] = paths[..] else { continue };
                let is_possible = read.is_reached_by(source, folder) || session.files.inputs(source, folder).is_ok();
                if is_possible || named.is_reached_by(target, folder) {
                    read.add_read(target, folder);
                }
            }
            _ => {}
        }
    }
}

/// The files that an operator names in a command or passes to a function, such as the script of a STREAM.
pub(crate) fn files_given_to_code(files: &FileSystem, operator: &Operator) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for text in texts_given_to_code(operator) {
        if let Ok(path) = files.source(text.split('#').next().unwrap_or(text), None)
            && path.is_file()
        {
            found.push(path);
        }
    }
    found
}

fn remove_from_overlay(session: &Session<'_>, path: &str, folder: Option<&Path>) {
    // A path that cannot be resolved or removed cannot be read either.
    if let Ok(output) = session.files.target(path, folder)
        && output.exists()
    {
        _ = session.files.remove(&output);
    }
}

fn texts_given_to_code(operator: &Operator) -> Vec<&str> {
    let mut texts = Vec::new();
    if let Operator::Stream(stream) = operator {
        texts.extend(stream.command.split(|letter: char| letter.is_whitespace() || "'\"=<".contains(letter)));
        texts.extend(stream.ship.iter().chain(&stream.cache).map(String::as_str));
    }
    for expr in operator.expressions() {
        add_arguments(expr, &mut texts);
    }
    texts
}

fn add_arguments<'a>(expr: &'a Expr, texts: &mut Vec<&'a str>) {
    if let ExprKind::Call(call) = &expr.kind
        && matches!(call.function, Class::User(_))
    {
        texts.extend(call.options.iter().map(String::as_str));
        for argument in &call.arguments {
            if let ExprKind::Constant(Value::Chararray(text)) = &argument.kind {
                texts.push(text);
            }
        }
    }
    for operand in expr.operands() {
        add_arguments(operand, texts);
    }
}
