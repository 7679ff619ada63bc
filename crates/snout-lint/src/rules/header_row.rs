use snout_analysis::wording::excerpt;
use snout_data::Comparison;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::columns::REACH;
use crate::context::Context;
use crate::expressions::{constant, constant_text, contains};
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "header-row",
    level: WARNING,
    what: "Finds local data whose first line is a header.",
    why: "PigStorage loads a header as an ordinary row. Its numeric columns become null, and its text is counted, \
        grouped and joined like any other data.",
    example: "people = LOAD 'people.csv' USING PigStorage(',') AS (name:chararray, age:int);",
    corrected: "people = LOAD 'people.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', \
        'NO_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER')\n    AS (name:chararray, age:int);",
    check: Check::Data(
        "name,age\n\
        ann,31",
        check,
    ),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let Some(schema) = sample.schema else { return };
    let [(_, first_line), _, ..] = &sample.start.lines[..] else { return };
    if !sample.start.starts_with_header(sample.delimiter, schema) {
        return;
    }
    let header: Vec<&str> = first_line.split(sample.delimiter).map(|cell| cell.trim().trim_matches('"')).collect();
    if may_be_dropped(context, sample.node, &header) {
        return;
    }
    let message = format!("the data starts with a header, which is loaded as a row: `{}`", excerpt(first_line));
    let finding = RULE
        .finding(sample.load.path.range, message)
        .note("FILTER it out, or load with CSVExcelStorage and 'SKIP_INPUT_HEADER'");
    context.report(sample.node, finding);
}

/// Whether every use of a LOAD soon passes through an operator that may drop the header.
fn may_be_dropped(context: &Context<'_>, load: NodeId, header: &[&str]) -> bool {
    let mut pending = context.readers(load).to_vec();
    if pending.is_empty() {
        return false;
    }
    for _ in 0..REACH {
        let Some(node) = pending.pop() else { return true };
        match context.analysis.operator(node) {
            Some(Operator::Filter(condition)) if contains(condition, |test| may_reject(test, header)) => {}
            Some(Operator::Rank { .. } | Operator::Stream(_) | Operator::Join { .. }) => {}
            Some(Operator::Filter(_) | Operator::Foreach(_)) if !context.readers(node).is_empty() => {
                pending.extend(context.readers(node));
            }
            _ => return false,
        }
    }
    true
}

fn may_reject(test: &Expr, header: &[&str]) -> bool {
    let ExprKind::Compare { left, right, operator } = &test.kind else {
        return matches!(test.kind, ExprKind::IsNull(_) | ExprKind::Matches { .. } | ExprKind::Call(_));
    };
    // In a numeric column the header is null, and a comparison with null is never true.
    if left.ty.is_number() {
        return true;
    }
    if *operator == Comparison::Equal {
        return constant(right).is_some() || constant_text(left).is_some_and(|text| !header.contains(&text));
    }
    [constant_text(left), constant_text(right)].iter().flatten().any(|text| header.contains(text))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds_with_data(
            "a = LOAD 'a' AS (who:chararray, years:int); b = GROUP a ALL;",
            "name\tage\nann\t31\n",
            expect![[r#"
                the data starts with a header, which is loaded as a row: `name age`
                  | a = LOAD 'a' AS (who:chararray, years:int); b = GROUP a ALL;
                  |          ^^^
                note: FILTER it out, or load with CSVExcelStorage and 'SKIP_INPUT_HEADER'
            "#]],
        );
        RULE.finds_with_data(
            "a = LOAD 'a' AS (first_name, city);",
            "﻿First Name\tCity\r\nann\tOslo\r\n",
            expect![[r#"
                the data starts with a header, which is loaded as a row: `First Name City`
                  | a = LOAD 'a' AS (first_name, city);
                  |          ^^^
                note: FILTER it out, or load with CSVExcelStorage and 'SKIP_INPUT_HEADER'
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes_with_data("a = LOAD 'a' AS (name:chararray, age:int);", "bob\t40\nann\t31\n");
        RULE.passes_with_data(
            "a = LOAD 'a' AS (name:chararray, age:int); b = FILTER a BY name != 'name';",
            "name\tage\nann\t31\n",
        );
        RULE.passes_with_data(
            "a = LOAD 'a' AS (name:chararray, age:int); b = FILTER a BY age > 17;",
            "name\tage\nann\t31\n",
        );
    }
}
