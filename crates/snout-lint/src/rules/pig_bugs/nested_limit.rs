use snout_plan::{ExprKind, Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::block::{BagSource, Block};
use super::bug::{Bug, Check, Optimisation, SINCE_0_17};
use super::search::Search;
use crate::expressions::constant_number;

pub(super) const BUG: Bug = Bug {
    title: "A nested ORDER with a LIMIT and another reader",
    releases: SINCE_0_17,
    ticket: None,
    optimisation: Some(Optimisation::NESTED_LIMIT),
    effect: "Pig moves the LIMIT into the ORDER, so the ORDER's other readers get only the first tuples, or Pig fails \
        with ERROR 2225. Of two LIMITs in a row after an ORDER, Pig keeps only the second.",
    remedy: "give the LIMIT an ORDER of its own",
    example: "r = FOREACH a { o = ORDER b BY x; l = LIMIT o 1; GENERATE o, l; };",
    twin: "r = FOREACH a { o = ORDER b BY x; p = ORDER b BY x; l = LIMIT p 1; GENERATE o, l; };",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    for (index, limit, _) in block.operators() {
        let BagSource::Operator(order) = limit.inputs[0].source else { continue };
        if !limit.is_limit_of_order(&block) || search.is_left_out(node, limit.value) {
            continue;
        }
        let message = if block.reader_count(order) > 1 {
            format!(
                "Pig applies this LIMIT to every use of `{}`, or fails with ERROR 2225",
                block.aliases[order].name()
            )
        } else if block.live_readers(index).any(|reader| count_of(&block, reader) > count_of(&block, index))
            && !has_bags_of_one(search, node)
        {
            "Pig replaces this LIMIT by the larger one after it".to_owned()
        } else {
            continue;
        };
        return search.report(&BUG, node, Diagnostic::pig_bug(limit.statement.range, message));
    }
}

/// Whether a FOREACH reads the bags of a GROUP by the key of an earlier GROUP, which have one tuple each.
fn has_bags_of_one(search: &Search<'_>, node: NodeId) -> bool {
    let Some((group, Operator::Group(inputs))) = search.input(node) else { return false };
    let ([input], Some((_, Operator::Group(earlier)))) = (&inputs[..], search.input(group)) else { return false };
    earlier.len() == 1 && input.keys.iter().any(|key| key.kind == ExprKind::Column(0))
}

fn count_of(block: &Block<'_>, alias: usize) -> Option<f64> {
    let alias = &block.aliases[alias];
    let Nested::Limit { count, .. } = alias.nested().filter(|_| !alias.rebuilds_tuples())? else { return None };
    constant_number(count)
}
