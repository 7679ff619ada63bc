use snout_data::Type;
use snout_plan::{JoinStrategy, Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, FIXED_IN_0_18};
use super::rewrites::offer_plain_join;
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "Equal bags in another order",
    releases: FIXED_IN_0_18,
    ticket: Some(5300),
    optimisation: None,
    effect: "A nested DISTINCT and a replicated JOIN take `{(1),(2)}` and `{(2),(1)}` for different bags, so the \
        DISTINCT keeps both and the JOIN misses the match. Every other operator takes them for equal, as snout does.",
    remedy: "use DISTINCT outside a block, or a JOIN that is not replicated",
    example: "g = GROUP a ALL;\nr = FOREACH g { d = DISTINCT a.b; GENERATE COUNT_STAR(d); };",
    twin: "f = FOREACH a GENERATE b;\nd = DISTINCT f;\ng = GROUP d ALL;\nr = FOREACH g GENERATE COUNT_STAR(d);",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    if let Operator::Join { inputs, strategy: JoinStrategy::Replicated } = operator
        && let Some(key) = inputs.iter().flat_map(|input| &input.keys).find(|key| has_bag_inside(&key.ty))
    {
        let message = "Pig's replicated JOIN does not match equal bags whose tuples are in another order";
        let finding = offer_plain_join(search, node, Diagnostic::pig_bug(key.range, message));
        search.report(&BUG, node, finding);
    }
    let Some(block) = search.block(node, operator) else { return };
    for (_, alias, nested) in block.operators() {
        if matches!(nested, Nested::Distinct(bag) if has_bag_inside(&bag.ty)) {
            let message = "Pig's nested DISTINCT keeps equal bags whose tuples are in another order";
            search.report(&BUG, node, Diagnostic::pig_bug(alias.statement.range, message));
        }
    }
}

fn has_bag_inside(ty: &Type) -> bool {
    let Some(fields) = ty.fields() else { return false };
    fields.iter().any(|field| matches!(field.ty, Type::Bag(_)) || has_bag_inside(&field.ty))
}
