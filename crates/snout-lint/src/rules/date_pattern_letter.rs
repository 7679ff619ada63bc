use snout_plan::Expr;
use std::ops::Range;

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant_text, literal};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "date-pattern-letter",
    level: WARNING,
    what: "Finds `mm` for months, `MM` for minutes, `DD` for the day of the month, and `hh` without AM or PM.",
    why: "In Pig's date patterns `mm` is minutes, `DD` is the day of the year and `hh` runs from 1 to 12. \
        Dates land in January or twelve hours off, and nothing complains.",
    example: [
        "t = LOAD 'days' AS (day:chararray);\n\
        dates = FOREACH t GENERATE ToDate(day, 'yyyy-mm-dd');",
        "t = LOAD 'days' AS (day:chararray);\n\
        dates = FOREACH t GENERATE ToDate(day, 'yyyy-MM-dd');",
    ],
    check: Check::Expr(check),
};

const HOURS: &str = "HhkK";

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some(("ToDate2ARGS" | "ToDate3ARGS" | "ToString" | "CustomFormatToISO", [_, argument, ..])) = called(expr)
    else {
        return;
    };
    let Some(pattern) = constant_text(argument) else { return };
    let fields = fields(pattern);
    let has_month =
        (0..fields.len()).any(|index| fields[index].1 == 'M' && (index == 0 || !HOURS.contains(fields[index - 1].1)));
    let mut mended = pattern.to_owned();
    let mut complaint = None;
    for (index, (at, letter)) in fields.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| fields[before].1);
        let after = fields.get(index + 1).map(|(_, after)| *after);
        let follows_hours = before.is_some_and(|before| HOURS.contains(before));
        let in_date = [before, after].iter().any(|other| matches!(other, Some('y' | 'Y' | 'd' | 'D')));
        let (meant, message) = match letter {
            'm' if in_date && !follows_hours && !has_month => ('M', "`mm` is minutes; months are `MM`"),
            'M' if follows_hours && at.len() == 2 && (after == Some('s') || pattern[..at.start].ends_with(':')) => {
                ('m', "`MM` is months; minutes are `mm`")
            }
            'D' if at.len() <= 2 && [before, after].iter().any(|other| matches!(other, Some('M' | 'm'))) => {
                ('d', "`DD` is the day of the year; the day of the month is `dd`")
            }
            'h' if fields.iter().all(|(_, letter)| *letter != 'a') => {
                ('H', "`hh` runs from 1 to 12; the hours of a whole day are `HH`")
            }
            _ => continue,
        };
        mended.replace_range(at.clone(), &meant.to_string().repeat(at.len()));
        complaint.get_or_insert(message);
    }
    if let Some(message) = complaint {
        let meant = literal(&mended);
        context
            .report(site.node, found(argument.range, message).fix(format!("write `{meant}`"), argument.range, meant));
    }
}

/// Each run of one letter that is outside quotes.
fn fields(pattern: &str) -> Vec<(Range<usize>, char)> {
    let mut fields: Vec<(Range<usize>, char)> = Vec::new();
    let mut is_quoted = false;
    for (at, letter) in pattern.char_indices() {
        match fields.last_mut() {
            _ if letter == '\'' => is_quoted = !is_quoted,
            _ if is_quoted || !letter.is_ascii_alphabetic() => {}
            Some((run, last)) if *last == letter && run.end == at => run.end += 1,
            _ => fields.push((at..at + 1, letter)),
        }
    }
    fields
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE ToDate(item, 'YYYY-mm-DD hh:MM:ss');",
            expect![[r#"
            `mm` is minutes; months are `MM`
              | a = FOREACH sales GENERATE ToDate(item, 'YYYY-mm-DD hh:MM:ss');
              |                                         ^^^^^^^^^^^^^^^^^^^^^
            fix: write `'YYYY-MM-dd HH:mm:ss'`
              | a = FOREACH sales GENERATE ToDate(item, 'YYYY-MM-dd HH:mm:ss');
        "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE ToString(ToDate(at), 'dd/mm/yyyy');",
            expect![[r#"
            `mm` is minutes; months are `MM`
              | a = FOREACH sales GENERATE ToString(ToDate(at), 'dd/mm/yyyy');
              |                                                 ^^^^^^^^^^^^
            fix: write `'dd/MM/yyyy'`
              | a = FOREACH sales GENERATE ToString(ToDate(at), 'dd/MM/yyyy');
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE ToDate(item, 'YYYY-MM-dd HH:mm:ss');");
        RULE.passes("a = FOREACH sales GENERATE ToDate(item, 'hh:mm a');");
        RULE.passes("a = FOREACH sales GENERATE ToDate(item, 'yyyy-DDD');");
        RULE.passes("a = FOREACH sales GENERATE ToDate(item, 'HH:mm dd.MM.yyyy');");
        RULE.passes("a = FOREACH sales GENERATE ToDate(item, 'mm:ss');");
        RULE.passes("a = FOREACH sales GENERATE ToDate(item, 'yyyy \\'month\\' MM');");
    }
}
