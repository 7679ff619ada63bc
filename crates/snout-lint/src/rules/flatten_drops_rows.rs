use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::context::{Context, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "flatten-drops-rows",
    level: HINT,
    what: "Finds FLATTEN of one bag of a COGROUP beside other columns.",
    why: "FLATTEN of an empty bag gives no row at all, so the keys that this input lacks vanish, and the \
        COGROUP has become an inner join. If that is meant, JOIN or INNER says so.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = COGROUP shops BY shop, sales BY shop;\n\
        prices = FOREACH both GENERATE group, FLATTEN(sales.price);",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN shops BY shop LEFT OUTER, sales BY shop;\n\
        prices = FOREACH both GENERATE shops::shop, price;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Foreach(foreach), Some((group, Operator::Group(inputs)))) = (operator, context.input(node)) else {
        return;
    };
    let bag_of = |value: &Expr| match &value.kind {
        ExprKind::Project { of, .. } => {
            if let ExprKind::Column(bag @ 1..) = of.kind {
                Some(bag - 1)
            } else {
                None
            }
        }
        ExprKind::Column(bag @ 1..) => Some(bag - 1),
        _ => None,
    };
    let flattened: Vec<_> = foreach
        .items
        .iter()
        .filter(|item| item.flatten)
        .filter_map(|item| Some((&item.value, bag_of(&item.value)?)))
        .collect();
    if let [(value, bag)] = flattened[..]
        && inputs.len() > 1
        && foreach.items.len() > 1
        && inputs.get(bag).is_some_and(|input| !input.required)
    {
        let finding = found(value.range, "where this bag is empty, FLATTEN drops the whole row");
        context.report_with(node, finding, group, "it is empty for the keys that only other inputs have");
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = COGROUP sales BY shop, shops BY shop; a = FOREACH b GENERATE COUNT(sales), FLATTEN(shops);",
            expect![[r#"
                where this bag is empty, FLATTEN drops the whole row
                  | b = COGROUP sales BY shop, shops BY shop; a = FOREACH b GENERATE COUNT(sales), FLATTEN(shops);
                  |                                                                                        ^^^^^
                label: it is empty for the keys that only other inputs have
                  | b = COGROUP sales BY shop, shops BY shop; a = FOREACH b GENERATE COUNT(sales), FLATTEN(shops);
                  |     -------
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes(
            "b = COGROUP sales BY shop, shops BY shop INNER; a = FOREACH b GENERATE COUNT(sales), FLATTEN(shops);",
        );
        RULE.passes("a = FOREACH by_shop GENERATE group, FLATTEN(sales);");
        RULE.passes("b = COGROUP sales BY shop, shops BY shop; c = FILTER b BY IsEmpty(sales); a = FOREACH c GENERATE group, FLATTEN(shops);");
    }
}
