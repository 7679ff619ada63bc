use snout_plan::{NodeId, Operator};

use crate::context::Context;
use crate::expressions::projected_column;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "group-for-distinct",
    level: HINT,
    what: "Finds a GROUP of which only the key is used.",
    why: "The GROUP sends every whole row through the shuffle, and builds bags that nothing reads. DISTINCT on the key \
        gives the same result, and removes duplicates before the shuffle.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        shops = FOREACH by_shop GENERATE group;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        names = FOREACH sales GENERATE shop;\n\
        shops = DISTINCT names;",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Group(inputs) = operator else { return };
    let Some((_, Operator::Foreach(foreach))) = context.only_reader(node) else { return };
    let Some(written) = context.main_operator(node) else { return };
    if inputs.len() == 1 && foreach.items.iter().all(|item| projected_column(&item.value) == Some(0)) {
        let message = "only the key of this GROUP is used, which DISTINCT gives for less work";
        context.report(node, RULE.finding(written.keyword, message));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = GROUP sales BY (shop, item); a = FOREACH b GENERATE FLATTEN(group);",
            expect![[r#"
                only the key of this GROUP is used, which DISTINCT gives for less work
                  | b = GROUP sales BY (shop, item); a = FOREACH b GENERATE FLATTEN(group);
                  |     ^^^^^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH by_shop GENERATE group, COUNT(sales);");
    }
}
