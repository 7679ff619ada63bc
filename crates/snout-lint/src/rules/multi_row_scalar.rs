use snout_analysis::positions_named;
use snout_data::Schema;
use snout_plan::{Expr, ExprKind};
use snout_syntax::TextRange;

use crate::context::Context;
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "multi-row-scalar",
    level: WARNING,
    what: "Finds `relation.field` where the relation may have several rows.",
    why: "If `relation` is not a bag in the current row, `relation.field` reads the whole relation as a scalar. The \
        job fails with \"Scalar has more than one row in the output\" as soon as the relation has two rows, so a very \
        small test may pass. After a JOIN, write `relation::field`.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        cities = FOREACH both GENERATE shops.city, price;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        cities = FOREACH both GENERATE shops::city, price;",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Scalar { relation, .. } = expr.kind else { return };
    let Some(relation) = context.analysis.scalars(scope.node).nth(relation) else { return };
    if context.has_one_row(relation) != Some(false) {
        return;
    }
    let &[alias_use, .., field_use] = context.references.within(scope.node, expr) else { return };
    let (alias, field) = (context.text(scope.node, alias_use.range), context.text(scope.node, field_use.range));
    // The expression's range may include a cast that changes nothing, as in `(int)shops.staff`.
    let at = TextRange::new(alias_use.range.start(), expr.range.end());
    let mut finding = RULE
        .finding(at, format!("`{alias}.{field}` reads all of `{alias}` as one value, but it may have many rows"))
        .note("the job fails if there is more than one");
    // Replacing `shops.(staff)` or `(int)(shops.staff)` could unbalance the parentheses.
    let ends_with_field = field_use.range.end() == expr.range.end();
    if let Some(input) = scope.input
        && ends_with_field
    {
        if let Some(intended) = intended_column(context.analysis.schema(input), alias, field) {
            finding = finding.suggest(at, &intended);
        } else if input == relation {
            finding = finding.suggest(at, field);
        }
    }
    context.report(scope.node, finding);
}

/// The column of the row, or the field of one of its bags, that the scalar probably stands for.
fn intended_column(row: Option<&Schema>, alias: &str, field: &str) -> Option<String> {
    let row = row?;
    let candidates = [format!("{alias}::{field}"), field.to_owned()];
    if let Some(name) = unambiguous_name(row, &candidates) {
        return Some(name.clone());
    }
    for column in row.iter() {
        if let Some(inner_fields) = column.ty.fields()
            && let Some(inner) = unambiguous_name(inner_fields, &candidates)
            && let Some(outer) = column.name()
        {
            return Some(format!("{outer}.{inner}"));
        }
    }
    None
}

fn unambiguous_name<'a>(row: &Schema, candidates: &'a [String]) -> Option<&'a String> {
    candidates.iter().find(|name| positions_named(row, name).len() == 1)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH either GENERATE shops.city;",
            expect![[r#"
                `shops.city` reads all of `shops` as one value, but it may have many rows
                  | a = FOREACH either GENERATE shops.city;
                  |                             ^^^^^^^^^^
                note: the job fails if there is more than one
                fix: write `shops::city`
                  | a = FOREACH either GENERATE shops::city;
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY sales.units > 1;",
            expect![[r#"
                `sales.units` reads all of `sales` as one value, but it may have many rows
                  | a = FILTER sales BY sales.units > 1;
                  |                     ^^^^^^^^^^^
                note: the job fails if there is more than one
                fix: write `units`
                  | a = FILTER sales BY units > 1;
            "#]],
        );
        RULE.finds(
            "b = DISTINCT sales; c = GROUP b BY shop; a = FOREACH c GENERATE BagToString(TOBAG(sales.item));",
            expect![[r#"
                `sales.item` reads all of `sales` as one value, but it may have many rows
                  | b = DISTINCT sales; c = GROUP b BY shop; a = FOREACH c GENERATE BagToString(TOBAG(sales.item));
                  |                                                                                   ^^^^^^^^^^
                note: the job fails if there is more than one
                fix: write `b.item`
                  | b = DISTINCT sales; c = GROUP b BY shop; a = FOREACH c GENERATE BagToString(TOBAG(b.item));
            "#]],
        );
        RULE.finds(
            "a = FOREACH either GENERATE (int)shops.staff;",
            expect![[r#"
                `shops.staff` reads all of `shops` as one value, but it may have many rows
                  | a = FOREACH either GENERATE (int)shops.staff;
                  |                                  ^^^^^^^^^^^
                note: the job fails if there is more than one
                fix: write `shops::staff`
                  | a = FOREACH either GENERATE (int)shops::staff;
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY units > shops.staff;",
            expect![[r#"
                `shops.staff` reads all of `shops` as one value, but it may have many rows
                  | a = FILTER sales BY units > shops.staff;
                  |                             ^^^^^^^^^^^
                note: the job fails if there is more than one
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY units > shops.$2;",
            expect![[r#"
                `shops.$2` reads all of `shops` as one value, but it may have many rows
                  | a = FILTER sales BY units > shops.$2;
                  |                             ^^^^^^^^
                note: the job fails if there is more than one
            "#]],
        );
        RULE.finds(
            "a = FOREACH either GENERATE (long)shops.staff;",
            expect![[r#"
                `shops.staff` reads all of `shops` as one value, but it may have many rows
                  | a = FOREACH either GENERATE (long)shops.staff;
                  |                                   ^^^^^^^^^^^
                note: the job fails if there is more than one
                fix: write `shops::staff`
                  | a = FOREACH either GENERATE (long)shops::staff;
            "#]],
        );
        RULE.finds(
            "a = FOREACH either GENERATE shops.(city);",
            expect![[r#"
                `shops.city` reads all of `shops` as one value, but it may have many rows
                  | a = FOREACH either GENERATE shops.(city);
                  |                             ^^^^^^^^^^^^
                note: the job fails if there is more than one
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("total = LOAD 'total' AS (n:long); a = FILTER sales BY units > total.n;");
        RULE.passes(
            "b = GROUP shops ALL; c = FOREACH b GENERATE MAX(shops.staff) AS most; a = FILTER sales BY units > c.most;",
        );
        RULE.passes("b = LIMIT shops 1; a = FILTER sales BY units > b.staff;");
        RULE.passes("b = FOREACH by_shop GENERATE group AS shop, COUNT(sales) AS n; c = FILTER b BY shop == 'x'; a = FILTER shops BY staff > c.n;");
        RULE.passes("a = FOREACH by_shop GENERATE SUM(sales.units);");
    }
}
