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

const USUAL_DELIMITERS: [char; 6] = ['\t', ',', ';', '|', '\u{1}', ' '];

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let Some(width) = sample.schema.map(|schema| schema.len()).filter(|_| !sample.is_delimited()) else { return };
    let fits = |delimiter: &char| sample.lines.iter().all(|(_, line)| line.split(*delimiter).count() >= width);
    let used = literal(&sample.delimiter.to_string());
    let finding = found(
        sample.load.path.range,
        format!("no line of the data has the delimiter {used}, so only the first column is filled"),
    );
    let Some(meant) = USUAL_DELIMITERS.into_iter().find(fits) else { return context.report(sample.node, finding) };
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

#[test]
fn tells_the_mistake_from_its_twins() {
    RULE.fires_on("a = LOAD 'a' USING PigStorage(',') AS (x, y);", Some("1\t2\n"));
    RULE.fires_on("a = LOAD 'a' USING PigStorage() AS (x, y);", Some("1;2\n"));
    RULE.passes_on("a = LOAD 'a' AS (line);", Some("1,2\n"));
    RULE.passes_on("a = LOAD 'a';", Some("1,2\n"));
    RULE.passes_on("a = LOAD 'a' AS (x, y);", Some("1\t2,3\n4\n"));
}
