use snout_data::sniff::cuts_quoted_value;

use crate::context::{Context, found};
use crate::expressions::literal;
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "quoted-csv",
    level: WARNING,
    what: "Finds local data that has the delimiter inside quotes, and is loaded with PigStorage.",
    why: "PigStorage splits at every delimiter and keeps the quotes, so the later columns of such a row \
        shift or become null. `snout run` looks at every line, and also warns of line breaks inside quotes and of \
        quotes that stay in the values.",
    example: [
        "people = LOAD 'people.csv' USING PigStorage(',') AS (name:chararray, age:int);",
        "people = LOAD 'people.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',')\n    AS \
        (name:chararray, age:int);",
    ],
    check: Check::Data("\"Lee, Ann\",31", check),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let width = sample.schema.map_or(usize::MAX, |schema| schema.len());
    let byte = sample.delimiter as u8;
    let is_cut = |line: &str| cuts_quoted_value(line.as_bytes().split(|other| *other == byte), byte, width);
    let Some((number, _)) = sample.start.lines.iter().find(|(_, line)| is_cut(line)) else { return };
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

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds_with_data(
            "a = LOAD 'a' USING PigStorage(';');",
            "1;\"a;b\";2\n",
            expect![[r#"
            line 1 of the data has ';' inside quotes, where PigStorage splits it too
              | a = LOAD 'a' USING PigStorage(';');
              |                    ^^^^^^^^^^^^^^^
            fix: load it with piggybank's CSVExcelStorage
              | a = LOAD 'a' USING org.apache.pig.piggybank.storage.CSVExcelStorage(';');
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes_with_data("a = LOAD 'a' USING PigStorage(',');", "1,\"a\",2\n5\" disk,3,4\n");
        RULE.passes_with_data("a = LOAD 'a' USING PigStorage(',') AS (id:int);", "1,\"a,b\"\n");
    }
}
