use snout_data::{Field, Name};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::called;
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "count-skips-nulls",
    level: WARNING,
    what: "Finds COUNT of whole rows whose first field an outer JOIN fills with nulls.",
    why: "COUNT skips every tuple whose first field is null, so the unmatched rows are missing from the count. Use \
        COUNT_STAR to count all rows, or `COUNT(bag.field)` to count the values of one field.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN shops BY shop RIGHT OUTER, sales BY shop;\n\
        all_rows = GROUP both ALL;\n\
        total = FOREACH all_rows GENERATE COUNT(both);",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN shops BY shop RIGHT OUTER, sales BY shop;\n\
        all_rows = GROUP both ALL;\n\
        total = FOREACH all_rows GENERATE COUNT_STAR(both);",
    check: Check::Expr(check),
};

/// See the conformance case user-reports/count-skips-null-first-field.
fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some((Role::Count, [bag])) = called(expr) else { return };
    let Some(fields) = bag.ty.fields() else { return };
    if !context.may_follow_outer_join(scope.node) || !matches!(bag.kind, ExprKind::Column(_)) || fields.len() < 2 {
        return;
    }
    let Some(first) = context.column(scope, bag, &[0]) else { return };
    let name = context.analysis.field(&first).and_then(Field::name).map_or("$0", Name::as_str);
    let Some(join) = context.outer_join_of(first) else { return };
    let finding = RULE
        .finding(expr.range, format!("COUNT skips the rows in which the first field, `{name}`, is null"))
        .suggest(expr.range, &format!("COUNT_STAR({})", context.text(scope.node, bag.range)));
    context.report_with(scope.node, finding, join, "this fills it with nulls");
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "b = FOREACH either GENERATE city, units; c = GROUP b ALL; a = FOREACH c GENERATE COUNT(b);",
            expect![[r#"
                COUNT skips the rows in which the first field, `shops::city`, is null
                  | b = FOREACH either GENERATE city, units; c = GROUP b ALL; a = FOREACH c GENERATE COUNT(b);
                  |                                                                                  ^^^^^^^^
                label: this fills it with nulls
                  | either = JOIN sales BY shop LEFT OUTER, shops BY shop;
                  |          ----
                fix: write `COUNT_STAR(b)`
                  | b = FOREACH either GENERATE city, units; c = GROUP b ALL; a = FOREACH c GENERATE COUNT_STAR(b);
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("c = GROUP either ALL; a = FOREACH c GENERATE COUNT(either), COUNT(either.city);");
        RULE.passes("b = FOREACH either GENERATE city, units; d = FILTER b BY city IS NOT NULL; c = GROUP d ALL; a = FOREACH c GENERATE COUNT(d);");
        RULE.passes("a = FOREACH by_shop GENERATE COUNT(sales);");
    }
}
