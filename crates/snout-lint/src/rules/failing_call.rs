use snout_data::{DateTime, zone_by_id};
use snout_data::{Type, Value};
use snout_functions::{CallSite, Environment};
use snout_plan::{Class, Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant, constant_text};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "failing-call",
    level: WARNING,
    what: "Finds a call that fails whatever the data is.",
    why: "A date that does not fit its pattern, an unknown letter in a pattern, or `%d` for a double in \
        SPRINTF fails the job on its first row.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        labels = FOREACH sales GENERATE SPRINTF('%d EUR', price);",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        labels = FOREACH sales GENERATE SPRINTF('%.2f EUR', price);",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Call(call) = &expr.kind else { return };
    let (Class::Bundled(function), Some((name, arguments))) = (&call.function, called(expr)) else { return };
    // For these two any value of the right type fails alike, so one stands in for the data.
    let is_about_types = matches!(name, "SPRINTF" | "ToString");
    if !is_about_types && !name.starts_with("ToDate") {
        return;
    }
    let is_known = |argument: &Expr| {
        matches!(argument.kind, ExprKind::Constant(_))
            && (argument.ty != Type::Chararray || constant_text(argument).is_some())
    };
    let value = |(index, argument): (usize, &Expr)| match constant(argument).filter(|_| is_known(argument)) {
        None if is_about_types && index != usize::from(name == "ToString") => any_value(&argument.ty),
        known => known.cloned(),
    };
    let Some(values) = arguments.iter().enumerate().map(value).collect::<Option<Vec<Value>>>() else { return };
    let environment =
        Environment { zone: zone_by_id("UTC").expect("UTC is always known"), started_millis: 0, read_file: None };
    let call_site = CallSite { options: &call.options, arguments: call.fields.as_deref(), environment: &environment };
    if let Some(Err(failure)) = function.body(&call_site).map(|body| body.and_then(|mut body| body(&values))) {
        context.report(site.node, found(expr.range, format!("this fails the job: {failure}")));
    }
}

fn any_value(ty: &Type) -> Option<Value> {
    Some(match ty {
        Type::Int => Value::Int(65),
        Type::Long => Value::Long(65),
        Type::Float => Value::Float(1.5),
        Type::Double => Value::Double(1.5),
        Type::Chararray => Value::Chararray("text".into()),
        Type::DateTime => Value::DateTime(DateTime { millis: 0, zone: zone_by_id("UTC")? }),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE ToDate('31.01.2021', 'yyyy-MM-dd');",
            expect![[r#"
            this fails the job: `ToDate` failed: `31.01.2021` does not fit the date pattern `yyyy-MM-dd`
              | a = FOREACH sales GENERATE ToDate('31.01.2021', 'yyyy-MM-dd');
              |                            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        "#]],
        );
        RULE.finds("a = FOREACH sales GENERATE ToString(ToDate(at), 'yyyy-MM-ddTHH');", expect![[r#"
            this fails the job: `ToString` failed: `T` means nothing in the date pattern `yyyy-MM-ddTHH`; plain letters need quotes
              | a = FOREACH sales GENERATE ToString(ToDate(at), 'yyyy-MM-ddTHH');
              |                            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        "#]]);
        RULE.finds(
            "a = FOREACH sales GENERATE SPRINTF('%s %s', item);",
            expect![[r#"
            this fails the job: `SPRINTF` failed: no value is left for `%s`
              | a = FOREACH sales GENERATE SPRINTF('%s %s', item);
              |                            ^^^^^^^^^^^^^^^^^^^^^^
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE ToDate('2021-01-31', 'yyyy-MM-dd');");
        RULE.passes("a = FOREACH sales GENERATE ToDate('$DAY');");
        RULE.passes("a = FOREACH sales GENERATE SPRINTF(item, units);");
        RULE.passes("a = FOREACH sales GENERATE SPRINTF('%05d %s', units, item);");
    }
}
