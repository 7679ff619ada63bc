use snout_data::Type;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::context::{Context, found};
use crate::expressions::{called, is_aggregate};
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "combiner-defeated",
    level: OPT_IN,
    what: "Finds aggregates of a GROUP that stand beside one use of the bag which is no aggregate.",
    why: "Pig adds up partial results before the shuffle only if every use of the bag allows it. One that \
        does not sends all rows through, for all of them.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        totals = FOREACH by_shop GENERATE SUM(sales.price), SIZE(sales);",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        totals = FOREACH by_shop GENERATE SUM(sales.price), COUNT_STAR(sales);",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Foreach(foreach), Some((_, Operator::Group(inputs)))) = (operator, context.input(node)) else {
        return;
    };
    let values = || foreach.items.iter().map(|item| &item.value);
    if inputs.len() > 1 || !foreach.locals.is_empty() || !values().any(|value| value.find(&is_aggregate).is_some()) {
        return;
    }
    // A bag that is passed on as it is must cross the shuffle anyway.
    let needs_rows = |part: &Expr| {
        let reads_bag = |argument: &Expr| {
            matches!(argument.ty, Type::Bag(_)) && argument.find(&|inner| inner.kind == ExprKind::Column(1)).is_some()
        };
        called(part)
            .is_some_and(|(name, arguments)| !is_aggregate(part) && name != "TOP" && arguments.iter().any(reads_bag))
    };
    if let Some(call) = values().find_map(|value| value.find(&needs_rows)) {
        context.report(
            node,
            found(
                call.range,
                "this needs the whole bag, so the aggregates beside it cannot be combined before the shuffle",
            ),
        );
    }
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
