//! EvalFuncs and their jars.

use snout_data::Type;
use snout_plan::{Call, Class, Expr, ExprKind, Registration, TextRole};

use super::{Callee, any_expression, callee};
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, Statement, pig};
use crate::{Blocker, settings, types};

/// A property whose name has one of these is not written into the job. The function finds it in Spark's settings.
const SECRETS: [&str; 5] = ["secret", "password", "token", "credential", "access.key"];

/// Refuses or warns of a function whose result may depend on other rows.
pub(super) fn check_state(cx: &mut Context<'_>, class: &str, expr: &Expr) -> Result<()> {
    let surroundings = cx.script.surroundings;
    if surroundings.waiting_functions.iter().any(|function| function == class) {
        let message = format!("`{class}` asks for a call after the last row, which Spark cannot give it");
        return Err(Refusal::new(Blocker::Function(class.to_owned()), message));
    }
    if let Some((_, field)) = surroundings.remembering_functions.iter().find(|(function, _)| function == class) {
        let message = format!(
            "`{class}` keeps state between rows in `{field}`; Spark divides the rows among its tasks in another way, \
             and may call it twice for a row"
        );
        cx.warn_once(Some(expr.range), &message);
    }
    Ok(())
}

pub(super) fn warn_of_short_tuples(cx: &mut Context<'_>, class: &str, expr: &Expr) {
    let has_several_fields = |ty: &Type| types::fields(ty).is_some_and(|fields| fields.len() > 1);
    if types::contains(&expr.ty, &has_several_fields) {
        let message = format!("if `{class}` returns a tuple with fewer fields than it declares, Spark adds nulls");
        cx.warn_once(Some(expr.range), &message);
    }
}

/// The arguments of `pig.JavaFunction`.
pub(super) fn definition(cx: &mut Context<'_>, class: &str, call: &Call, signature: Vec<Py>) -> Vec<Py> {
    for jar in &cx.script.surroundings.additional_jars {
        cx.set_up(registering(Py::str(&jar.path)));
    }
    let mut arguments = vec![Py::str(class)];
    arguments.extend(call.options.iter().map(Py::str));
    arguments.extend(signature);
    let mut properties = Vec::new();
    for (key, value) in settings::of_job(cx).iter() {
        if SECRETS.iter().any(|word| key.to_ascii_lowercase().contains(word)) {
            let message = format!("the job leaves out `{key}`; if a function reads it, set `spark.hadoop.{key}`");
            cx.warn_once(None, &message);
        } else {
            properties.push((Py::str(key), Py::str(value)));
        }
    }
    if !properties.is_empty() {
        arguments.push(Py::keyword("properties", cx.constant("properties", Py::Dict(properties))));
    }
    arguments
}

/// Translates a REGISTER. A jar is left out if the script calls no Java function.
pub(crate) fn register(cx: &mut Context<'_>, registration: &Registration) {
    if registration.language.is_some() {
        return;
    }
    let path = cx.text(TextRole::Word, &registration.path);
    let calls_java = any_expression(cx, |expr| {
        let ExprKind::Call(call) = &expr.kind else { return false };
        matches!(&call.function, Class::User(name) if matches!(callee(cx, name), Ok(Callee::Java)))
    });
    if calls_java && !registration.is_piggybank() {
        cx.emit(registering(path));
    }
}

fn registering(path: Py) -> Statement {
    Statement::Expression(pig("register", [Py::name("spark"), path]))
}
