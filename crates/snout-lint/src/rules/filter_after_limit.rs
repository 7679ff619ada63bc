use snout_plan::{NodeId, Operator};

use crate::context::Context;
use crate::expressions::constant_number;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "filter-after-limit",
    level: HINT,
    what: "Finds a FILTER that follows a small LIMIT of unsorted rows.",
    why: "The FILTER sees only the arbitrary rows that the LIMIT kept, so the result has fewer rows than the limit, \
        and often none. Pig does not move the FILTER before the LIMIT, because that would change the result.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        few = LIMIT sales 10;\n\
        dear = FILTER few BY price > 100;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 100;\n\
        few = LIMIT dear 10;",
    check: Check::Node(check),
};

/// A larger limit is more likely a sample to develop on.
const FEW: f64 = 100.0;

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Limit(size) = operator else { return };
    let Some((filter, Operator::Filter(_))) = context.only_reader(node) else { return };
    let Some((_, input)) = context.input(node) else { return };
    let Some(rows) = constant_number(size) else { return };
    if rows > FEW || matches!(input, Operator::Order { .. } | Operator::Rank { .. }) {
        return;
    }
    let Some(written) = context.main_operator(filter) else { return };
    let finding = RULE.finding(written.keyword, "this sees only the few arbitrary rows that LIMIT has left");
    context.report_with(filter, finding, node, "do this last");
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = LIMIT sales 5; a = FILTER b BY units > 1;",
            expect![[r#"
                this sees only the few arbitrary rows that LIMIT has left
                  | b = LIMIT sales 5; a = FILTER b BY units > 1;
                  |                        ^^^^^^
                label: do this last
                  | b = LIMIT sales 5; a = FILTER b BY units > 1;
                  |     -----
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("b = LIMIT sales 100000; a = FILTER b BY units > 1;");
        RULE.passes("c = ORDER sales BY price; b = LIMIT c 5; a = FILTER b BY units > 1;");
    }
}
