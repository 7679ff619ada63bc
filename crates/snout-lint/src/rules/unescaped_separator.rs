use snout_functions::Role;
use snout_plan::Expr;

use crate::context::Context;
use crate::expressions::{called, constant_text, literal};
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "unescaped-separator",
    level: WARNING,
    what: "Finds a `.`, `|` or `^` that is passed to STRSPLIT or REPLACE as if it were plain text.",
    why: "These functions take a regular expression, in which `.` matches any character, `|` matches between any two \
        characters, and `^` matches the start of the text. Escape the character with two backslashes.",
    example: "logs = LOAD 'logs' AS (line:chararray);\n\
        parts = FOREACH logs GENERATE STRSPLIT(line, '|');",
    corrected: "logs = LOAD 'logs' AS (line:chararray);\n\
        parts = FOREACH logs GENERATE STRSPLIT(line, '\\\\|');",
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let (role, argument, replacement) = match called(expr) {
        Some((Role::Replace, [_, pattern, replacement, ..])) => (Role::Replace, pattern, constant_text(replacement)),
        Some((role @ (Role::StrSplit | Role::StrSplitToBag | Role::Replace), [_, pattern, ..])) => {
            (role, pattern, None)
        }
        _ => return,
    };
    let Some(pattern) = constant_text(argument) else { return };
    let effect = match (pattern.trim(), replacement) {
        // This masks every character on purpose.
        (".", Some("*" | "x" | "X" | "#")) => return,
        (".", _) => "any character",
        ("|" | "||", _) => "the gap between any two characters",
        // Replacing `^` with some text is a way to add a prefix.
        ("^", None | Some("")) => "the start of the text",
        _ => return,
    };
    let name = role.function().simple_name();
    let message = format!("{name} takes a regular expression, in which `{}` matches {effect}", pattern.trim());
    let escaped = literal(&pattern.replace('.', "\\.").replace('|', "\\|").replace('^', "\\^"));
    context.report(scope.node, RULE.finding(argument.range, message).suggest(argument.range, &escaped));
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE STRSPLIT(item, '.', 2);",
            expect![[r#"
                STRSPLIT takes a regular expression, in which `.` matches any character
                  | a = FOREACH sales GENERATE STRSPLIT(item, '.', 2);
                  |                                           ^^^
                fix: write `'\\.'`
                  | a = FOREACH sales GENERATE STRSPLIT(item, '\\.', 2);
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE REPLACE(item, '.', '');",
            expect![[r#"
                REPLACE takes a regular expression, in which `.` matches any character
                  | a = FOREACH sales GENERATE REPLACE(item, '.', '');
                  |                                          ^^^
                fix: write `'\\.'`
                  | a = FOREACH sales GENERATE REPLACE(item, '\\.', '');
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE STRSPLIT(item, '^');",
            expect![[r#"
                STRSPLIT takes a regular expression, in which `^` matches the start of the text
                  | a = FOREACH sales GENERATE STRSPLIT(item, '^');
                  |                                           ^^^
                fix: write `'\\^'`
                  | a = FOREACH sales GENERATE STRSPLIT(item, '\\^');
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE REPLACE(item, '.', '*');");
        RULE.passes("a = FOREACH sales GENERATE REPLACE(item, '^', 'x-');");
        RULE.passes("a = FOREACH sales GENERATE STRSPLIT(item, '[.]');");
        RULE.passes("a = FOREACH sales GENERATE TOKENIZE(item, '|');");
    }
}
