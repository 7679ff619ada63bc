use snout_plan::{NodeId, Operator};

use crate::context::{Context, found};
use crate::expressions::constant_number;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "filter-after-limit",
    level: HINT,
    what: "Finds a FILTER of the few rows that a LIMIT of unsorted rows has left.",
    why: "The FILTER sees only those arbitrary rows, so the result has fewer than the limit, and often none. \
        Pig cannot move it up, since that changes the rows.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        few = LIMIT sales 10;\n\
        dear = FILTER few BY price > 100;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 100;\n\
        few = LIMIT dear 10;",
    ],
    check: Check::Node(check),
};

/// A larger limit is more likely a sample to develop on.
const FEW: f64 = 100.0;

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Limit(rows), Some((filter, Operator::Filter(_)))) = (operator, context.only_reader(node)) else {
        return;
    };
    let is_sorted =
        context.input(node).is_none_or(|(_, input)| matches!(input, Operator::Order { .. } | Operator::Rank { .. }));
    if let Some(syntax) =
        context.syntax(filter).filter(|_| !is_sorted && constant_number(rows).is_some_and(|rows| rows <= FEW))
    {
        context.report_with(
            filter,
            found(syntax.keyword, "this sees only the few arbitrary rows that LIMIT has left"),
            node,
            "do this last",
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
