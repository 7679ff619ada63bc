use snout_data::Type;
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::context::Context;
use crate::expressions::{bundled_call, contains, is_aggregate};
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "combiner-defeated",
    level: OPT_IN,
    what: "Finds a FOREACH that aggregates a GROUP's bag and also passes the bag to a function that is not an \
        aggregate.",
    why: "Pig uses the combiner, which computes partial results before the shuffle, only if every use of the bag is an \
        aggregate. A single other use sends all rows through the shuffle.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        totals = FOREACH by_shop GENERATE SUM(sales.price), SIZE(sales);",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        totals = FOREACH by_shop GENERATE SUM(sales.price), COUNT_STAR(sales);",
    check: Check::Node(check),
};

/// Pig decides this in `CombinerOptimizerUtil`.
fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Foreach(foreach) = operator else { return };
    let Some((_, Operator::Group(inputs))) = context.input(node) else { return };
    if inputs.len() > 1 || !foreach.locals.is_empty() {
        return;
    }
    if !foreach.items.iter().any(|item| contains(&item.value, is_aggregate)) {
        return;
    }
    for item in &foreach.items {
        if let Some(call) = item.value.find(&needs_whole_bag) {
            let message = "this needs the whole bag, so the aggregates beside it cannot be combined before the shuffle";
            return context.report(node, RULE.finding(call.range, message));
        }
    }
}

/// Only calls count, because a bag that is output as it is must cross the shuffle anyway. TOP can be combined.
fn needs_whole_bag(expr: &Expr) -> bool {
    let Some((function, arguments)) = bundled_call(expr) else { return false };
    !is_aggregate(expr) && function.role != Some(Role::Top) && arguments.iter().any(is_from_grouped_bag)
}

fn is_from_grouped_bag(argument: &Expr) -> bool {
    matches!(argument.ty, Type::Bag(_)) && contains(argument, |part| part.kind == ExprKind::Column(1))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH by_shop GENERATE COUNT(sales), BagToString(sales.item);",
            expect![[r#"
                this needs the whole bag, so the aggregates beside it cannot be combined before the shuffle
                  | a = FOREACH by_shop GENERATE COUNT(sales), BagToString(sales.item);
                  |                                            ^^^^^^^^^^^^^^^^^^^^^^^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH by_shop GENERATE COUNT(sales), MAX(sales.price) + 1;");
        RULE.passes("a = FOREACH by_shop GENERATE BagToString(sales.item);");
    }
}
