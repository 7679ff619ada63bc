use snout_functions::Role;
use snout_plan::Expr;

use crate::context::Context;
use crate::expressions::{called, constant_text};
use crate::rule::{Check, Rule, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "regex-in-tokenize",
    level: WARNING,
    what: "Finds a regular expression that is passed as TOKENIZE's delimiter.",
    why: "TOKENIZE's second argument is a set of characters, not a regular expression. Given `'\\\\s+'`, it splits at \
        every backslash, letter s and plus sign, and not at spaces.",
    example: "logs = LOAD 'logs' AS (line:chararray);\n\
        words = FOREACH logs GENERATE FLATTEN(TOKENIZE(line, '\\\\s+'));",
    corrected: "logs = LOAD 'logs' AS (line:chararray);\n\
        words = FOREACH logs GENERATE FLATTEN(STRSPLITTOBAG(line, '\\\\s+'));",
    check: Check::Expr(check),
};

const CHARACTER_CLASSES: [&str; 6] = ["\\s", "\\W", "\\w", "\\d", "a-z", "A-Z"];

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some((Role::Tokenize, [_, argument])) = called(expr) else { return };
    let Some(delimiters) = constant_text(argument) else { return };
    let Some(class) = CHARACTER_CLASSES.into_iter().find(|class| delimiters.contains(class)) else { return };
    let message = format!("TOKENIZE splits at each of these characters, so `{class}` is not a class of them");
    context.report(scope.node, RULE.finding(argument.range, message).note("STRSPLITTOBAG takes a regular expression"));
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE TOKENIZE(item, '[^a-z]');",
            expect![[r#"
                TOKENIZE splits at each of these characters, so `a-z` is not a class of them
                  | a = FOREACH sales GENERATE TOKENIZE(item, '[^a-z]');
                  |                                           ^^^^^^^^
                note: STRSPLITTOBAG takes a regular expression
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE TOKENIZE(item, ' ,;[]');");
        RULE.passes("a = FOREACH sales GENERATE TOKENIZE(item, '\\\\/');");
    }
}
