use snout_data::Field;
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::called;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "count-skips-nulls",
    level: WARNING,
    what: "Finds COUNT of whole rows whose first field an outer JOIN fills with nulls.",
    why: "COUNT leaves out each tuple whose first field is null, so the unmatched rows vanish from the \
        count. COUNT_STAR counts them all, and `COUNT(bag.field)` says which field is meant.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN shops BY shop RIGHT OUTER, sales BY shop;\n\
        all_rows = GROUP both ALL;\n\
        total = FOREACH all_rows GENERATE COUNT(both);",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN shops BY shop RIGHT OUTER, sales BY shop;\n\
        all_rows = GROUP both ALL;\n\
        total = FOREACH all_rows GENERATE COUNT_STAR(both);",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some(("COUNT", [bag])) = called(expr) else { return };
    if !context.may_follow_outer_join(site.node)
        || !matches!(bag.kind, ExprKind::Column(_))
        || bag.ty.fields().is_none_or(|fields| fields.len() < 2)
    {
        return;
    }
    let Some(first) = context.column(site, bag, &[0]) else { return };
    let name = context.field(&first).and_then(Field::name).map_or("$0", |name| name);
    let Some(join) = context.outer_join_of(first) else { return };
    let meant = format!("COUNT_STAR({})", context.text(site.node, bag.range));
    let finding = found(expr.range, format!("COUNT skips the rows in which the first field, `{name}`, is null"));
    context.report_with(
        site.node,
        finding.fix(format!("write `{meant}`"), expr.range, meant),
        join,
        "this fills it with nulls",
    );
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
