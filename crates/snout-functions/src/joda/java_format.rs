//! Java's SimpleDateFormat. It shares most of Joda's letters, but reads leniently: 31 February is 3 March.

use jiff::tz::TimeZone;
use snout_data::{DateTime, MILLIS_PER_DAY, day_number};

use super::java_zones::{JavaZone, read_zone};
use super::pattern::{Item, spell};
use super::{Part, Pattern};
use crate::{Environment, Failure};

pub(crate) struct JavaFormat {
    pattern: Pattern,
    zone: JavaZone,
}

/// What has been read. Each part may be out of its range.
#[derive(Default)]
struct Parts {
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    is_before_christ: bool,
    hour_of_day: Option<i64>,
    hour_of_half_day: i64,
    half_day: i64,
    millis_of_hour: i64,
    offset: Option<i64>,
}

/// The stretches of a date pattern in which letters have a meaning.
pub(crate) fn unquoted(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split('\'').step_by(2)
}

impl JavaFormat {
    pub(crate) fn new(text: &str, zone: &JavaZone, environment: &Environment) -> Result<JavaFormat, Failure> {
        let is_unsupported = |part: &&str| part.contains("ZZ") || part.contains(['Y', 'w', 'W', 'F', 'u', 'X', 'L']);
        if let Some(part) = unquoted(text).find(is_unsupported) {
            return Err(Failure(format!("snout cannot run `{part}` in the date pattern `{text}`")));
        }
        let mut pattern = Pattern::new(text, environment)?;
        for item in &mut pattern.items {
            if let Item::Fraction { digits } = *item {
                *item = Item::Number { part: Part::Millisecond, width: digits, most: digits };
            }
        }
        Ok(JavaFormat { pattern, zone: zone.clone() })
    }

    pub(crate) fn print(&self, millis: i64) -> Result<String, Failure> {
        let (time, mut output) = (DateTime { millis, zone: self.zone.rules.clone() }, String::new());
        self.pattern.print_naming_zone(&time, self.zone.fixed_name.as_deref(), &mut output)?;
        Ok(output)
    }

    /// The instant that the start of the text spells, or `None` if it does not fit.
    pub(crate) fn parse(&self, mut text: &str) -> Result<Option<i64>, Failure> {
        let mut parts = Parts::default();
        for (index, item) in self.pattern.items.iter().enumerate() {
            if !matches!(item, Item::Literal(_)) {
                text = text.trim_start_matches([' ', '\t']);
            }
            let found = if matches!(item, Item::Offset { .. } | Item::ZoneName { .. }) {
                parts.offset = read_zone(&mut text, &self.zone.rules)?;
                parts.offset.map(drop)
            } else {
                let next = self.pattern.items.get(index + 1);
                let number_follows = matches!(next, Some(Item::Number { .. } | Item::ShortYear { .. }));
                self.read_item(item, number_follows, &mut text, &mut parts)
            };
            if found.is_none() {
                return Ok(None);
            }
        }
        Ok(parts.instant(&self.zone.rules))
    }

    fn read_item(&self, item: &Item, number_follows: bool, text: &mut &str, parts: &mut Parts) -> Option<()> {
        let (part, width) = match *item {
            Item::Literal(ref literal) => {
                *text = text.strip_prefix(literal.as_str())?;
                return Some(());
            }
            Item::Name { part, .. } => {
                parts.set(part, read_name(text, part)?);
                return Some(());
            }
            Item::Number { part, width, .. } => (part, width),
            Item::ShortYear { part, .. } => (part, 2),
            _ => return None,
        };
        let sign = usize::from(text.starts_with('-'));
        let digits = text.bytes().skip(sign).take_while(u8::is_ascii_digit).count();
        let length = if number_follows { width.min(sign + digits) } else { sign + digits };
        let (written, rest) = text.split_at(length);
        let mut value = i64::from(written.parse::<i32>().ok()?);
        if part == Part::Year && width <= 2 && length == 2 && sign == 0 {
            let first = self.pattern.first_short_year;
            value = first + (value - first).rem_euclid(100);
        }
        *text = rest;
        parts.set(part, value);
        Some(())
    }
}

/// A name may be full or short, in any letter case.
fn read_name(text: &mut &str, part: Part) -> Option<i64> {
    let (names, first) = part.names();
    for (value, name) in (first..).zip(names) {
        for form in [name, spell(name, name.len() < 3)] {
            if let Some((word, rest)) = text.split_at_checked(form.len())
                && word.eq_ignore_ascii_case(form)
            {
                *text = rest;
                return Some(value);
            }
        }
    }
    None
}

impl Parts {
    fn set(&mut self, part: Part, value: i64) {
        match part {
            Part::Era => self.is_before_christ = value == 0,
            Part::Year => self.year = Some(value),
            Part::Month => self.month = Some(value),
            Part::Day => self.day = Some(value),
            Part::DayOfYear => self.day_of_year = Some(value),
            Part::HalfDay => self.half_day = value,
            Part::Hour => self.hour_of_day = Some(value),
            Part::ClockHour => self.hour_of_day = Some(if value == 24 { 0 } else { value }),
            Part::HourOfHalfDay => self.hour_of_half_day = value,
            Part::ClockHourOfHalfDay => self.hour_of_half_day = if value == 12 { 0 } else { value },
            Part::Minute => self.millis_of_hour += value * 60_000,
            Part::Second => self.millis_of_hour += value * 1000,
            Part::Millisecond => self.millis_of_hour += value,
            // The day of the month wins over the weekday.
            _ => {}
        }
    }

    fn instant(&self, zone: &TimeZone) -> Option<i64> {
        let year = self.year.unwrap_or(1970);
        let year = if self.is_before_christ { 1 - year } else { year };
        let (months, day) = match self.day_of_year {
            Some(day) if self.day.is_none() => (0, day),
            _ => (self.month.unwrap_or(1) - 1, self.day.unwrap_or(1)),
        };
        let days = day_number(year + months.div_euclid(12), months.rem_euclid(12) + 1, 1)? + day - 1;
        let hour = self.hour_of_day.unwrap_or(self.hour_of_half_day + 12 * self.half_day);
        let local = super::part::local(days, hour * 3_600_000 + self.millis_of_hour)?;
        if let Some(offset) = self.offset {
            return local.checked_sub(offset);
        }
        // Java takes the later of two instants with one time, and reads a skipped time at the earlier offset.
        let offset_at = |millis| DateTime { millis, zone: zone.clone() }.offset_millis();
        let (before, after) =
            (offset_at(local.checked_sub(MILLIS_PER_DAY)?), offset_at(local.checked_add(MILLIS_PER_DAY)?));
        Some(if offset_at(local - after) == after { local - after } else { local - before })
    }
}
