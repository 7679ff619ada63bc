use snout_analysis::positions_named;
use snout_data::{Field, Schema};
use snout_plan::{Expr, ExprKind};
use snout_syntax::{TextRange, TextSize};

use crate::context::{Context, Site, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "multi-row-scalar",
    level: WARNING,
    what: "Finds `relation.field` where the relation may have several rows.",
    why: "Outside a bag, a dot after an alias reads the whole relation as one value. The job fails with \
        \"Scalar has more than one row in the output\" as soon as there are two rows, so a small test \
        passes. After a JOIN, `relation::field` was meant.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        cities = FOREACH both GENERATE shops.city, price;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop, shops BY shop;\n\
        cities = FOREACH both GENERATE shops::city, price;",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Scalar { relation, .. } = expr.kind else { return };
    let Some(relation) = context.analysis.scalars(site.node).nth(relation) else { return };
    // A cast to the type that it has already leaves no node, and is part of its text.
    let written = context.text(site.node, expr.range).rsplit(')').next().unwrap_or_default();
    let at = TextRange::new(expr.range.end() - TextSize::of(written), expr.range.end());
    let Some((alias, field)) = written.split_once('.').map(|(alias, field)| (alias.trim(), field.trim())) else {
        return;
    };
    if context.has_one_row(relation) != Some(false) {
        return;
    }
    let finding =
        found(at, format!("`{alias}.{field}` reads all of `{alias}` as one value, but it may have many rows"))
            .note("the job fails if there is more than one");
    let row = site.input.and_then(|input| context.analysis.schema(input));
    let finding = match row.and_then(|row| meant(row, alias, field)) {
        Some(meant) => finding.fix(format!("write `{meant}`"), at, meant),
        None if site.input == Some(relation) => finding.fix(format!("write `{field}`"), at, field),
        None => finding,
    };
    context.report(site.node, finding);
}

/// The column of the row, or the field of its bag, that the scalar probably stands for.
fn meant(row: &Schema, alias: &str, field: &str) -> Option<String> {
    let find = |row: &Schema, name: &str| positions_named(row, name).len() == 1;
    let names = [format!("{alias}::{field}"), field.to_owned()];
    let in_bag = |bag: &Field| {
        let inner = names.iter().find(|name| bag.ty.fields().is_some_and(|fields| find(fields, name)))?;
        Some(format!("{}.{inner}", bag.name()?))
    };
    names.iter().find(|name| find(row, name)).cloned().or_else(|| row.iter().find_map(in_bag))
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
