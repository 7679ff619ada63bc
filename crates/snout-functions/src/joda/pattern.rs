//! Compiles a date pattern such as `yyyy-MM-dd`.

use super::Part;
use crate::{Environment, Failure};

pub(crate) struct Pattern {
    pub(super) text: String,
    pub(super) items: Vec<Item>,
    /// Two digits stand for a year of the century that starts here.
    pub(super) first_short_year: i64,
}

pub(super) enum Item {
    Literal(String),
    /// It is printed with at least `width` digits, and read from at most `most`.
    Number {
        part: Part,
        width: usize,
        most: usize,
    },
    /// Unless another number follows at once, a year of other than two digits is read as it stands.
    ShortYear {
        part: Part,
        lenient: bool,
    },
    Name {
        part: Part,
        full: bool,
    },
    Fraction {
        digits: usize,
    },
    Offset {
        colon: bool,
    },
    ZoneId,
    ZoneName {
        full: bool,
    },
}

impl Pattern {
    pub(crate) fn new(text: &str, environment: &Environment) -> Result<Pattern, Failure> {
        if text.is_empty() {
            return Err(Failure("the date pattern is empty".into()));
        }
        let (mut items, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let Some((letter, count)) = letters(rest) else {
                items.push(Item::Literal(literal(&mut rest)));
                continue;
            };
            rest = &rest[count..];
            let Some(item) = item(letter, count, starts_with_number(rest)) else {
                return Err(Failure(format!(
                    "`{letter}` means nothing in the date pattern `{text}`; plain letters need quotes"
                )));
            };
            items.push(item);
        }
        Ok(Pattern { text: text.to_owned(), items, first_short_year: Part::Year.of(environment.started_millis) - 80 })
    }
}

/// The letter at the start of a pattern, and how often it is repeated.
fn letters(pattern: &str) -> Option<(char, usize)> {
    let letter = pattern.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter, pattern.len() - pattern.trim_start_matches(letter).len()))
}

fn starts_with_number(pattern: &str) -> bool {
    letters(pattern).is_some_and(|(letter, count)| "CxyYdhHmsSeDwkK".contains(letter) || (letter == 'M' && count <= 2))
}

/// Reads up to the next letter outside quotes. Two quotes in a row stand for one.
fn literal(rest: &mut &str) -> String {
    let (mut text, mut quoted) = (String::new(), false);
    let mut characters = rest.chars().peekable();
    let mut length = 0;
    while let Some(character) = characters.next_if(|next| quoted || !next.is_ascii_alphabetic()) {
        length += character.len_utf8();
        if character != '\'' {
            text.push(character);
        } else if characters.next_if_eq(&'\'').is_some() {
            length += 1;
            text.push(character);
        } else {
            quoted = !quoted;
        }
    }
    *rest = &rest[length..];
    text
}

fn item(letter: char, count: usize, number_follows: bool) -> Option<Item> {
    let number = |part, most: usize| Item::Number { part, width: count, most: most.max(count) };
    let year = |part| number(part, if number_follows { count } else { 9 });
    Some(match (letter, count) {
        ('G', _) => Item::Name { part: Part::Era, full: true },
        ('C', _) => number(Part::Century, count),
        ('x', 2) => Item::ShortYear { part: Part::WeekYear, lenient: !number_follows },
        ('y' | 'Y', 2) => Item::ShortYear { part: Part::Year, lenient: !number_follows },
        ('x', _) => year(Part::WeekYear),
        ('y', _) => year(Part::Year),
        ('Y', _) => year(Part::YearOfEra),
        ('M', 3..) => Item::Name { part: Part::Month, full: count > 3 },
        ('M', _) => number(Part::Month, 2),
        ('w', _) => number(Part::Week, 2),
        ('D', _) => number(Part::DayOfYear, 3),
        ('d', _) => number(Part::Day, 2),
        ('e', _) => number(Part::Weekday, 1),
        ('E', _) => Item::Name { part: Part::Weekday, full: count > 3 },
        ('a', _) => Item::Name { part: Part::HalfDay, full: true },
        ('H', _) => number(Part::Hour, 2),
        ('k', _) => number(Part::ClockHour, 2),
        ('K', _) => number(Part::HourOfHalfDay, 2),
        ('h', _) => number(Part::ClockHourOfHalfDay, 2),
        ('m', _) => number(Part::Minute, 2),
        ('s', _) => number(Part::Second, 2),
        ('S', _) => Item::Fraction { digits: count },
        ('z', _) => Item::ZoneName { full: count > 3 },
        ('Z', 3..) => Item::ZoneId,
        ('Z', _) => Item::Offset { colon: count == 2 },
        _ => return None,
    })
}

/// A month's or weekday's name, or its first three letters.
pub(super) fn spell(name: &str, full: bool) -> &str {
    if full { name } else { &name[..3] }
}
