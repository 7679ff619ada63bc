use snout_functions::Role;
use snout_plan::{Expr, ExprKind};

use crate::context::Context;
use crate::expressions::{called, constant_text, literal};
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "matches-as-contains",
    level: WARNING,
    what: "Finds a MATCHES pattern that is written as a substring search, or as a pattern for SQL's LIKE.",
    why: "A MATCHES pattern is a regular expression that must match the whole text. `'%error%'` and `'^GET'` match \
        almost nothing, and neither does a single word that is matched against a line of text.",
    example: "logs = LOAD 'logs' AS (line:chararray);\n\
        errors = FILTER logs BY line MATCHES 'error';",
    corrected: "logs = LOAD 'logs' AS (line:chararray);\n\
        errors = FILTER logs BY line MATCHES '.*error.*';",
    check: Check::Expr(check),
};

/// Columns with these names hold free text, which is hardly ever equal to one word.
const FREE_TEXT: [&str; 10] =
    ["line", "text", "body", "message", "description", "comment", "tweet", "content", "sentence", "url"];

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let ExprKind::Matches { text, pattern: argument } = &expr.kind else { return };
    let Some(pattern) = constant_text(argument) else { return };
    let is_for_like = (pattern.starts_with('%') || pattern.ends_with('%')) && pattern.contains(char::is_alphabetic);
    let intended = match (pattern.strip_prefix('^'), pattern.strip_suffix('$')) {
        _ if is_for_like && is_plain(&pattern.replace('%', "")) => pattern.replace('%', ".*"),
        (Some(start), None) if is_plain(start) => format!("{start}.*"),
        (None, Some(end)) if is_plain(end) => format!(".*{end}"),
        _ if is_plain(pattern) && is_free_text(context, scope, text) => format!(".*{pattern}.*"),
        _ => return,
    };
    let message = if is_for_like {
        "`%` is no wildcard in MATCHES, which takes a regular expression"
    } else {
        "MATCHES must match the whole text, not a part of it"
    };
    context.report(scope.node, RULE.finding(argument.range, message).suggest(argument.range, &literal(&intended)));
}

/// Whether a pattern matches only its own text.
fn is_plain(pattern: &str) -> bool {
    !pattern.is_empty() && pattern.chars().all(|letter| letter.is_alphanumeric() || " _-/:@#=,".contains(letter))
}

fn is_free_text(context: &mut Context<'_>, scope: &ExprScope<'_>, text: &Expr) -> bool {
    let text = if let Some((Role::Lower | Role::Upper, [inner])) = called(text) { inner } else { text };
    if let Some(name) = context.references.final_name(scope.node, text)
        && let Some(last_word) = name.rsplit([':', '_']).next()
        && FREE_TEXT.contains(&last_word.to_ascii_lowercase().as_str())
    {
        return true;
    }
    matches!(context.loaded(scope, text), Some((_, loader)) if loader.reads_whole_lines)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FILTER sales BY item MATCHES '%tea%';",
            expect![[r#"
                `%` is no wildcard in MATCHES, which takes a regular expression
                  | a = FILTER sales BY item MATCHES '%tea%';
                  |                                  ^^^^^^^
                fix: write `'.*tea.*'`
                  | a = FILTER sales BY item MATCHES '.*tea.*';
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY item MATCHES '^green';",
            expect![[r#"
                MATCHES must match the whole text, not a part of it
                  | a = FILTER sales BY item MATCHES '^green';
                  |                                  ^^^^^^^^
                fix: write `'green.*'`
                  | a = FILTER sales BY item MATCHES 'green.*';
            "#]],
        );
        RULE.finds(
            "t = LOAD 't' USING TextLoader(); a = FILTER t BY $0 MATCHES 'pig';",
            expect![[r#"
                MATCHES must match the whole text, not a part of it
                  | t = LOAD 't' USING TextLoader(); a = FILTER t BY $0 MATCHES 'pig';
                  |                                                             ^^^^^
                fix: write `'.*pig.*'`
                  | t = LOAD 't' USING TextLoader(); a = FILTER t BY $0 MATCHES '.*pig.*';
            "#]],
        );
        RULE.finds(
            "a = FILTER sales BY item MATCHES 'tea$';",
            expect![[r#"
                MATCHES must match the whole text, not a part of it
                  | a = FILTER sales BY item MATCHES 'tea$';
                  |                                  ^^^^^^
                fix: write `'.*tea'`
                  | a = FILTER sales BY item MATCHES '.*tea';
            "#]],
        );
        RULE.finds(
            "t = LOAD 't' AS (error_message); a = FILTER t BY LOWER(error_message) MATCHES 'disk';",
            expect![[r#"
                MATCHES must match the whole text, not a part of it
                  | t = LOAD 't' AS (error_message); a = FILTER t BY LOWER(error_message) MATCHES 'disk';
                  |                                                                               ^^^^^^
                fix: write `'.*disk.*'`
                  | t = LOAD 't' AS (error_message); a = FILTER t BY LOWER(error_message) MATCHES '.*disk.*';
            "#]],
        );
        RULE.finds(
            "t = LOAD 't' AS (line); a = FILTER t BY (chararray)line MATCHES 'disk';",
            expect![[r#"
                MATCHES must match the whole text, not a part of it
                  | t = LOAD 't' AS (line); a = FILTER t BY (chararray)line MATCHES 'disk';
                  |                                                                 ^^^^^^
                fix: write `'.*disk.*'`
                  | t = LOAD 't' AS (line); a = FILTER t BY (chararray)line MATCHES '.*disk.*';
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY shop MATCHES 'north';");
        RULE.passes("a = FILTER sales BY item MATCHES '^green$';");
        RULE.passes("a = FILTER sales BY item MATCHES '^green.*';");
        RULE.passes("a = FILTER sales BY item MATCHES '100%';");
    }
}
