use snout_data::Arithmetic;
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::called;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "null-from-outer-join",
    level: HINT,
    what: "Finds CONCAT or arithmetic on a column that an outer JOIN fills with nulls.",
    why: "One null makes the whole result null, so the unmatched rows lose the other operand too.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        labels = FOREACH both GENERATE CONCAT(sales::shop, city);",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        shops = LOAD 'shops' AS (shop:chararray, city:chararray);\n\
        both = JOIN sales BY shop LEFT OUTER, shops BY shop;\n\
        labels = FOREACH both GENERATE CONCAT(sales::shop, (city IS NULL ? '' : city));",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    if site.output.is_none() || !context.may_follow_outer_join(site.node) {
        return;
    }
    let operands = match (&expr.kind, called(expr)) {
        (ExprKind::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, .. }, _)
        | (_, Some(("StringConcat" | "CONCAT", _))) => expr.operands(),
        _ => return,
    };
    let joins: Vec<_> = operands
        .iter()
        .filter_map(|operand| Some((operand, context.outer_join_of(context.column(site, operand, &[])?))))
        .collect();
    let Some((operand, Some(join))) =
        joins.iter().find(|(_, join)| join.is_some()).filter(|_| joins.iter().any(|(_, join)| join.is_none()))
    else {
        return;
    };
    let message = format!(
        "{} is null in the rows without a match, and so is this whole result",
        context.quote(site.node, operand.range)
    );
    context.report_with(site.node, found(operand.range, message), *join, "this fills it with nulls");
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH either GENERATE units + staff;",
            expect![[r#"
            `staff` is null in the rows without a match, and so is this whole result
              | a = FOREACH either GENERATE units + staff;
              |                                     ^^^^^
            label: this fills it with nulls
              | either = JOIN sales BY shop LEFT OUTER, shops BY shop;
              |          ----
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH either GENERATE staff + 1, units + at;");
        RULE.passes("a = FOREACH either GENERATE (staff IS NULL ? units : units + staff);");
    }
}
