use snout_data::Type;
use snout_plan::Expr;
use snout_syntax::TextRange;

use crate::context::{Context, Site, found};
use crate::expressions::called;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "uncast-argument",
    level: WARNING,
    what: "Finds a column without a type that is passed to a function which takes only text and does not cast \
        it.",
    why: "Most functions have their arguments cast for them, but these do not. Given a bytearray they give \
        null or false for every row, or fail the job.",
    example: [
        "logs = LOAD 'logs' AS (line);\n\
        found = FOREACH logs GENERATE INDEXOF(line, '=', 0);",
        "logs = LOAD 'logs' AS (line);\n\
        found = FOREACH logs GENERATE INDEXOF((chararray)line, '=', 0);",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some((name, [text, ..])) = called(expr) else { return };
    let outcome = match name {
        "INDEXOF" => "gives null",
        "UCFIRST" => "fails the job",
        "IsNumeric" | "IsInt" => "gives false",
        _ => return,
    };
    if text.ty == Type::Bytearray
        && context.loaded(site, text).is_some_and(|(_, loader)| matches!(loader, "PigStorage" | "TextLoader"))
    {
        let finding = found(
            text.range,
            format!("{name} {outcome} for {}, because it has no type", context.quote(site.node, text.range)),
        );
        context.report(
            site.node,
            finding.fix("cast it to chararray", TextRange::empty(text.range.start()), "(chararray)"),
        );
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE UCFIRST(note);",
            expect![[r#"
            UCFIRST fails the job for `note`, because it has no type
              | a = FOREACH sales GENERATE UCFIRST(note);
              |                                    ^^^^
            fix: cast it to chararray
              | a = FOREACH sales GENERATE UCFIRST((chararray)note);
        "#]],
        );
        RULE.finds(
            "a = FILTER sales BY org.apache.pig.piggybank.evaluation.IsInt(note);",
            expect![[r#"
            IsInt gives false for `note`, because it has no type
              | a = FILTER sales BY org.apache.pig.piggybank.evaluation.IsInt(note);
              |                                                               ^^^^
            fix: cast it to chararray
              | a = FILTER sales BY org.apache.pig.piggybank.evaluation.IsInt((chararray)note);
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE UCFIRST(item);");
        RULE.passes("a = FOREACH sales GENERATE UPPER(note);");
    }
}
