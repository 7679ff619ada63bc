use snout_plan::{Form, JoinStrategy, NodeId, Operator};

use crate::columns::REACH;
use crate::context::Context;
use crate::expressions::{contains, is_user_call};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "discarded-order",
    level: WARNING,
    what: "Finds an ORDER whose result is reordered before anything uses the order.",
    why: "GROUP, JOIN, DISTINCT, UNION, CROSS and another ORDER do not keep the order of their input. A small local \
        run may keep it by chance, but a cluster does not, and the sort costs an extra job. Sort last, or sort inside \
        a nested FOREACH.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        sorted = ORDER sales BY price;\n\
        by_shop = GROUP sorted BY shop;\n\
        STORE by_shop INTO 'out';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        by_shop = GROUP sales BY shop;\n\
        sorted = FOREACH by_shop { s = ORDER sales BY price; GENERATE group, s; };\n\
        STORE sorted INTO 'out';",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Order { .. } = operator else { return };
    let Some(written) = context.main_operator(node) else { return };
    let mut budget = REACH;
    if let Some(discarder) = discarder_after(context, node, &mut budget) {
        let finding = RULE.finding(written.keyword, "nothing uses this order");
        context.report_with(node, finding, discarder, "this arranges the rows anew");
    }
}

/// The first operator that discards a node's order, provided that every reader of the node discards it.
fn discarder_after(context: &Context<'_>, node: NodeId, budget: &mut usize) -> Option<NodeId> {
    if context.is_shown(node) {
        return None;
    }
    *budget = budget.checked_sub(1)?;
    let mut first = None;
    for reader in context.readers(node) {
        first.get_or_insert(discarder_from(context, *reader, budget)?);
    }
    first
}

fn discarder_from(context: &Context<'_>, reader: NodeId, budget: &mut usize) -> Option<NodeId> {
    match context.analysis.operator(reader)? {
        // A user's function may depend on the order in which it sees the rows.
        Operator::Foreach(foreach) if foreach.items.iter().any(|item| contains(&item.value, is_user_call)) => None,
        Operator::Filter(_) | Operator::Foreach(_) => discarder_after(context, reader, budget),
        Operator::Group(_) => match context.main_operator(reader)?.form {
            // USING 'collected' and USING 'merge' need sorted input.
            Form::Group { strategy: Some(_), .. } => None,
            _ => Some(reader),
        },
        Operator::Join { strategy: JoinStrategy::Hash | JoinStrategy::Skewed | JoinStrategy::Bloom, .. }
        | Operator::Distinct
        | Operator::Union
        | Operator::Cross
        | Operator::Order { .. } => Some(reader),
        _ => None,
    }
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
