use snout_plan::{Expr, ExprKind, Form, NodeId, Operator};
use snout_syntax::TextRange;

use crate::context::Context;
use crate::expressions::{contains, tests_for_null, uncast};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "otherwise-drops-nulls",
    level: HINT,
    what: "Finds a SPLIT whose OTHERWISE branch does not receive the rows with nulls.",
    why: "If a condition is null for a row and none is true, the row goes to no branch, not even to OTHERWISE. \
        OTHERWISE ALL receives such rows too.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        SPLIT sales INTO dear IF price > 10, cheap OTHERWISE;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        SPLIT sales INTO dear IF price > 10, cheap OTHERWISE ALL;",
    check: Check::Node(check),
};

/// See the conformance case operators/split-otherwise-loses-null-rows.
fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Filter(condition) = operator else { return };
    let written = context.analysis.written(node);
    let Form::Otherwise { all: false, keyword: otherwise } = written.form else { return };
    if tests_for_null(condition) || !contains(condition, compares_a_column) {
        return;
    }
    let mut finding =
        RULE.finding(written.keyword, "rows whose conditions are null go to no branch, not even to this one");
    // Pig refuses OTHERWISE ALL in a macro. See the conformance case validators/macro-with-otherwise-all.
    let placed = context.analysis.placed(node);
    if placed.call.is_none() && !placed.is_speculative {
        finding = finding.fix("write `OTHERWISE ALL`", TextRange::empty(otherwise.end()), " ALL");
    }
    context.report(node, finding);
}

fn compares_a_column(expr: &Expr) -> bool {
    let ExprKind::Compare { left, .. } = &expr.kind else { return false };
    matches!(uncast(left).kind, ExprKind::Column(_))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "SPLIT sales INTO a IF units > 1, b otherwise;",
            expect![[r#"
                rows whose conditions are null go to no branch, not even to this one
                  | SPLIT sales INTO a IF units > 1, b otherwise;
                  |                                  ^
                fix: write `OTHERWISE ALL`
                  | SPLIT sales INTO a IF units > 1, b otherwise ALL;
            "#]],
        );
        RULE.finds(
            "DEFINE m(r) RETURNS o { SPLIT $r INTO a IF units > 1, $o OTHERWISE; };\nb = m(sales);",
            expect![[r#"
                rows whose conditions are null go to no branch, not even to this one
                  | DEFINE m(r) RETURNS o { SPLIT $r INTO a IF units > 1, $o OTHERWISE; };
                  |                                                       ^^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("SPLIT sales INTO a IF units IS NULL, b IF units > 1, c OTHERWISE;");
        RULE.passes("SPLIT sales INTO a IF units > 1, b IF units < 0;");
        RULE.passes("SPLIT sales INTO a IF units > 1, b OTHERWISE ALL;");
    }
}
