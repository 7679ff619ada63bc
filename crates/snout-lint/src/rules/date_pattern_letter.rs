use std::ops::Range;

use snout_plan::Expr;

use crate::context::Context;
use crate::expressions::{called, constant_text, literal};
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "date-pattern-letter",
    level: WARNING,
    what: "Finds `mm` for months, `MM` for minutes, `DD` for the day of the month, and `hh` without AM or PM.",
    why: "In a date pattern, `mm` is minutes, `DD` is the day of the year and `hh` runs from 1 to 12. With the wrong \
        letter, dates fall in January or are twelve hours off, and Pig reports no error.",
    example: "t = LOAD 'days' AS (day:chararray);\n\
        dates = FOREACH t GENERATE ToDate(day, 'yyyy-mm-dd');",
    corrected: "t = LOAD 'days' AS (day:chararray);\n\
        dates = FOREACH t GENERATE ToDate(day, 'yyyy-MM-dd');",
    check: Check::Expr(check),
};

/// A run of one letter in a pattern, such as `yyyy`.
struct PatternField {
    letter: char,
    range: Range<usize>,
}

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some((role, [_, argument, ..])) = called(expr) else { return };
    if !role.takes_date_pattern() {
        return;
    }
    let Some(pattern) = constant_text(argument) else { return };
    let fields = fields(pattern);
    let has_month = (0..fields.len()).any(|index| fields[index].letter == 'M' && !follows_hours(&fields, index));
    let has_am_or_pm = fields.iter().any(|field| field.letter == 'a');

    let mut corrected = pattern.to_owned();
    let mut first_message = None;
    for (index, PatternField { letter, range }) in fields.iter().enumerate() {
        let is_before_seconds = matches!(fields.get(index + 1), Some(PatternField { letter: 's', .. }));
        let is_in_time = is_before_seconds || pattern[..range.start].ends_with(':');
        let (intended, message) = match letter {
            'm' if is_beside(&fields, index, "yYdD") && !follows_hours(&fields, index) && !has_month => {
                ("M", "`mm` is minutes; months are `MM`")
            }
            'M' if follows_hours(&fields, index) && range.len() == 2 && is_in_time => {
                ("m", "`MM` is months; minutes are `mm`")
            }
            'D' if range.len() <= 2 && is_beside(&fields, index, "Mm") => {
                ("d", "`DD` is the day of the year; the day of the month is `dd`")
            }
            'h' if !has_am_or_pm => ("H", "`hh` runs from 1 to 12; the hours of a whole day are `HH`"),
            _ => continue,
        };
        corrected.replace_range(range.clone(), &intended.repeat(range.len()));
        first_message.get_or_insert(message);
    }
    if let Some(message) = first_message {
        let finding = RULE.finding(argument.range, message).suggest(argument.range, &literal(&corrected));
        context.report(scope.node, finding);
    }
}

/// The fields of a pattern. Text in quotes is not a field.
fn fields(pattern: &str) -> Vec<PatternField> {
    let mut fields: Vec<PatternField> = Vec::new();
    let mut is_quoted = false;
    for (offset, letter) in pattern.char_indices() {
        if letter == '\'' {
            is_quoted = !is_quoted;
        }
        if is_quoted || !letter.is_ascii_alphabetic() {
            continue;
        }
        match fields.last_mut() {
            Some(last) if last.letter == letter && last.range.end == offset => last.range.end += 1,
            _ => fields.push(PatternField { letter, range: offset..offset + 1 }),
        }
    }
    fields
}

fn follows_hours(fields: &[PatternField], index: usize) -> bool {
    index > 0 && "HhkK".contains(fields[index - 1].letter)
}

/// Whether the previous or the next field has one of some letters.
fn is_beside(fields: &[PatternField], index: usize, letters: &str) -> bool {
    let neighbours = [fields[..index].last(), fields.get(index + 1)];
    neighbours.into_iter().flatten().any(|field| letters.contains(field.letter))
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
