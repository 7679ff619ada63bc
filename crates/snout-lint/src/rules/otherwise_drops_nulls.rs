use snout_plan::{ExprKind, NodeId, Operator};
use snout_syntax::TextRange;
use snout_syntax::ast::Statement;
use snout_syntax::tokenize;

use crate::context::{Context, found};
use crate::expressions::{tests_for_null, uncast};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "otherwise-drops-nulls",
    level: HINT,
    what: "Finds a SPLIT whose OTHERWISE misses the rows with nulls.",
    why: "A row whose condition is null goes to no branch, not even to OTHERWISE. OTHERWISE ALL takes those \
        too.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        SPLIT sales INTO dear IF price > 10, cheap OTHERWISE;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        SPLIT sales INTO dear IF price > 10, cheap OTHERWISE ALL;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let placed = context.placed(node);
    let (Operator::Filter(rest), Statement::Split(split)) = (operator, &placed.statement.syntax) else { return };
    let Some(otherwise) =
        split.otherwise.as_ref().filter(|otherwise| !otherwise.all && otherwise.alias.range == rest.range)
    else {
        return;
    };
    let compares_a_column = rest.find(&|part| matches!(&part.kind, ExprKind::Compare { left, .. } if matches!(uncast(left).kind, ExprKind::Column(_)))).is_some();
    if tests_for_null(rest) || !compares_a_column {
        return;
    }
    let mut finding =
        found(otherwise.alias.range, "rows whose conditions are null go to no branch, not even to this one");
    let keyword =
        tokenize(placed.text()).filter(|token| placed.text()[token.range].eq_ignore_ascii_case("otherwise")).last();
    // Pig refuses OTHERWISE ALL in a macro.
    if let Some(keyword) = keyword.filter(|_| placed.call.is_none() && !placed.is_speculative) {
        finding = finding.fix("write `OTHERWISE ALL`", TextRange::empty(keyword.range.end()), " ALL");
    }
    context.report(node, finding);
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
