use snout_syntax::TextRange;

use crate::context::{Context, found};
use crate::expressions::literal;
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "wrong-delimiter",
    level: WARNING,
    what: "Finds local data that is separated by something other than the LOAD's delimiter.",
    why: "The delimiter is a tab unless USING says otherwise. With the wrong one each line lands whole in \
        the first column, and the others are null.",
    example: [
        "people = LOAD 'people.csv' AS (name:chararray, age:int);",
        "people = LOAD 'people.csv' USING PigStorage(',') AS (name:chararray, age:int);",
    ],
    check: Check::Data("ann,31", check),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let Some(wrong) = sample.wrong_delimiter() else { return };
    let finding = found(sample.load.path.range, wrong.cause());
    let Some(meant) = wrong.likely else { return context.report(sample.node, finding) };
    let meant = literal(&meant.to_string());
    let title = format!("split at {meant}");
    let finding = match &sample.load.using {
        None => {
            finding.fix(title, TextRange::empty(sample.load.path.range.end()), format!(" USING PigStorage({meant})"))
        }
        Some(using) => match using.arguments.as_deref() {
            Some([delimiter, ..]) => finding.fix(title, delimiter.range, meant),
            _ => finding.fix(title, using.range, format!("PigStorage({meant})")),
        },
    };
    context.report(sample.node, finding);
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
