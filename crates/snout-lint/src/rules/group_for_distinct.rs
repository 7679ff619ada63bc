use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::context::{Context, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "group-for-distinct",
    level: HINT,
    what: "Finds a GROUP of which only the key is kept.",
    why: "This sends every whole row through the shuffle and builds a bag for each key, only to drop it. \
        DISTINCT of the key removes duplicates before the shuffle.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        shops = FOREACH by_shop GENERATE group;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        names = FOREACH sales GENERATE shop;\n\
        shops = DISTINCT names;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Group(inputs), Some((_, Operator::Foreach(foreach)))) = (operator, context.only_reader(node)) else {
        return;
    };
    let is_key = |value: &Expr| match &value.kind {
        ExprKind::Project { of, .. } => of.kind == ExprKind::Column(0),
        kind => *kind == ExprKind::Column(0),
    };
    if let ([_], Some(syntax)) = (&inputs[..], context.syntax(node))
        && foreach.items.iter().all(|item| is_key(&item.value))
    {
        context.report(
            node,
            found(syntax.keyword, "only the key of this GROUP is used, which DISTINCT gives for less work"),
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
