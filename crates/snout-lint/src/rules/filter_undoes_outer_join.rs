use snout_data::Comparison;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::columns::REACH;
use crate::context::{Context, Site, found};
use crate::expressions::{conjuncts, constant_text, tests_for_null};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "filter-undoes-outer-join",
    level: WARNING,
    what: "Finds a FILTER that drops every row which an outer JOIN kept without a match.",
    why: "In those rows the other side's columns are null, and a comparison with null is never true. The \
        outer JOIN has become an inner one. Filter before the JOIN, or let the nulls pass.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        kept = FILTER both BY city != 'Oslo';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        kept = FILTER both BY city != 'Oslo' OR city IS NULL;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Filter(condition) = operator else { return };
    let site = Site::new(node, context.analysis.inputs(node).next());
    // Whoever tests for null has thought of the unmatched rows.
    if !context.may_follow_outer_join(node) || tests_for_null(condition) {
        return;
    }
    let Some((test, join)) =
        conjuncts(condition).into_iter().find_map(|test| Some((test, rejected_join(context, &site, test)?)))
    else {
        return;
    };
    let mut chain = std::iter::successors(Some(join), |step| Some(context.only_reader(*step)?.0)).take(REACH);
    if chain.any(|step| step == node) {
        let finding = found(test.range, "this drops every row that the outer JOIN kept without a match");
        let finding = finding
            .note("filter before the JOIN, or add `OR … IS NULL`; if no match is needed, the JOIN need not be outer");
        context.report_with(node, finding, join, "in those rows this leaves the column null");
    }
}

/// The outer JOIN whose nulls make a condition null.
fn rejected_join(context: &Context<'_>, site: &Site<'_>, condition: &Expr) -> Option<NodeId> {
    match &condition.kind {
        // This is a common way to ask for the rows that have a match.
        ExprKind::Compare { operator: Comparison::NotEqual, right, .. } if constant_text(right) == Some("") => None,
        ExprKind::Compare { left, right, .. } | ExprKind::Matches { text: left, pattern: right } => {
            [left, right].into_iter().find_map(|side| context.outer_join_of(context.column(site, side, &[])?))
        }
        ExprKind::Not(of) => rejected_join(context, site, of),
        ExprKind::Or(any) => any
            .iter()
            .map(|test| rejected_join(context, site, test))
            .reduce(|first, next| first.filter(|_| first == next))?,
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
