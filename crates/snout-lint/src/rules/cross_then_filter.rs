use snout_data::Comparison;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::context::{Context, Site, found};
use crate::expressions::conjuncts;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "cross-then-filter",
    level: HINT,
    what: "Finds a CROSS that is then filtered for equal keys.",
    why: "CROSS builds every pair before the FILTER drops nearly all of them, and Pig's optimiser does not \
        turn it into the JOIN that it is.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        pairs = CROSS sales, shops;\n\
        both = FILTER pairs BY sales::shop == shops::shop;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Cross, Some((filter, Operator::Filter(condition)))) = (operator, context.only_reader(node)) else {
        return;
    };
    let site = Site::new(filter, Some(node));
    let side_of = |expr: &Expr| context.history(context.column(&site, expr, &[])?).nth(1).map(|column| column.node);
    let joins = |test: &&Expr| match &test.kind {
        ExprKind::Compare { operator: Comparison::Equal, left, right } => {
            side_of(left).zip(side_of(right)).is_some_and(|(left, right)| left != right)
        }
        _ => false,
    };
    if let Some(test) = conjuncts(condition).into_iter().find(joins) {
        context.report_with(
            filter,
            found(test.range, "a JOIN on these keys gives the same rows for far less work"),
            node,
            "this builds every pair first",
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
