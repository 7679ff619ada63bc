use snout_plan::{Expr, ExprKind};

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant_text, literal};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "matches-as-contains",
    level: WARNING,
    what: "Finds MATCHES with a pattern that was written to search, or for SQL's LIKE.",
    why: "MATCHES must match the whole text. `'%error%'` and `'^GET'` keep almost nothing, and neither does \
        a plain word against a line of text.",
    example: [
        "logs = LOAD 'logs' AS (line:chararray);\n\
        errors = FILTER logs BY line MATCHES 'error';",
        "logs = LOAD 'logs' AS (line:chararray);\n\
        errors = FILTER logs BY line MATCHES '.*error.*';",
    ],
    check: Check::Expr(check),
};

/// Columns with these names hold free text, which is hardly ever equal to one word.
const FREE_TEXT: [&str; 10] =
    ["line", "text", "body", "message", "description", "comment", "tweet", "content", "sentence", "url"];

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let ExprKind::Matches { text, pattern: argument } = &expr.kind else { return };
    let Some(pattern) = constant_text(argument) else { return };
    let is_plain = |part: &str| {
        !part.is_empty() && part.chars().all(|letter| letter.is_alphanumeric() || " _-/:@#=,".contains(letter))
    };
    let is_like = (pattern.starts_with('%') || pattern.ends_with('%')) && pattern.contains(char::is_alphabetic);
    let meant = match (pattern.strip_prefix('^'), pattern.strip_suffix('$')) {
        _ if is_like && is_plain(&pattern.replace('%', "")) => pattern.replace('%', ".*"),
        (Some(start), None) if is_plain(start) => format!("{start}.*"),
        (None, Some(end)) if is_plain(end) => format!(".*{end}"),
        _ if is_plain(pattern) && is_free_text(context, site, text) => format!(".*{pattern}.*"),
        _ => return,
    };
    let message = if is_like {
        "`%` is no wildcard in MATCHES, which takes a regular expression"
    } else {
        "MATCHES must match the whole text, not a part of it"
    };
    let meant = literal(&meant);
    context.report(site.node, found(argument.range, message).fix(format!("write `{meant}`"), argument.range, meant));
}

fn is_free_text(context: &Context<'_>, site: &Site<'_>, text: &Expr) -> bool {
    let text = if let Some(("LOWER" | "UPPER", [text])) = called(text) { text } else { text };
    let name = context.text(site.node, text.range).rsplit([':', '_']).next().unwrap_or_default();
    FREE_TEXT.iter().any(|word| name.eq_ignore_ascii_case(word))
        || context.loaded(site, text).is_some_and(|(_, loader)| loader == "TextLoader")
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
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FILTER sales BY shop MATCHES 'north';");
        RULE.passes("a = FILTER sales BY item MATCHES '^green$';");
        RULE.passes("a = FILTER sales BY item MATCHES '^green.*';");
        RULE.passes("a = FILTER sales BY item MATCHES '100%';");
    }
}
