use snout_data::sniff::cuts_quoted_value;
use snout_functions::storage::CSV_EXCEL_STORAGE;

use crate::context::Context;
use crate::expressions::literal;
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "quoted-csv",
    level: WARNING,
    what: "Finds local data that has the delimiter inside a quoted value and is loaded with PigStorage.",
    why: "PigStorage splits at every delimiter and keeps the quotes, so the later columns of such a row shift or \
        become null. The rule checks the first lines of the data. `snout run` checks every line, and also warns about \
        line breaks inside quotes and about quotes that remain in the values.",
    example: "people = LOAD 'people.csv' USING PigStorage(',') AS (name:chararray, age:int);",
    corrected: "people = LOAD 'people.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',')\n    AS \
        (name:chararray, age:int);",
    check: Check::Data("\"Lee, Ann\",31", check),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let Some(number) = first_cut_line(sample) else { return };
    let delimiter = literal(&sample.delimiter.to_string());
    let message = format!("line {number} of the data has {delimiter} inside quotes, where PigStorage splits it too");
    let finding = match &sample.load.using {
        Some(using) => {
            let loader = format!("{}({delimiter})", CSV_EXCEL_STORAGE.class);
            RULE.finding(using.range, message).fix("load it with piggybank's CSVExcelStorage", using.range, loader)
        }
        None => RULE.finding(sample.load.path.range, message),
    };
    context.report(sample.node, finding);
}

/// The number of the first line in which the delimiter cuts a quoted value of a loaded column.
fn first_cut_line(sample: &Sample<'_>) -> Option<usize> {
    let width = sample.schema.map_or(usize::MAX, |schema| schema.len());
    for (number, line) in &sample.start.lines {
        let cells = line.split(sample.delimiter).map(str::as_bytes);
        if cuts_quoted_value(cells, sample.delimiter as u8, width) {
            return Some(*number);
        }
    }
    None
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
