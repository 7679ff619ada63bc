use snout_analysis::wording::count;
use snout_functions::Role;
use snout_functions::regex::{JavaRegex, MatchesPattern, Misreading, misreadings};
use snout_plan::{Expr, ExprKind};
use snout_syntax::{Diagnostic, TextRange};

use crate::context::Context;
use crate::expressions::{called, constant_number, constant_text, literal};
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "bad-regex",
    level: WARNING,
    what: "Finds a regular expression that is invalid in Java, contains a backspace, or lacks the group that the call \
        asks for.",
    why: "Pig compiles a pattern only when the first row arrives. Then the job fails, or REPLACE and STRSPLIT return \
        null for every row. In a Pig string, `\\b` is a backspace; write `\\\\b` for a word boundary.",
    example: "logs = LOAD 'logs' AS (line:chararray);\n\
        codes = FOREACH logs GENERATE REGEX_EXTRACT(line, 'code=[0-9]+', 1);",
    corrected: "logs = LOAD 'logs' AS (line:chararray);\n\
        codes = FOREACH logs GENERATE REGEX_EXTRACT(line, 'code=([0-9]+)', 1);",
    check: Check::Expr(check),
};

const BACKSPACE: char = '\u{8}';

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let argument = match (&expr.kind, called(expr)) {
        (ExprKind::Matches { pattern, .. }, _) => &**pattern,
        (_, Some((role, [_, pattern, ..]))) if role.takes_regex() => pattern,
        _ => return,
    };
    let Some(pattern) = constant_text(argument) else { return };
    let at = argument.range;
    let finding = match count_groups(context.db, Pattern::new(context.db, pattern)) {
        // Pig gives a simple MATCHES pattern to another engine, which accepts more than Java does. See `RegexInit`.
        Err(_) if matches!(expr.kind, ExprKind::Matches { .. }) && MatchesPattern::new(pattern, true).is_ok() => {
            literal_wildcard(at, pattern)
        }
        Err(reason) if pattern.len() == 1 => {
            Some(RULE.finding(at, reason).suggest(at, &literal(&format!("\\{pattern}"))))
        }
        Err(reason) => Some(RULE.finding(at, reason)),
        Ok(_) if pattern.contains(BACKSPACE) && pattern.len() > 1 => {
            let finding = RULE.finding(at, "`\\b` in a string is a backspace, not a word boundary");
            Some(finding.suggest(at, &literal(&pattern.replace(BACKSPACE, "\\b"))))
        }
        Ok(groups) => missing_group(expr, *groups),
    };
    if let Some(finding) = finding {
        context.report(scope.node, finding);
    }
}

fn literal_wildcard(at: TextRange, pattern: &str) -> Option<Diagnostic<TextRange>> {
    for misreading in misreadings(pattern) {
        if let Misreading::LiteralOperator(operator @ ('*' | '+' | '?')) = misreading {
            let message =
                format!("`{operator}` has nothing to repeat, so it matches only a `{operator}`; any text is `.*`");
            return Some(RULE.finding(at, message));
        }
    }
    None
}

fn missing_group(call: &Expr, groups: usize) -> Option<Diagnostic<TextRange>> {
    match called(call)? {
        (Role::RegexExtract, [_, _, index]) => {
            let wanted = constant_number(index)?;
            if wanted <= groups as f64 {
                return None;
            }
            let groups = count(groups, "group");
            let message = format!("there is no group {wanted}, so this is always null: the pattern has {groups}");
            Some(RULE.finding(index.range, message))
        }
        (Role::RegexSearch, [_, pattern, ..]) if groups == 0 => {
            Some(RULE.finding(pattern.range, "REGEX_SEARCH collects group 1, but this pattern has no parentheses"))
        }
        _ => None,
    }
}

#[salsa::interned]
struct Pattern<'db> {
    #[returns(deref)]
    text: String,
}

/// The number of groups in a pattern, or why Java refuses it. As a query, it is not compiled again on every edit.
#[salsa::tracked(returns(ref))]
fn count_groups<'db>(db: &'db dyn salsa::Database, pattern: Pattern<'db>) -> Result<usize, String> {
    match JavaRegex::new(pattern.text(db)) {
        Ok(regex) => Ok(regex.group_count()),
        Err(failure) => Err(failure.to_string()),
    }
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
