use std::mem::discriminant;

use rustc_hash::FxHashMap;
use snout_data::{Comparison, Type, Value};
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::{constant, constant_text, uncast};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "impossible-condition",
    level: WARNING,
    what: "Finds a column that is required to equal two different constants, or allowed to differ from either of \
        two.",
    why: "`x == 'a' AND x == 'b'` is never true, and `x != 'a' OR x != 'b'` is true for every value that is not null. \
        Usually AND and OR have been confused.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        others = FILTER sales BY shop != 'north' OR shop != 'south';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        others = FILTER sales BY shop != 'north' AND shop != 'south';",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let (tests, comparison, message) = match &expr.kind {
        ExprKind::And(tests) => {
            (tests, Comparison::Equal, "no value equals both, so this is never true; OR was probably meant")
        }
        ExprKind::Or(tests) => (
            tests,
            Comparison::NotEqual,
            "every value differs from one of the two, so this is always true; AND was probably meant",
        ),
        _ => return,
    };
    let mut last_test_of_column = FxHashMap::<usize, (&Value, &Expr)>::default();
    for test in tests {
        let ExprKind::Compare { operator, left, right } = &test.kind else { continue };
        let (ExprKind::Column(column), Some(value)) = (&uncast(left).kind, constant(right)) else { continue };
        let is_value_unseen = right.ty == Type::Chararray && constant_text(right).is_none();
        if *operator != comparison || is_value_unseen {
            continue;
        }
        if let Some((earlier_value, earlier_test)) = last_test_of_column.insert(*column, (value, test))
            && earlier_value != value
            && discriminant(earlier_value) == discriminant(value)
        {
            return context.report(scope.node, RULE.finding(earlier_test.range.cover(test.range), message));
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FILTER sales BY units == 1 AND price > 2 AND units == 3;",
            expect![[r#"
                no value equals both, so this is never true; OR was probably meant
                  | a = FILTER sales BY units == 1 AND price > 2 AND units == 3;
                  |                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY units == 1 OR units == 3;");
        RULE.passes("a = FILTER sales BY units == 1 AND at == 3;");
        RULE.passes("a = FILTER sales BY shop == '$A' AND shop == '$B';");
    }
}
