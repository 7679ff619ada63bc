use snout_plan::{NodeId, Operator};

use crate::columns::REACH;
use crate::context::{Context, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "limit-before-order",
    level: HINT,
    what: "Finds a LIMIT of unsorted rows that are then sorted.",
    why: "LIMIT takes whichever rows come first, so this sorts a few arbitrary rows and does not give the \
        top ones.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        few = LIMIT sales 10;\n\
        dearest = ORDER few BY price DESC;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sorted = ORDER sales BY price DESC;\n\
        dearest = LIMIT sorted 10;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Limit(_), Some((order, Operator::Order { .. }))) = (operator, context.only_reader(node)) else {
        return;
    };
    let mut before = std::iter::successors(context.input(node), |(input, _)| context.input(*input)).take(REACH);
    let source = before.find(|(_, operator)| !matches!(operator, Operator::Filter(_) | Operator::Foreach(_)));
    if let Some((syntax, (_, source))) = context.syntax(node).zip(source)
        && !matches!(source, Operator::Order { .. } | Operator::Rank { .. })
    {
        let finding = found(syntax.keyword, "this takes arbitrary rows, because they are sorted only afterwards");
        context.report_with(node, finding, order, "for the top rows, do this first");
    }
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
