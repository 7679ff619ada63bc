use snout_functions::storage::PIG_STORAGE;
use snout_syntax::{TextRange, ast};

use crate::context::Context;
use crate::expressions::literal;
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "wrong-delimiter",
    level: WARNING,
    what: "Finds local data whose fields are separated by a character other than the LOAD's delimiter.",
    why: "The delimiter is a tab unless USING gives another. With the wrong delimiter, each whole line goes into the \
        first column, and the other columns are null.",
    example: "people = LOAD 'people.csv' AS (name:chararray, age:int);",
    corrected: "people = LOAD 'people.csv' USING PigStorage(',') AS (name:chararray, age:int);",
    check: Check::Data("ann,31", check),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let Some(wrong) = sample.wrong_delimiter() else { return };
    let mut finding = RULE.finding(sample.load.path.range, wrong.cause());
    if let Some(likely) = wrong.likely {
        let delimiter = literal(&likely.to_string());
        let (at, text) = edit_for_delimiter(sample.load, &delimiter);
        finding = finding.fix(format!("split at {delimiter}"), at, text);
    }
    context.report(sample.node, finding);
}

fn edit_for_delimiter(load: &ast::Load, delimiter: &str) -> (TextRange, String) {
    let loader = format!("{}({delimiter})", PIG_STORAGE.name());
    let Some(using) = &load.using else { return (TextRange::empty(load.path.range.end()), format!(" USING {loader}")) };
    match using.arguments.as_deref() {
        Some([written, ..]) => (written.range, delimiter.to_owned()),
        _ => (using.range, loader),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds_with_data(
            "a = LOAD 'a' USING PigStorage(',') AS (x, y);",
            "1\t2\n",
            expect![[r#"
                no line of the data has the delimiter ',', so only the first column is filled
                  | a = LOAD 'a' USING PigStorage(',') AS (x, y);
                  |          ^^^
                fix: split at '\t'
                  | a = LOAD 'a' USING PigStorage('\t') AS (x, y);
            "#]],
        );
        RULE.finds_with_data(
            "a = LOAD 'a' USING PigStorage() AS (x, y);",
            "1;2\n",
            expect![[r#"
                no line of the data has the delimiter '\t', so only the first column is filled
                  | a = LOAD 'a' USING PigStorage() AS (x, y);
                  |          ^^^
                fix: split at ';'
                  | a = LOAD 'a' USING PigStorage(';') AS (x, y);
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes_with_data("a = LOAD 'a' AS (line);", "1,2\n");
        RULE.passes_with_data("a = LOAD 'a';", "1,2\n");
        RULE.passes_with_data("a = LOAD 'a' AS (x, y);", "1\t2,3\n4\n");
    }
}
