use snout_data::Comparison;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::columns::REACH;
use crate::context::Context;
use crate::expressions::{conjuncts, constant_text, tests_for_null};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "filter-undoes-outer-join",
    level: WARNING,
    what: "Finds a FILTER that drops all the unmatched rows of an outer JOIN.",
    why: "In an unmatched row the other input's columns are null, and a comparison with null is never true. The result \
        is therefore that of an inner JOIN. Filter before the JOIN, or add `OR … IS NULL`.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        kept = FILTER both BY city != 'Oslo';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        kept = FILTER both BY city != 'Oslo' OR city IS NULL;",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Filter(condition) = operator else { return };
    // An author who tests for null has thought of the unmatched rows.
    if !context.may_follow_outer_join(node) || tests_for_null(condition) {
        return;
    }
    let scope = context.scope(node);
    for test in conjuncts(condition) {
        let Some(join) = rejected_join(context, &scope, test) else { continue };
        if is_only_use_of(context, node, join) {
            let finding =
                RULE.finding(test.range, "this drops every row that the outer JOIN kept without a match").note(
                    "filter before the JOIN, or add `OR … IS NULL`; if no match is needed, the JOIN need not be outer",
                );
            context.report_with(node, finding, join, "in those rows this leaves the column null");
        }
        return;
    }
}

/// The outer JOIN whose nulls make a condition null.
fn rejected_join(context: &Context<'_>, scope: &ExprScope<'_>, condition: &Expr) -> Option<NodeId> {
    match &condition.kind {
        // `!= ''` is a common way to ask for the rows that have a match.
        ExprKind::Compare { operator: Comparison::NotEqual, right, .. } if constant_text(right) == Some("") => None,
        ExprKind::Compare { left, right, .. } | ExprKind::Matches { text: left, pattern: right } => {
            [left, right].into_iter().find_map(|side| context.outer_join_of(context.column(scope, side, &[])?))
        }
        ExprKind::Not(of) => rejected_join(context, scope, of),
        ExprKind::Or(alternatives) => {
            let (first, others) = alternatives.split_first()?;
            let join = rejected_join(context, scope, first)?;
            others.iter().all(|other| rejected_join(context, scope, other) == Some(join)).then_some(join)
        }
        _ => None,
    }
}

/// Whether the JOIN's rows go to the FILTER and nowhere else. Another reader may need the unmatched rows.
fn is_only_use_of(context: &Context<'_>, filter: NodeId, join: NodeId) -> bool {
    let mut node = join;
    for _ in 0..REACH {
        if node == filter {
            return true;
        }
        let Some((reader, _)) = context.only_reader(node) else { return false };
        node = reader;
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
            "a = FILTER either BY units > 1 AND staff > 3;",
            expect![[r#"
                this drops every row that the outer JOIN kept without a match
                  | a = FILTER either BY units > 1 AND staff > 3;
                  |                                    ^^^^^^^^^
                label: in those rows this leaves the column null
                  | either = JOIN sales BY shop LEFT OUTER, shops BY shop;
                  |          ----
                note: filter before the JOIN, or add `OR … IS NULL`; if no match is needed, the JOIN need not be outer
            "#]],
        );
        RULE.finds(
            "b = FOREACH either GENERATE city AS town; a = FILTER b BY town IN ('a', 'b');",
            expect![[r#"
                this drops every row that the outer JOIN kept without a match
                  | b = FOREACH either GENERATE city AS town; a = FILTER b BY town IN ('a', 'b');
                  |                                                           ^^^^^^^^^^^^^^^^^^
                label: in those rows this leaves the column null
                  | either = JOIN sales BY shop LEFT OUTER, shops BY shop;
                  |          ----
                note: filter before the JOIN, or add `OR … IS NULL`; if no match is needed, the JOIN need not be outer
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER either BY city != '';");
        RULE.passes("a = FILTER either BY units > 1;");
        RULE.passes("a = FILTER either BY units > 1 OR staff > 3;");
        RULE.passes("a = FILTER either BY city IS NOT NULL AND staff > 3;");
        RULE.passes("a = FILTER either BY staff > 3; STORE either INTO 'all';");
    }
}
