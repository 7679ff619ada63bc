use snout_data::{Type, Value};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use crate::expressions::{called, constant, constant_number, constant_text};

pub(super) const BUG: Bug = Bug {
    title: "A nested FILTER that is always true",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::Rule("ConstantCalculator")),
    effect: "Pig drops the FILTER, and so returns null for a null bag. snout returns `{}`, as both do for any other \
        condition.",
    remedy: "remove the FILTER",
    example: "r = FOREACH a { f = FILTER b BY 1 < 2; GENERATE f; };",
    twin: "r = FOREACH a { f = FILTER b BY 1 > 2; GENERATE f; };",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    // The bags of a GROUP are never null.
    if let Some((_, Operator::Group(_))) = search.input(node) {
        return;
    }
    for (_, alias, nested) in block.operators() {
        if let Nested::Filter { bag: Expr { kind: ExprKind::Column(_), ty: Type::Bag(_), .. }, condition } = nested
            && alias.is_generated
            && truth(condition) == Some(true)
            && !search.is_left_out(node, alias.value)
        {
            let message = "Pig drops this FILTER because it is always true, so a null bag stays null and is not `{}`";
            search.report(&BUG, node, Diagnostic::pig_bug(condition.range, message));
        }
    }
}

/// The value of a simple condition on constants.
fn truth(condition: &Expr) -> Option<bool> {
    match &condition.kind {
        ExprKind::Constant(Value::Boolean(truth)) => Some(*truth),
        ExprKind::Not(of) => Some(!truth(of)?),
        ExprKind::IsNull(of) => Some(*constant(of)? == Value::Null),
        ExprKind::And(all) => Some(all.iter().map(truth).collect::<Option<Vec<_>>>()?.iter().all(|truth| *truth)),
        ExprKind::Or(any) => Some(any.iter().map(truth).collect::<Option<Vec<_>>>()?.contains(&true)),
        ExprKind::Compare { operator, left, right } => {
            let order = match (constant_number(left), constant_number(right)) {
                (Some(left), Some(right)) => left.partial_cmp(&right)?,
                _ => constant_text(left)?.cmp(constant_text(right)?),
            };
            Some(operator.holds(order))
        }
        _ => match called(condition)? {
            (Role::StartsWith, [text, part]) => Some(constant_text(text)?.starts_with(constant_text(part)?)),
            (Role::EndsWith, [text, part]) => Some(constant_text(text)?.ends_with(constant_text(part)?)),
            _ => None,
        },
    }
}
