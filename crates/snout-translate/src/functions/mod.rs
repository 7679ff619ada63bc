//! The functions that come with Pig. Each has one entry, which gives its translation or says why it has none.

mod aggregates;
mod bags;
mod constructors;
mod dates;
mod decisions;
mod invokers;
mod maps;
mod numbers;
mod patterns;
#[cfg(test)]
mod reference;
mod site;
mod text;
mod unsupported;
mod windows;

pub(crate) use aggregates::aggregate;
use site::Site;
use snout_functions::{Function, Role};
use snout_plan::{Call, Class, Expr};
pub(crate) use windows::window_result;

use crate::context::Context;
use crate::finding::Result;
use crate::python::Py;
use crate::scope::Scope;
use crate::{expression, types};

const FAMILIES: [&Family; 12] = [
    &aggregates::FAMILY,
    &constructors::FAMILY,
    &bags::FAMILY,
    &maps::FAMILY,
    &text::FAMILY,
    &patterns::FAMILY,
    &numbers::FAMILY,
    &dates::FAMILY,
    &windows::FAMILY,
    &decisions::FAMILY,
    &invokers::FAMILY,
    &unsupported::FAMILY,
];

struct Family {
    #[cfg_attr(not(test), expect(dead_code, reason = "only the reference page shows it"))]
    title: &'static str,
    entries: &'static [Entry],
}

struct Entry {
    /// The classes, between spaces, as [`short_name`] gives them.
    classes: &'static str,
    /// In Markdown: what a call becomes, or why it is refused.
    summary: &'static str,
    /// `None` for a function that is refused.
    translate: Option<fn(&mut Site<'_, '_>) -> Result<Py>>,
}

const fn entry(classes: &'static str, summary: &'static str, translate: fn(&mut Site<'_, '_>) -> Result<Py>) -> Entry {
    Entry { classes, summary, translate: Some(translate) }
}

const fn refused(classes: &'static str, reason: &'static str) -> Entry {
    Entry { classes, summary: reason, translate: None }
}

/// `UPPER` for a built-in function, and `.string.UPPER` for one in piggybank's package `evaluation`.
fn short_name(function: &Function) -> &'static str {
    function.class.strip_prefix("org.apache.pig.piggybank.evaluation").unwrap_or(function.name())
}

fn entries_of(function: &Function) -> impl Iterator<Item = &'static Entry> {
    let name = short_name(function);
    let entries = FAMILIES.into_iter().flat_map(|family| family.entries);
    entries.filter(move |entry| entry.classes.split_whitespace().any(|class| class == name))
}

pub(crate) fn translate(
    cx: &mut Context<'_>,
    scope: &Scope,
    expr: &Expr,
    call: &Call,
    function: &'static Function,
) -> Result<Py> {
    let mut site = Site { cx, scope, expr, call, function };
    match entries_of(function).next() {
        Some(Entry { translate: Some(translate), .. }) => {
            types::check(site.cx, &expr.ty)?;
            if short_name(function).starts_with(".datetime.") {
                types::check_default_zone(site.cx);
            }
            let takes_regex = function.role.is_some_and(|role| role.takes_regex() || role == Role::RegexMatch);
            if let Some(pattern) = call.arguments.get(1)
                && (takes_regex || function.simple_name() == "Split")
            {
                expression::check_java_pattern(site.cx, pattern);
            }
            translate(&mut site)
        }
        Some(Entry { summary, .. }) => Err(site.refusal("").note(*summary)),
        None => Err(site.refusal("")),
    }
}

/// Whether a call gives a value whenever it does not fail the job.
pub(crate) fn is_never_null(call: &Call) -> bool {
    const NAMES: &str = "TOTUPLE ToTuple TOBAG ToBag PluckTuple CubeDimensions RollupDimensions DIFF SUBTRACT Distinct \
        Over ARITY IsEmpty RANDOM CurrentTime EqualsIgnoreCase IsNumeric IsInt IsLong IsFloat IsDouble";
    let Class::Bundled(function) = call.function else { return false };
    match function.simple_name() {
        "Stitch" => call.arguments.len() > 1,
        name => NAMES.split_whitespace().any(|listed| listed == name),
    }
}
