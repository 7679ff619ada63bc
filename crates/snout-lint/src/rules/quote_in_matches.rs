use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{constant_text, literal};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "quote-in-matches",
    level: WARNING,
    what: "Finds a double quote in a simple MATCHES pattern.",
    why: "Pig hands simple patterns to another regular expression engine, in which double quotes do not \
        match quotes but turn off the special characters between them. Snout matches the quotes, as the \
        manual says; a cluster does not.",
    example: [
        "logs = LOAD 'logs' AS (line:chararray);\n\
        quoted = FILTER logs BY line MATCHES '.*\"the\".*';",
        "logs = LOAD 'logs' AS (line:chararray);\n\
        quoted = FILTER logs BY line MATCHES '.*\\\\x22the\\\\x22.*';",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Matches { pattern: argument, .. } = &expr.kind else { return };
    let Some(pattern) = constant_text(argument) else { return };
    // Escapes, anchors, sets and lazy or special groups all may send a pattern to Java's own engine.
    if pattern.contains('"') && !pattern.contains(['\\', '^', '$', '?', '[', '&']) {
        let meant = literal(&pattern.replace('"', "\\x22"));
        let finding =
            found(argument.range, "in a pattern as simple as this, Pig does not take `\"` for a quote to match");
        context.report(site.node, finding.fix(format!("write `{meant}`"), argument.range, meant));
    }
}

#[test]
fn tells_the_mistake_from_its_twins() {
    RULE.fires("a = FILTER sales BY item MATCHES '\".*\"';");
    RULE.passes("a = FILTER sales BY item MATCHES '\"\\\\d+\"';");
    RULE.passes("a = FOREACH sales GENERATE REPLACE(item, '\"', '');");
}
