//! Functions and loaders that give other values, or are gone.

use snout_analysis::{Answer, Need};
use snout_data::Behaviour;
use snout_functions::releases::removed_by;
use snout_plan::{Class, NodeId, Operator};

use super::{Upgrade, live_expressions, live_operators, quote};
use crate::expressions::{bundled_call, constant, constant_text, has_unset_parameter};

pub(super) fn check(upgrade: &mut Upgrade<'_>) {
    check_paths(upgrade);
    check_zones(upgrade);
    let analysis = upgrade.from;
    for (node, operator) in live_operators(analysis) {
        let Operator::Load(load) = operator else { continue };
        match &load.loader.class {
            Class::Bundled(loader) if loader.is_changed_by(Behaviour::QuoteOpensCsvField) => {
                check_quotes(upgrade, node, load)
            }
            Class::User(class) if !upgrade.explained.contains(&analysis.placed(node).span()) => {
                let Some(sides) = removed_by(class).and_then(|removal| upgrade.sides(removal)) else { continue };
                let message = format!("the piggybank of Pig {} does not have this loader", sides.with.release());
                upgrade.report(analysis, &sides.warning(analysis.keyword_of(node), message));
            }
            _ => {}
        }
    }
}

/// A path of plain names finds the same element on both releases, unless a name also occurs at another depth.
fn check_paths(upgrade: &mut Upgrade<'_>) {
    let Some(sides) = upgrade.sides(Behaviour::XPathTakesAnyPath) else { return };
    let analysis = upgrade.from;
    let (old, new) = (sides.without.release(), sides.with.release());
    for (node, expr) in live_expressions(analysis) {
        let Some((function, [_, path, ..])) = bundled_call(expr) else { continue };
        let Some(text) = constant_text(path).filter(|_| function.is_changed_by(sides.behaviour)) else { continue };
        let is_name =
            |part: &str| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || "_-.".contains(it));
        let finding = if !text.split('/').all(is_name) {
            sides.warning(path.range, format!("this path finds nothing on Pig {old}, but is evaluated on {new}"))
        } else if !text.contains('/') {
            let message = format!("this path finds `{text}` at any depth on Pig {old}, but only as the root on {new}");
            sides.warning(path.range, message).note("the names of all the elements from the root on work on both")
        } else {
            continue;
        };
        upgrade.report_at(analysis, node, &finding);
    }
}

/// A constant region meets one of Pig's bugs, and is reported with the bugs that only one release has.
fn check_zones(upgrade: &mut Upgrade<'_>) {
    let Some(sides) = upgrade.sides(Behaviour::OffsetOfTheDate) else { return };
    let analysis = upgrade.from;
    let (old, new) = (sides.without.release(), sides.with.release());
    for (node, expr) in live_expressions(analysis) {
        let Some((function, [_, _, zone])) = bundled_call(expr) else { continue };
        if function.is_changed_by(sides.behaviour) && constant(zone).is_none() {
            let region = quote(analysis, node, zone.range);
            let message =
                format!("where {region} has daylight saving, dates get other offsets on Pig {new} than on {old}");
            let advice = "put the region at the end of the text, and ` ZZZ` at the end of the pattern";
            upgrade.report_at(analysis, node, &sides.warning(zone.range, message).note(advice));
        }
    }
}

/// Only the data can tell, so this looks at the first lines of a local file.
fn check_quotes(upgrade: &mut Upgrade<'_>, node: NodeId, load: &snout_plan::Load) {
    let Some(sides) = upgrade.sides(Behaviour::QuoteOpensCsvField) else { return };
    let analysis = upgrade.from;
    let delimiter = char::from(load.loader.facts().delimiter().unwrap_or(b','));
    if has_unset_parameter(&load.path) {
        return;
    }
    let need = Need::FirstLines { path: load.path.clone(), folder: analysis.placed(node).folder.clone() };
    let Some(Answer::Output(start)) = upgrade.ask(need) else { return };
    let is_only_quotes =
        |field: &str| field.len() >= 2 && field.len().is_multiple_of(2) && field.bytes().all(|it| it == b'"');
    if let Some(line) = start.lines().position(|line| line.split(delimiter).any(is_only_quotes)) {
        let (old, new) = (sides.without.release(), sides.with.release());
        let message = format!(
            "line {} of the data has a field such as `\"\"`, which has one more quote on Pig {old} than on {new}",
            line + 1
        );
        upgrade.report(analysis, &sides.warning(analysis.keyword_of(node), message));
    }
}
