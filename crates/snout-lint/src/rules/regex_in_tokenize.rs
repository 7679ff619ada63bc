use snout_plan::Expr;

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant_text};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "regex-in-tokenize",
    level: WARNING,
    what: "Finds a regular expression as TOKENIZE's delimiter.",
    why: "TOKENIZE takes a set of characters. Given `'\\\\s+'` it splits at every backslash, letter s and \
        plus sign, and not at spaces.",
    example: [
        "logs = LOAD 'logs' AS (line:chararray);\n\
        words = FOREACH logs GENERATE FLATTEN(TOKENIZE(line, '\\\\s+'));",
        "logs = LOAD 'logs' AS (line:chararray);\n\
        words = FOREACH logs GENERATE FLATTEN(STRSPLITTOBAG(line, '\\\\s+'));",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some(("TOKENIZE", [_, argument])) = called(expr) else { return };
    let Some(delimiters) = constant_text(argument) else { return };
    if let Some(class) = ["\\s", "\\W", "\\w", "\\d", "a-z", "A-Z"].into_iter().find(|class| delimiters.contains(class))
    {
        let message = format!("TOKENIZE splits at each of these characters, so `{class}` is not a class of them");
        context.report(site.node, found(argument.range, message).note("STRSPLITTOBAG takes a regular expression"));
    }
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
