//! Schemas that a function or a property changes.

use snout_analysis::Analysis;
use snout_data::Behaviour;
use snout_plan::{Action, Expr, NodeId, Operator};

use super::{Upgrade, statement_pairs};
use crate::expressions::bundled_call;

/// The behaviours that change the schema of a function's result.
const OF_RESULTS: [Behaviour; 2] = [Behaviour::BagToTupleHasNoFields, Behaviour::OverOfDecimals];

pub(super) fn check(upgrade: &mut Upgrade<'_>) {
    let (from, to) = (upgrade.from, upgrade.to);
    for (before, after) in statement_pairs(from, to) {
        let (Some(old), Some(new)) = (before.nodes().last(), after.nodes().last()) else { continue };
        if from.schema(*old) != to.schema(*new) && !upgrade.explained.contains(&before.span()) {
            check_results(upgrade, *old, *new);
        }
    }
    check_short_names(upgrade);
}

fn check_results(upgrade: &mut Upgrade<'_>, old: NodeId, new: NodeId) {
    let (from, to) = (upgrade.from, upgrade.to);
    let Some(operator) = from.operator(from.generating_node(old)) else { return };
    for behaviour in OF_RESULTS {
        let Some(sides) = upgrade.sides(behaviour) else { continue };
        let is_changed =
            |part: &Expr| bundled_call(part).is_some_and(|(function, _)| function.is_changed_by(behaviour));
        let Some(call) = operator.expressions().into_iter().find_map(|expr| expr.find(&is_changed)) else { continue };
        let shown = |analysis: &Analysis, node| match analysis.schema(node) {
            Some(schema) => format!("`{}`", snout_analysis::wording::excerpt(&schema.to_string())),
            None => "unknown".to_owned(),
        };
        let (before, after) = (shown(from, old), shown(to, new));
        let message = format!("the schema is {before} on Pig {}, but {after} on {}", from.release(), to.release());
        let advice = "read the result's fields by position, and cast each to its type";
        upgrade.report_at(from, old, &sides.warning(call.range, message).note(advice));
    }
}

fn check_short_names(upgrade: &mut Upgrade<'_>) {
    let (from, to) = (upgrade.from, upgrade.to);
    let Some(sides) = upgrade.sides(Behaviour::ShortStoredNames).or(upgrade.sides(Behaviour::ShortInnerNames)) else {
        return;
    };
    for (before, after) in statement_pairs(from, to) {
        let (Some(old), Some(new)) = (before.nodes().last(), after.nodes().last()) else { continue };
        let Some(Operator::Store(store)) = from.operator(*old) else { continue };
        if store.storer.facts().may_write_names && names_differ(upgrade, *old, *new) {
            let message = format!("this STORE writes other names on Pig {} than on {}", to.release(), from.release());
            let advice = "give the fields names without prefixes before the STORE";
            upgrade.report(from, &sides.warning(from.keyword_of(*old), message).note(advice));
        }
    }
    for (before, after) in from.steps.iter().zip(&to.steps) {
        if let (Action::Describe { node: old, .. }, Action::Describe { node: new, .. }) =
            (&before.action, &after.action)
            && names_differ(upgrade, *old, *new)
        {
            let message = format!("this shows other names on Pig {} than on {}", to.release(), from.release());
            upgrade.report(from, &sides.warning(before.span, message));
        }
    }
}

fn names_differ(upgrade: &Upgrade<'_>, old: NodeId, new: NodeId) -> bool {
    let (from, to) = (upgrade.from, upgrade.to);
    from.schema(old) == to.schema(new) && from.described_schema(old) != to.described_schema(new)
}
