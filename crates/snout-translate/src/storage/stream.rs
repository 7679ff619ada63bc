//! STREAM.

use snout_functions::storage::options::PigStorageOptions;
use snout_functions::storage::{PIG_STREAMING, storage};
use snout_plan::{Node, Operator, Plan, Stream, StreamEnd};

use super::arguments::Arguments;
use super::schemas;
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, pig};
use crate::relation::Relation;
use crate::{Blocker, settings};

/// A DataFrame that is laid out as [`Relation::frame`] says.
pub(crate) fn stream(cx: &mut Context<'_>, stream: &Stream, input: &Relation) -> Result<Py> {
    if stream.inputs.len() > 1 || stream.outputs.len() > 1 {
        return Err(Refusal::of(Blocker::Feature("a STREAM command with several inputs or outputs")));
    }
    let node = cx.current_node();
    let mut arguments = Arguments(vec![input.frame.clone(), Py::str(&stream.command)]);
    if let Some(fields) = node.and_then(|node| node.schema.as_deref()).filter(|fields| !fields.is_empty()) {
        schemas::check(cx, fields)?;
        arguments.0.push(schemas::argument(cx, schemas::exact_columns(fields)));
    }
    for (name, end) in [("input", stream.inputs.first()), ("output", stream.outputs.first())] {
        let Some(end) = end else { continue };
        arguments.byte(&format!("{name}_delimiter"), delimiter(end)?, b'\t');
        arguments.text(&format!("{name}_file"), end.file.as_deref());
    }
    arguments.texts("ship", &stream.ship);
    arguments.texts("cache", &stream.cache);
    let properties = settings::of_job(cx);
    let mut environment = Vec::new();
    for name in properties.get("pig.streaming.environment").unwrap_or_default().split(',') {
        environment.extend(properties.get(name).map(|value| (Py::str(name), Py::str(value))));
    }
    if !environment.is_empty() {
        arguments.keyword("environment", Py::Dict(environment));
    }
    if !node.is_some_and(|node| has_defined_order(cx.plan, node)) {
        cx.warn(None, "Spark gives this command its rows in another order than Pig; add an ORDER if that matters");
    }
    Ok(pig("stream", arguments.0))
}

fn delimiter(end: &StreamEnd) -> Result<u8> {
    let Some((class, options)) = &end.using else { return Ok(b'\t') };
    let blocker = Blocker::Storage(class.to_string());
    if storage(class) != Some(&PIG_STREAMING) {
        return Err(Refusal::of(blocker));
    }
    match PigStorageOptions::new(options) {
        Ok(options) => Ok(options.delimiter),
        Err(message) => Err(Refusal::new(blocker, message)),
    }
}

/// Whether the rows come straight from their files or from an ORDER.
fn has_defined_order<'a>(plan: &'a Plan, mut node: &'a Node) -> bool {
    loop {
        match &*node.operator {
            Operator::Load(_) | Operator::Order { .. } => return true,
            Operator::Filter(_)
            | Operator::Foreach(_)
            | Operator::Assert { .. }
            | Operator::Limit(_)
            | Operator::Stream(_) => node = &plan[node.inputs[0]],
            _ => return false,
        }
    }
}
