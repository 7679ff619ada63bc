use snout_analysis::wording::count;
use snout_functions::regex::{MatchesPattern, Misreading, misreadings};
use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant_number, constant_text, literal, regex_argument};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "bad-regex",
    level: WARNING,
    what: "Finds a regular expression that Java refuses, that holds a backspace, or that lacks the group \
        asked of it.",
    why: "Pig looks at a pattern only when rows arrive. Then the job fails, or REPLACE and STRSPLIT give \
        null for every row. In a string `\\b` is a backspace; a word boundary is `\\\\b`.",
    example: [
        "logs = LOAD 'logs' AS (line:chararray);\n\
        codes = FOREACH logs GENERATE REGEX_EXTRACT(line, 'code=[0-9]+', 1);",
        "logs = LOAD 'logs' AS (line:chararray);\n\
        codes = FOREACH logs GENERATE REGEX_EXTRACT(line, 'code=([0-9]+)', 1);",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some((argument, pattern)) =
        regex_argument(expr).and_then(|argument| Some((argument, constant_text(argument)?)))
    else {
        return;
    };
    let at = argument.range;
    let finding = match (context.groups_in(pattern), called(expr)) {
        // Pig gives a simple MATCHES pattern to another engine, which accepts more than Java does.
        (Err(_), _) if matches!(expr.kind, ExprKind::Matches { .. }) && MatchesPattern::new(pattern, true).is_ok() => {
            let is_wildcard = |found: &Misreading| matches!(found, Misreading::LiteralOperator('*' | '+' | '?'));
            let Some(Misreading::LiteralOperator(operator)) = misreadings(pattern).into_iter().find(is_wildcard) else {
                return;
            };
            found(
                at,
                format!("`{operator}` has nothing to repeat, so it matches only a `{operator}`; any text is `.*`"),
            )
        }
        (Err(reason), _) if pattern.len() == 1 => {
            let meant = literal(&format!("\\{pattern}"));
            found(at, reason).fix(format!("write `{meant}`"), at, meant)
        }
        (Err(reason), _) => found(at, reason),
        _ if pattern.contains('\u{8}') && pattern.len() > 1 => {
            let meant = literal(&pattern.replace('\u{8}', "\\b"));
            found(at, "`\\b` in a string is a backspace, not a word boundary").fix(
                format!("write `{meant}`"),
                at,
                meant,
            )
        }
        (Ok(groups), Some(("REGEX_EXTRACT" | "RegexExtract", [_, _, index]))) => match constant_number(index) {
            Some(wanted) if wanted > *groups as f64 => found(
                index.range,
                format!(
                    "there is no group {wanted}, so this is always null: the pattern has {}",
                    count(*groups, "group")
                ),
            ),
            _ => return,
        },
        (Ok(0), Some(("REGEX_SEARCH", _))) => {
            found(at, "REGEX_SEARCH collects group 1, but this pattern has no parentheses")
        }
        _ => return,
    };
    context.report(site.node, finding);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FILTER sales BY item MATCHES '*tea*';",
            expect![[r#"
            `*` has nothing to repeat, so it matches only a `*`; any text is `.*`
              | a = FILTER sales BY item MATCHES '*tea*';
              |                                  ^^^^^^^
        "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE STRSPLIT(item, '+');",
            expect![[r#"
            the regular expression `+` is malformed: there is nothing for `+` to repeat
              | a = FOREACH sales GENERATE STRSPLIT(item, '+');
              |                                           ^^^
            fix: write `'\\+'`
              | a = FOREACH sales GENERATE STRSPLIT(item, '\\+');
        "#]],
        );
        RULE.finds(
            "a = FILTER sales BY item MATCHES '.*\\btea\\b.*';",
            expect![[r#"
            `\b` in a string is a backspace, not a word boundary
              | a = FILTER sales BY item MATCHES '.*\btea\b.*';
              |                                  ^^^^^^^^^^^^^
            fix: write `'.*\\btea\\b.*'`
              | a = FILTER sales BY item MATCHES '.*\\btea\\b.*';
        "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE REGEX_EXTRACT(item, '(a)b', 2);",
            expect![[r#"
            there is no group 2, so this is always null: the pattern has 1 group
              | a = FOREACH sales GENERATE REGEX_EXTRACT(item, '(a)b', 2);
              |                                                        ^
        "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE REGEX_SEARCH(item, 'ab');",
            expect![[r#"
            REGEX_SEARCH collects group 1, but this pattern has no parentheses
              | a = FOREACH sales GENERATE REGEX_SEARCH(item, 'ab');
              |                                               ^^^^
        "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE REPLACE(item, '(ab', '');",
            expect![[r#"
            the regular expression `(ab` is malformed: a `(` is never closed
              | a = FOREACH sales GENERATE REPLACE(item, '(ab', '');
              |                                          ^^^^^
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE REGEX_EXTRACT(item, 'ab', 0);");
        RULE.passes("a = FILTER sales BY item MATCHES '$PATTERN[';");
        RULE.passes("a = FOREACH sales GENERATE REPLACE(item, '[()]', '');");
    }
}
