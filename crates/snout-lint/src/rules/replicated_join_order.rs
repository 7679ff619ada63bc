use snout_plan::{JoinStrategy, NodeId, Operator};

use crate::context::{Context, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "replicated-join-order",
    level: HINT,
    what: "Finds a replicated JOIN whose first input is the small one.",
    why: "A replicated JOIN streams its first input and holds all the others in memory. The large relation \
        comes first.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        few = LIMIT shops 10;\n\
        both = JOIN few BY shop, sales BY shop USING 'replicated';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        few = LIMIT shops 10;\n\
        both = JOIN sales BY shop, few BY shop USING 'replicated';",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Join { strategy: JoinStrategy::Replicated, inputs }, Some(syntax)) =
        (operator, context.syntax(node))
    else {
        return;
    };
    let is_small = |input: NodeId| {
        matches!(context.analysis.operator(input), Some(Operator::Limit(_))) || context.has_one_row(input) == Some(true)
    };
    let small: Vec<bool> = context.analysis.inputs(node).map(is_small).collect();
    if small[0] && small.contains(&false) && inputs.iter().all(|input| input.required) {
        let finding = found(syntax.keyword, "the small input is first, so the large one is held in memory");
        context.report(node, finding.note("put the large input first"));
    }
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
