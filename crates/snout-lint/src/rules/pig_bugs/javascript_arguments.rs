use snout_analysis::UserFunction;
use snout_data::{Field, FieldName, Type};
use snout_plan::{Class, Expr, ExprKind, NodeId};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE};
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "Arguments of a JavaScript function",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig passes the arguments by name, so those without a name all get the last one's value: the example calls \
        `pair` with `n + 1` twice. If the only argument is a tuple, Pig fails the job or passes the wrong values. It \
        also fails on a tuple or bag without a schema. snout passes each argument as it is written.",
    remedy: "give each argument a name of its own in an earlier FOREACH, pass a lone tuple's fields, and \
        declare the fields of tuples and bags",
    example: "REGISTER 'pair.js' USING javascript AS js;\nr = FOREACH a GENERATE js.pair(n * 2, n + 1);",
    twin: "REGISTER 'pair.js' USING javascript AS js;\nr = FOREACH a GENERATE js.pair(n, n + 1);",
    check: Check::Call(check),
};

fn check(search: &mut Search<'_>, node: NodeId, call: &Expr) {
    if let Some(message) = mistake(search, node, call) {
        search.report(&BUG, node, Diagnostic::pig_bug(call.range, message));
    }
}

fn mistake(search: &Search<'_>, node: NodeId, expr: &Expr) -> Option<&'static str> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let Class::User(name) = &call.function else { return None };
    let function = search.analysis.user_function(search.analysis.statement_of(node), name)?;
    let UserFunction::Script(function) = function else { return None };
    if function.source.path.extension()? != "js" {
        return None;
    }
    let fields = call.fields.as_deref()?;
    if let [Field { ty: Type::Tuple(_), .. }] = fields {
        return Some("Pig fails the job or passes wrong values when a JavaScript function's only argument is a tuple");
    }
    if fields.iter().any(|field| matches!(field.ty, Type::Tuple(_) | Type::Bag(_)) && field.ty.fields().is_none()) {
        return Some("Pig fails the job when a JavaScript function gets a tuple or bag that has no schema");
    }
    for (index, field) in fields.iter().enumerate() {
        let is_overwritten_by =
            |later: usize| fields[later].name == field.name && call.arguments[later].kind != call.arguments[index].kind;
        if !matches!(field.name, FieldName::Unseen(_)) && (index + 1..fields.len()).any(is_overwritten_by) {
            return Some("Pig gives JavaScript the last value for all arguments that have the same name, or no name");
        }
    }
    None
}
