use snout_data::Comparison;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::context::Context;
use crate::expressions::conjuncts;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "cross-then-filter",
    level: HINT,
    what: "Finds a CROSS that is then filtered for equal keys.",
    why: "CROSS builds every pair of rows, and the FILTER then drops nearly all of them. Pig's optimiser does not \
        rewrite the two as a JOIN.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        pairs = CROSS sales, shops;\n\
        both = FILTER pairs BY sales::shop == shops::shop;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Cross = operator else { return };
    let Some((filter, Operator::Filter(condition))) = context.only_reader(node) else { return };
    for test in conjuncts(condition) {
        if let ExprKind::Compare { operator: Comparison::Equal, left, right } = &test.kind
            && let Some(left_input) = crossed_input(context, filter, left)
            && let Some(right_input) = crossed_input(context, filter, right)
            && left_input != right_input
        {
            let finding = RULE.finding(test.range, "a JOIN on these keys gives the same rows for far less work");
            return context.report_with(filter, finding, node, "this builds every pair first");
        }
    }
}

/// The input of the CROSS that a column in the FILTER comes from.
fn crossed_input(context: &Context<'_>, filter: NodeId, expr: &Expr) -> Option<NodeId> {
    let in_cross = context.column(&context.scope(filter), expr, &[])?;
    Some(context.history(in_cross).nth(1)?.node)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = CROSS sales, shops; a = FILTER b BY units > 1 AND item == city;",
            expect![[r#"
                a JOIN on these keys gives the same rows for far less work
                  | b = CROSS sales, shops; a = FILTER b BY units > 1 AND item == city;
                  |                                                       ^^^^^^^^^^^^
                label: this builds every pair first
                  | b = CROSS sales, shops; a = FILTER b BY units > 1 AND item == city;
                  |     -----
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("b = CROSS sales, shops; a = FILTER b BY units > staff;");
        RULE.passes("b = CROSS sales, shops; a = FILTER b BY item == sales::shop;");
    }
}
