use snout_plan::{JoinStrategy, NodeId, Operator};

use crate::context::{Context, Site, found};
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "null-join-key",
    level: OPT_IN,
    what: "Finds a JOIN or GROUP on a key that an earlier outer JOIN fills with nulls.",
    why: "All the rows with a null key go to one reducer, which then takes far longer than the others. In an \
        inner JOIN they match nothing, so dropping them first changes no result.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        cities = LOAD 'cities' AS (name:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        placed = JOIN both BY city, cities BY name;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        cities = LOAD 'cities' AS (name:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        both = FILTER both BY city IS NOT NULL;\n\
        placed = JOIN both BY city, cities BY name;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Join { inputs, strategy: JoinStrategy::Hash } | Operator::Group(inputs)) = operator else { return };
    if !context.may_follow_outer_join(node) {
        return;
    }
    for (input, keyed) in context.analysis.inputs(node).zip(inputs) {
        let ([key], site) = (&keyed.keys[..], Site::new(node, Some(input))) else {
            continue;
        };
        if let Some(join) = context.column(&site, key, &[]).and_then(|column| context.outer_join_of(column)) {
            context.report_with(
                node,
                found(key.range, "all the rows in which this key is null go to one reducer"),
                join,
                "this fills it with nulls",
            );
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
