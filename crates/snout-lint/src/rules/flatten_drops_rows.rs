use snout_plan::{NodeId, Operator};

use crate::context::Context;
use crate::expressions::projected_column;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "flatten-drops-rows",
    level: HINT,
    what: "Finds a FOREACH that flattens one bag of a COGROUP and also generates other columns.",
    why: "FLATTEN of an empty bag produces no row, so the keys that are missing from that input are dropped, as in an \
        inner join. If that is intended, write JOIN or INNER.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = COGROUP shops BY shop, sales BY shop;\n\
        prices = FOREACH both GENERATE group, FLATTEN(sales.price);",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN shops BY shop LEFT OUTER, sales BY shop;\n\
        prices = FOREACH both GENERATE shops::shop, price;",
    check: Check::Node(check),
};

/// See the conformance case operators/flatten-bag-drops-empty-bag-keeps-null-bag.
fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Foreach(foreach) = operator else { return };
    let Some((group, Operator::Group(inputs))) = context.input(node) else { return };
    if inputs.len() < 2 || foreach.items.len() < 2 {
        return;
    }
    let mut flattened_bags = Vec::new();
    for item in &foreach.items {
        // Column 0 is the key, and each later column is the bag of one input.
        if item.flatten
            && let Some(column @ 1..) = projected_column(&item.value)
        {
            flattened_bags.push((&item.value, inputs.get(column - 1)));
        }
    }
    if let [(bag, Some(input))] = flattened_bags[..]
        && !input.required
    {
        let finding = RULE.finding(bag.range, "where this bag is empty, FLATTEN drops the whole row");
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
