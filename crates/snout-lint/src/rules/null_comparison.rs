use snout_data::{Comparison, Value};
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{both_ways, constant};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "null-comparison",
    level: WARNING,
    what: "Finds `== null` and `!= null`.",
    why: "A comparison with null is null, never true, so a FILTER on it keeps no rows, with `!=` too.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop != null;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop IS NOT NULL;",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Compare { operator, left, right } = &expr.kind else { return };
    let Some((value, null)) = both_ways(left, right).into_iter().find(|(_, side)| constant(side) == Some(&Value::Null))
    else {
        return;
    };
    let finding = found(expr.range, "a comparison with null is never true");
    let test = match operator {
        // In an IN or a CASE, the comparison is not written out.
        _ if expr.range == null.range => return context.report(site.node, finding),
        Comparison::Equal => "IS NULL",
        Comparison::NotEqual => "IS NOT NULL",
        _ => return context.report(site.node, finding),
    };
    let meant = format!("{} {test}", context.text(site.node, value.range));
    context.report(site.node, finding.fix(format!("write `{test}`"), expr.range, meant));
}

#[test]
fn tells_the_mistake_from_its_twins() {
    RULE.fixes("a = FILTER sales BY shop == null;", "shop IS NULL");
    RULE.fixes("a = FOREACH sales GENERATE (null != units ? 1 : 0);", "units IS NOT NULL");
    RULE.fires("a = FILTER sales BY shop IN ('a', null);");
    RULE.passes("a = FILTER sales BY shop == 'null';");
    RULE.passes("a = FILTER sales BY shop IS NULL;");
}
