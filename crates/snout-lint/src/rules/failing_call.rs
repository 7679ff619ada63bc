use snout_data::{DateTime, Type, Value, zone_by_id};
use snout_functions::{CallSite, Environment, Role};
use snout_plan::{Call, Class, Expr, ExprKind};

use crate::context::Context;
use crate::expressions::constant_text;
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "failing-call",
    level: WARNING,
    what: "Finds a function call that fails for every row.",
    why: "The job fails on its first row if a constant date does not match its pattern, if a date pattern has an \
        unknown letter, or if a SPRINTF format does not fit its arguments, such as `%d` for a double.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        labels = FOREACH sales GENERATE SPRINTF('%d EUR', price);",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        labels = FOREACH sales GENERATE SPRINTF('%.2f EUR', price);",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Call(call) = &expr.kind else { return };
    let Class::Bundled(function) = call.function else { return };
    let Some(values) = trial_arguments(call) else { return };
    let zone = zone_by_id("UTC").expect("UTC is always known");
    let environment = Environment { zone, started_millis: 0, read_file: None };
    let call_site = CallSite { options: &call.options, arguments: call.fields.as_deref(), environment: &environment };
    let outcome = match function.body(&call_site) {
        Some(Ok(mut body)) => body(&values),
        Some(Err(failure)) => Err(failure),
        None => return,
    };
    if let Err(failure) = outcome {
        context.report(scope.node, RULE.finding(expr.range, format!("this fails the job: {failure}")));
    }
}

/// Values with which to try a call. Returns `None` if whether the call fails depends on the data.
fn trial_arguments(call: &Call) -> Option<Vec<Value>> {
    let format_index = match call.role()? {
        Role::Sprintf => 0,
        Role::ToString => 1,
        role if role.is_to_date() => return call.arguments.iter().map(known_value).collect(),
        _ => return None,
    };
    let mut values = Vec::new();
    for (index, argument) in call.arguments.iter().enumerate() {
        values.push(match known_value(argument) {
            Some(value) => value,
            None if index == format_index => return None,
            // A format fails in the same way for every value of a type, so any value can stand in for the data.
            None => any_value(&argument.ty)?,
        });
    }
    Some(values)
}

fn known_value(argument: &Expr) -> Option<Value> {
    let ExprKind::Constant(value) = &argument.kind else { return None };
    if argument.ty == Type::Chararray && constant_text(argument).is_none() {
        return None;
    }
    Some(value.clone())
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
