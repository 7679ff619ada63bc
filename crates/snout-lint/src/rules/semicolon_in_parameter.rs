use snout_analysis::wording::excerpt;
use snout_syntax::{FileId, Span, TextRange, TextSize};

use crate::context::Context;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "semicolon-in-parameter",
    level: WARNING,
    what: "Finds a `%default` or `%declare` whose value ends in a semicolon.",
    why: "`%default` and `%declare` lines are not statements, and need no semicolon. After an unquoted value, the \
        semicolon becomes part of the value, and appears in every path or string that uses the parameter.",
    example: "%default year 2021;\n\
        sales = LOAD 'sales/$year';",
    corrected: "%default year 2021\n\
        sales = LOAD 'sales/$year';",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    for declaration in &analysis.declarations {
        let at = declaration.value_at;
        if at.file != FileId::SCRIPT {
            continue;
        }
        let value = &analysis.files[0].text[at.range];
        if !value.ends_with(';') || value.starts_with(['\'', '"', '`']) {
            continue;
        }
        let semicolon = Span { range: TextRange::new(at.range.end() - TextSize::of(';'), at.range.end()), ..at };
        let message =
            format!("this semicolon is part of the value of `{}`, which is `{}`", declaration.name, excerpt(value));
        context.report_at_span(RULE.finding(semicolon, message).fix("remove the semicolon", semicolon, ""));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "%declare day 2021-01-01;\na = LOAD '$day';",
            expect![[r#"
                this semicolon is part of the value of `day`, which is `2021-01-01;`
                  | %declare day 2021-01-01;
                  |                        ^
                fix: remove the semicolon
                  | %declare day 2021-01-01
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("%default year '2021';\na = LOAD '$year';");
        RULE.passes("%default separator ';'\na = LOAD 'a' USING PigStorage('$separator');");
    }
}
