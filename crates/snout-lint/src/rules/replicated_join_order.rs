use snout_plan::{JoinStrategy, NodeId, Operator};

use crate::context::Context;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "replicated-join-order",
    level: HINT,
    what: "Finds a replicated JOIN whose first input is the small one.",
    why: "A replicated JOIN streams its first input and holds all the other inputs in memory, so the large relation \
        must come first.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        few = LIMIT shops 10;\n\
        both = JOIN few BY shop, sales BY shop USING 'replicated';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        few = LIMIT shops 10;\n\
        both = JOIN sales BY shop, few BY shop USING 'replicated';",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Join { strategy: JoinStrategy::Replicated, inputs } = operator else { return };
    let Some(written) = context.main_operator(node) else { return };
    // The inputs of an outer JOIN cannot be swapped.
    if inputs.iter().any(|input| !input.required) {
        return;
    }
    let mut relations = context.analysis.inputs(node);
    let Some(first) = relations.next() else { return };
    if is_small(context, first) && relations.any(|other| !is_small(context, other)) {
        let finding = RULE.finding(written.keyword, "the small input is first, so the large one is held in memory");
        context.report(node, finding.note("put the large input first"));
    }
}

fn is_small(context: &Context<'_>, node: NodeId) -> bool {
    matches!(context.analysis.operator(node), Some(Operator::Limit(_))) || context.has_one_row(node) == Some(true)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = GROUP shops ALL; a = JOIN b BY group, sales BY shop USING 'replicated';",
            expect![[r#"
                the small input is first, so the large one is held in memory
                  | b = GROUP shops ALL; a = JOIN b BY group, sales BY shop USING 'replicated';
                  |                          ^^^^
                note: put the large input first
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = JOIN sales BY shop, shops BY shop USING 'replicated';");
    }
}
