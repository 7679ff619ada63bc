use snout_plan::Expr;

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant_text, literal};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unescaped-separator",
    level: WARNING,
    what: "Finds a `.` or `|` that is given to STRSPLIT or REPLACE as if it were plain text.",
    why: "These functions take a regular expression, in which a dot is any character and a bar matches \
        between all characters.",
    example: [
        "logs = LOAD 'logs' AS (line:chararray);\n\
        parts = FOREACH logs GENERATE STRSPLIT(line, '|');",
        "logs = LOAD 'logs' AS (line:chararray);\n\
        parts = FOREACH logs GENERATE STRSPLIT(line, '\\\\|');",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some((name @ ("STRSPLIT" | "STRSPLITTOBAG" | "REPLACE"), [_, argument, rest @ ..])) = called(expr) else {
        return;
    };
    let Some(pattern) = constant_text(argument) else { return };
    // REPLACE of a dot masks every character, and of an anchor adds text at one end.
    let replacement = rest.first().and_then(constant_text).filter(|_| name == "REPLACE");
    let effect = match pattern.trim() {
        "." if !replacement.is_some_and(|mask| ["*", "x", "X", "#"].contains(&mask)) => "any character",
        "|" | "||" => "the gap between any two characters",
        "^" if replacement.is_none_or(str::is_empty) => "the start of the text",
        _ => return,
    };
    let meant = literal(&pattern.replace('.', "\\.").replace('|', "\\|").replace('^', "\\^"));
    let message = format!("{name} takes a regular expression, in which `{}` matches {effect}", pattern.trim());
    context.report(site.node, found(argument.range, message).fix(format!("write `{meant}`"), argument.range, meant));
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
