//! Calls of the functions that a script registers.

mod differences;
mod java;
mod python;
mod results;
mod source;
mod syntax;

pub(crate) use java::register;
pub(crate) use python::files;
use snout_data::{Field, Schema, Type};
use snout_plan::{Action, Call, Expr, ExprKind, Registration};
pub(crate) use source::Source;

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, pig};
use crate::scope::Scope;
use crate::storage::exact_type;
use crate::untyped::Actual;
use crate::{Blocker, expression, types};

/// How a function that a script calls is run.
enum Callee<'a> {
    Java,
    Python(python::Function<'a>),
}

/// A call of the function `name`, which is a Java class or is defined by a registered file.
pub(crate) fn call(cx: &mut Context<'_>, scope: &Scope, expr: &Expr, name: &str, call: &Call) -> Result<Py> {
    let callee = callee(cx, name)?;
    if expr.ty.unseen_within().is_some() {
        let message = format!("snout cannot see what `{name}` returns");
        let note = "pass --trust, with the function's jar or file where the script registers it";
        return Err(Refusal::new(Blocker::Unseen(format!("the function `{name}`")), message).note(note));
    }
    types::check(cx, &expr.ty)?;
    let (mut arguments, mut takes, mut signature) = (Vec::new(), Vec::new(), Vec::new());
    for (index, given) in call.arguments.iter().enumerate() {
        let field = call.fields.as_ref().and_then(|fields| fields.get(index));
        let (code, described) = argument(cx, scope, given, field)?;
        arguments.push(code.or_name());
        takes.push(described);
    }
    if !takes.is_empty() {
        signature.push(Py::keyword("takes", Py::str(takes.join(", "))));
    }
    signature.push(Py::keyword("returns", Py::str(exact_type(&expr.ty))));
    let function = match callee {
        Callee::Java => {
            java::check_state(cx, name, expr)?;
            java::warn_of_short_tuples(cx, name, expr);
            pig("JavaFunction", java::definition(cx, name, call, signature))
        }
        Callee::Python(function) => pig("PythonFunction", function.definition(cx, scope, expr, call, signature)?),
    };
    let written = call.written_name.as_deref().unwrap_or(name);
    let function = cx.constant(&with_underscores(written.rsplit(['.', '$']).next().unwrap_or(written)), function);
    Ok(function.call(arguments))
}

/// A later registration wins over an earlier one, and any of them over a class.
fn callee<'a>(cx: &Context<'a>, name: &'a str) -> Result<Callee<'a>> {
    let blocker = Blocker::Function(name.to_owned());
    if name.starts_with("INVOKE") && name.contains(['&', '(']) {
        return Err(Refusal::of(Blocker::Feature("INVOKE")));
    }
    for registration in registrations(cx).rev() {
        let Some(language) = &registration.language else { continue };
        let own_name = match &registration.namespace {
            Some(namespace) => name.strip_prefix(namespace.as_str()).and_then(|rest| rest.strip_prefix('.')),
            None => Some(name),
        };
        let Some(own_name) = own_name.filter(|own_name| !own_name.contains('.')) else { continue };
        let Some(engine) = python::Engine::named(language) else {
            return Err(Refusal::new(blocker, format!("`{name}` is written in {language}, which Spark does not run")));
        };
        if let Some(function) = python::Function::find(cx, registration, engine, own_name)? {
            return Ok(Callee::Python(function));
        }
    }
    Ok(Callee::Java)
}

fn registrations<'a>(cx: &Context<'a>) -> impl DoubleEndedIterator<Item = &'a Registration> + use<'a> {
    cx.plan.steps.iter().filter_map(|step| match &step.action {
        Action::Register(registration) => Some(registration),
        _ => None,
    })
}

/// The code for an argument, and its field as DESCRIBE prints it. `*` stands for the rest of a row without a schema.
fn argument(cx: &mut Context<'_>, scope: &Scope, given: &Expr, field: Option<&Field>) -> Result<(Py, String)> {
    let (actual, is_range) = (expression::actual(cx, given), matches!(given.kind, ExprKind::ColumnsFrom(_)));
    let ty = match actual.only_type() {
        Some(only) if given.ty.is_untyped() && !is_range && *only != Type::Bytearray => only.clone(),
        _ => given.ty.clone(),
    };
    let bytes = Actual::loaded(if is_range { &Type::Tuple(None) } else { &ty });
    let is_exact = actual.is_all(&|ty| *ty == Type::Bytearray) || actual.or(bytes.clone()) == bytes;
    if types::contains(&ty, &Type::is_untyped) && !is_exact {
        let message = "the function gets the untyped values here as bytes, whereas in Pig they keep their own types";
        cx.warn(Some(given.range), message);
    }
    if is_range {
        return Ok((expression::translate(cx, scope, given)?, "*".to_owned()));
    }
    let code = expression::translate_as(cx, scope, given, &ty)?;
    let field = field.map_or(Field::unnamed(ty.clone()), |field| field.with_type(ty));
    Ok((code, Schema::from(vec![field]).columns().to_string()))
}

/// Turns `IsRobot` into `Is_Robot`.
fn with_underscores(name: &str) -> String {
    let mut parted = String::new();
    for character in name.chars() {
        if character.is_uppercase() && parted.ends_with(char::is_lowercase) {
            parted.push('_');
        }
        parted.push(character);
    }
    parted
}

/// Whether an expression passes a test, anywhere in the plan.
fn any_expression(cx: &Context<'_>, test: impl Fn(&Expr) -> bool) -> bool {
    cx.plan.nodes.iter().flat_map(|node| node.operator.expressions()).any(|expr| expr.find(&test).is_some())
}
