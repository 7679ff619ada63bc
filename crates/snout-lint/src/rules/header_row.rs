use snout_analysis::wording::excerpt;
use snout_data::Comparison;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::columns::REACH;
use crate::context::{Context, found};
use crate::expressions::{constant, constant_text};
use crate::rule::{Check, Rule, WARNING};
use crate::sample::Sample;

pub(crate) const RULE: Rule = Rule {
    name: "header-row",
    level: WARNING,
    what: "Finds local data whose first line is a header.",
    why: "PigStorage loads a header as one more row. Its numbers become null, and its words are counted, \
        grouped and joined like any others.",
    example: [
        "people = LOAD 'people.csv' USING PigStorage(',') AS (name:chararray, age:int);",
        "people = LOAD 'people.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', \
        'NO_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER')\n    AS (name:chararray, age:int);",
    ],
    check: Check::Data(
        "name,age\n\
        ann,31",
        check,
    ),
};

fn check(context: &mut Context<'_>, sample: &Sample<'_>) {
    let (Some(schema), [(_, first), _, ..]) = (sample.schema, &sample.start.lines[..]) else { return };
    let cells: Vec<&str> = first.split(sample.delimiter).map(|cell| cell.trim().trim_matches('"')).collect();
    if sample.start.starts_with_header(sample.delimiter, schema) && !is_filtered_out(context, sample.node, &cells) {
        let finding = found(
            sample.load.path.range,
            format!("the data starts with a header, which is loaded as a row: `{}`", excerpt(first)),
        );
        context
            .report(sample.node, finding.note("FILTER it out, or load with CSVExcelStorage and 'SKIP_INPUT_HEADER'"));
    }
}

/// Whether the steps right after the LOAD may drop the header, by its words, its null numbers or its place.
fn is_filtered_out(context: &Context<'_>, load: NodeId, header: &[&str]) -> bool {
    let drops = |part: &Expr| match &part.kind {
        ExprKind::Compare { left, right, operator } => {
            left.ty.is_number()
                || [left, right]
                    .into_iter()
                    .filter_map(|side| constant_text(side))
                    .any(|text| header.contains(&text) == (*operator != Comparison::Equal))
                || *operator == Comparison::Equal && constant(right).is_some()
        }
        ExprKind::IsNull(_) | ExprKind::Matches { .. } | ExprKind::Call(_) => true,
        _ => false,
    };
    let mut pending = context.readers(load).to_vec();
    if pending.is_empty() {
        return false;
    }
    for _ in 0..REACH {
        let Some(node) = pending.pop() else { return true };
        match context.analysis.operator(node) {
            Some(Operator::Filter(condition)) if condition.find(&drops).is_some() => {}
            Some(Operator::Rank { .. } | Operator::Stream(_) | Operator::Join { .. }) => {}
            Some(Operator::Filter(_) | Operator::Foreach(_)) if !context.readers(node).is_empty() => {
                pending.extend(context.readers(node))
            }
            _ => return false,
        }
    }
    true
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
