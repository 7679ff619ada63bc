use crate::context::{Context, found};
use crate::expressions::literal;
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "quoted-csv",
    level: WARNING,
    what: "Finds local data that has the delimiter inside quotes, and is loaded with PigStorage.",
    why: "PigStorage splits at every delimiter and keeps the quotes, so the later columns of such a row \
        shift or become null.",
    example: [
        "people = LOAD 'people.csv' USING PigStorage(',') AS (name:chararray, age:int);",
        "people = LOAD 'people.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',')\n    AS \
        (name:chararray, age:int);",
    ],
    check: Check::Data("\"Lee, Ann\",31", check),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let width = sample.schema.map_or(usize::MAX, |schema| schema.len());
    let is_cut = |line: &str| {
        let mut cells = line.split(sample.delimiter);
        let opens = |cell: &str| cell.starts_with('"') && cell.matches('"').count() % 2 == 1;
        cells.by_ref().take(width).any(opens) && cells.any(|cell| cell.ends_with('"'))
    };
    let Some((number, _)) = sample.lines.iter().find(|(_, line)| is_cut(line)).filter(|_| sample.delimiter != ' ')
    else {
        return;
    };
    let delimiter = literal(&sample.delimiter.to_string());
    let at = sample.load.using.as_ref().map_or(sample.load.path.range, |using| using.range);
    let mut finding =
        found(at, format!("line {number} of the data has {delimiter} inside quotes, where PigStorage splits it too"));
    if sample.load.using.is_some() {
        let loader = format!("org.apache.pig.piggybank.storage.CSVExcelStorage({delimiter})");
        finding = finding.fix("load it with piggybank's CSVExcelStorage", at, loader);
    }
    context.report(sample.node, finding);
}

#[test]
fn tells_the_mistake_from_its_twins() {
    RULE.fires_on("a = LOAD 'a' USING PigStorage(';');", Some("1;\"a;b\";2\n"));
    RULE.passes_on("a = LOAD 'a' USING PigStorage(',');", Some("1,\"a\",2\n5\" disk,3,4\n"));
    RULE.passes_on("a = LOAD 'a' USING PigStorage(',') AS (id:int);", Some("1,\"a,b\"\n"));
}
