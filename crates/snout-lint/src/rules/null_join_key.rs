use snout_plan::{JoinStrategy, NodeId, Operator};

use crate::context::Context;
use crate::rule::{Check, OPT_IN, Rule};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "null-join-key",
    level: OPT_IN,
    what: "Finds a JOIN or GROUP on a key that an earlier outer JOIN fills with nulls.",
    why: "All rows with a null key go to one reducer, which then takes much longer than the others. In an inner JOIN \
        those rows match nothing, so filtering them out first does not change the result.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        cities = LOAD 'cities' AS (name:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        placed = JOIN both BY city, cities BY name;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        cities = LOAD 'cities' AS (name:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        both = FILTER both BY city IS NOT NULL;\n\
        placed = JOIN both BY city, cities BY name;",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Join { inputs, strategy: JoinStrategy::Hash } | Operator::Group(inputs)) = operator else { return };
    if !context.may_follow_outer_join(node) {
        return;
    }
    for (input, keyed) in context.analysis.inputs(node).zip(inputs) {
        if let [key] = &keyed.keys[..]
            && let Some(column) = context.column(&ExprScope::new(node, Some(input)), key, &[])
            && let Some(join) = context.outer_join_of(column)
        {
            let finding = RULE.finding(key.range, "all the rows in which this key is null go to one reducer");
            context.report_with(node, finding, join, "this fills it with nulls");
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = GROUP either BY city;",
            expect![[r#"
                all the rows in which this key is null go to one reducer
                  | a = GROUP either BY city;
                  |                     ^^^^
                label: this fills it with nulls
                  | either = JOIN sales BY shop LEFT OUTER, shops BY shop;
                  |          ----
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = GROUP either BY item;");
    }
}
