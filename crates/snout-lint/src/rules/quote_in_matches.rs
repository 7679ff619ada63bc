use snout_functions::regex::{Misreading, misreadings};
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::{constant_text, literal};
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "quote-in-matches",
    level: WARNING,
    what: "Finds a double quote, or an escape such as `\\\\t`, in a simple MATCHES pattern.",
    why: "Pig gives simple patterns to a different regular expression engine. In that engine, double quotes do not \
        match quote characters but turn off the special characters between them, and `\\\\t` matches the letter t. \
        Start the pattern with `^` to make Pig use Java's engine.",
    example: "logs = LOAD 'logs' AS (line:chararray);\n\
        quoted = FILTER logs BY line MATCHES '.*\"the\".*';",
    corrected: "logs = LOAD 'logs' AS (line:chararray);\n\
        quoted = FILTER logs BY line MATCHES '^.*\"the\".*';",
    check: Check::Expr(check),
};

/// Pig chooses the engine in `RegexInit`. See the conformance case matches/quotes.
fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Matches { pattern: argument, .. } = &expr.kind else { return };
    let Some(pattern) = constant_text(argument) else { return };
    for misreading in misreadings(pattern) {
        let effect = match misreading {
            Misreading::Quotes => "does not take `\"` for a quote to match".to_owned(),
            Misreading::EscapedLetter(letter) => format!("reads `\\\\{letter}` as the letter {letter}"),
            Misreading::LiteralOperator(_) => continue,
        };
        let finding = RULE.finding(argument.range, format!("in a pattern as simple as this, Pig {effect}"));
        return context.report(scope.node, finding.suggest(argument.range, &literal(&format!("^{pattern}"))));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FILTER sales BY item MATCHES '\".*\"';",
            expect![[r#"
                in a pattern as simple as this, Pig does not take `"` for a quote to match
                  | a = FILTER sales BY item MATCHES '".*"';
                  |                                  ^^^^^^
                fix: write `'^".*"'`
                  | a = FILTER sales BY item MATCHES '^".*"';
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY item MATCHES '.*\\\\t.*';",
            expect![[r#"
                in a pattern as simple as this, Pig reads `\\t` as the letter t
                  | a = FILTER sales BY item MATCHES '.*\\t.*';
                  |                                  ^^^^^^^^^
                fix: write `'^.*\\t.*'`
                  | a = FILTER sales BY item MATCHES '^.*\\t.*';
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY item MATCHES '\"\\\\d+\"';");
        RULE.passes("a = FOREACH sales GENERATE REPLACE(item, '\"', '');");
    }
}
