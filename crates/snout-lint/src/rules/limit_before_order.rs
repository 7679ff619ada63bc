use snout_plan::{NodeId, Operator};

use crate::columns::REACH;
use crate::context::Context;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "limit-before-order",
    level: HINT,
    what: "Finds a LIMIT of unsorted rows that are then sorted.",
    why: "LIMIT keeps whichever rows come first, so the script sorts a few arbitrary rows. To get the top rows, sort \
        first.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        few = LIMIT sales 10;\n\
        dearest = ORDER few BY price DESC;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sorted = ORDER sales BY price DESC;\n\
        dearest = LIMIT sorted 10;",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Limit(_) = operator else { return };
    let Some((order, Operator::Order { .. })) = context.only_reader(node) else { return };
    let Some(written) = context.main_operator(node) else { return };
    if has_unsorted_input(context, node) {
        let finding =
            RULE.finding(written.keyword, "this takes arbitrary rows, because they are sorted only afterwards");
        context.report_with(node, finding, order, "for the top rows, do this first");
    }
}

fn has_unsorted_input(context: &Context<'_>, mut node: NodeId) -> bool {
    for _ in 0..REACH {
        match context.input(node) {
            Some((input, Operator::Filter(_) | Operator::Foreach(_))) => node = input,
            Some((_, Operator::Order { .. } | Operator::Rank { .. })) | None => return false,
            Some(_) => return true,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = LIMIT sales 5; a = ORDER b BY price;",
            expect![[r#"
                this takes arbitrary rows, because they are sorted only afterwards
                  | b = LIMIT sales 5; a = ORDER b BY price;
                  |     ^^^^^
                label: for the top rows, do this first
                  | b = LIMIT sales 5; a = ORDER b BY price;
                  |                        -----
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("c = ORDER sales BY price; b = LIMIT c 5; a = ORDER b BY shop;");
    }
}
