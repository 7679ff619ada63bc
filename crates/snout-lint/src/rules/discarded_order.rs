use snout_plan::{Class, Expr, ExprKind, JoinStrategy, NodeId, Operator};
use snout_syntax::ast::OperatorKind;

use crate::columns::REACH;
use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "discarded-order",
    level: WARNING,
    what: "Finds an ORDER whose order the next operator throws away.",
    why: "GROUP, JOIN, DISTINCT, UNION, CROSS and another ORDER arrange the rows anew. A small local run may \
        keep the order by luck; a cluster does not, and the sort costs a job of its own. Sort last, or \
        inside a nested FOREACH.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sorted = ORDER sales BY price;\n\
        by_shop = GROUP sorted BY shop;\n\
        STORE by_shop INTO 'out';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        sorted = FOREACH by_shop { s = ORDER sales BY price; GENERATE group, s; };\n\
        STORE sorted INTO 'out';",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Order { .. }, Some(syntax)) = (operator, context.syntax(node)) else { return };
    if let Some(discarder) = discarder(context, node, &mut { REACH }) {
        context.report_with(
            node,
            found(syntax.keyword, "nothing uses this order"),
            discarder,
            "this arranges the rows anew",
        );
    }
}

/// One of a node's readers, if they all lose its order.
fn discarder(context: &Context<'_>, node: NodeId, steps: &mut usize) -> Option<NodeId> {
    *steps = steps.checked_sub(1).filter(|_| !context.is_shown(node))?;
    let mut of_reader = |reader: NodeId| match context.analysis.operator(reader)? {
        Operator::Filter(_) => discarder(context, reader, steps),
        // A user's function may count on the order in which it sees the rows.
        Operator::Foreach(foreach) if !foreach.items.iter().any(|item| calls_user(&item.value)) => {
            discarder(context, reader, steps)
        }
        Operator::Group(_) if !matches!(&context.syntax(reader)?.kind, OperatorKind::Group { using: Some(_), .. }) => {
            Some(reader)
        }
        Operator::Join { strategy: JoinStrategy::Hash | JoinStrategy::Skewed | JoinStrategy::Bloom, .. } => {
            Some(reader)
        }
        Operator::Distinct | Operator::Union | Operator::Cross | Operator::Order { .. } => Some(reader),
        _ => None,
    };
    context.readers(node).iter().map(|reader| of_reader(*reader)).collect::<Option<Vec<_>>>()?.first().copied()
}

fn calls_user(expr: &Expr) -> bool {
    expr.find(&|part| matches!(&part.kind, ExprKind::Call(call) if matches!(call.function, Class::User(_)))).is_some()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = ORDER sales BY price; c = FOREACH b GENERATE shop; a = DISTINCT c;",
            expect![[r#"
            nothing uses this order
              | b = ORDER sales BY price; c = FOREACH b GENERATE shop; a = DISTINCT c;
              |     ^^^^^
            label: this arranges the rows anew
              | b = ORDER sales BY price; c = FOREACH b GENERATE shop; a = DISTINCT c;
              |                                                            --------
        "#]],
        );
        RULE.finds(
            "b = ORDER sales BY shop; a = JOIN b BY shop, shops BY shop;",
            expect![[r#"
            nothing uses this order
              | b = ORDER sales BY shop; a = JOIN b BY shop, shops BY shop;
              |     ^^^^^
            label: this arranges the rows anew
              | b = ORDER sales BY shop; a = JOIN b BY shop, shops BY shop;
              |                              ----
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("b = ORDER sales BY price; c = LIMIT b 3; a = DISTINCT c;");
        RULE.passes("b = ORDER sales BY price; a = DISTINCT b; STORE b INTO 'b';");
        RULE.passes("b = ORDER sales BY shop; c = ORDER shops BY shop; a = JOIN b BY shop, c BY shop USING 'merge';");
        RULE.passes("b = ORDER sales BY price; a = RANK b;");
    }
}
