use rustc_hash::FxHashMap;
use snout_data::{Comparison, Type, Value};
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{constant, constant_text, uncast};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "impossible-condition",
    level: WARNING,
    what: "Finds one value that must equal two constants, or that may differ from either of two.",
    why: "`x == 'a' AND x == 'b'` is never true, and `x != 'a' OR x != 'b'` is true for every value. The \
        other of AND and OR was meant.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        others = FILTER sales BY shop != 'north' OR shop != 'south';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        others = FILTER sales BY shop != 'north' AND shop != 'south';",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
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
    let mut seen = FxHashMap::<usize, (&Value, &Expr)>::default();
    for test in tests {
        let ExprKind::Compare { operator, left, right } = &test.kind else { continue };
        let (ExprKind::Column(column), Some(value)) = (&uncast(left).kind, constant(right)) else { continue };
        if *operator != comparison || right.ty == Type::Chararray && constant_text(right).is_none() {
            continue;
        }
        let differs = |other: &Value| other != value && std::mem::discriminant(other) == std::mem::discriminant(value);
        if let Some((_, first)) = seen.insert(*column, (value, test)).filter(|(other, _)| differs(other)) {
            return context.report(site.node, found(first.range.cover(test.range), message));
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
