//! Reads a datetime in a pattern.

use jiff::tz::TimeZone;
use smallvec::SmallVec;
use snout_data::{DateTime, day_number, newer_zone_advice, zone_by_id};

use super::part::local;
use super::pattern::{Item, spell};
use super::{Part, Pattern};
use crate::{Failure, java};

/// The year of a date whose pattern has none.
const DEFAULT_YEAR: i64 = 2000;

/// The only abbreviations that Joda reads. Each stands for a region, with its daylight saving.
const ZONE_NAMES: &[(&[&str], &str)] = &[
    (&["UTC", "UT", "GMT"], "UTC"),
    (&["EST", "EDT"], "America/New_York"),
    (&["CST", "CDT"], "America/Chicago"),
    (&["MST", "MDT"], "America/Denver"),
    (&["PST", "PDT"], "America/Los_Angeles"),
];

/// What has been read of a text, and what is left.
#[derive(Default)]
pub(crate) struct Reading<'t> {
    rest: &'t str,
    parts: SmallVec<[(Part, i64); 8]>,
    offset: Option<i64>,
    zone: Option<TimeZone>,
}

impl Pattern {
    pub(crate) fn read<'t>(&self, text: &'t str) -> Option<Reading<'t>> {
        let mut reading = Reading { rest: text, ..Reading::default() };
        for item in &self.items {
            reading.item(item, self.first_short_year)?;
        }
        reading.rest.is_empty().then_some(reading)
    }

    /// The result is in the zone that the text names, or else in `zone`, even if the text has an offset.
    pub(crate) fn parse(&self, text: &str, zone: &TimeZone) -> Result<DateTime, Failure> {
        let Some(reading) = self.read(text) else { return Err(self.misfit(text)) };
        reading
            .in_zone(zone)
            .ok_or_else(|| Failure(format!("`{text}`, read as `{}`, is a time that does not exist", self.text)))
    }

    #[cold]
    fn misfit(&self, text: &str) -> Failure {
        let mut message = format!("`{text}` does not fit the date pattern `{}`", self.text);
        let zone_id = self.items.iter().position(|item| matches!(item, Item::ZoneId));
        if zone_id.is_some_and(|index| index + 1 < self.items.len()) {
            message +=
                "; Pig reads a region with `ZZZ` only at the end of the text, and `z` reads a name such as `UTC`";
        } else if zone_id.is_some()
            && let Some(advice) = text.rsplit(' ').next().and_then(newer_zone_advice)
        {
            message += &format!("; {advice}");
        }
        Failure(message)
    }
}

impl Reading<'_> {
    pub(crate) fn in_zone(mut self, default_zone: &TimeZone) -> Option<DateTime> {
        let (local, zone) = (self.local()?, self.zone.as_ref().unwrap_or(default_zone));
        match self.offset {
            Some(offset) => Some(DateTime { millis: local.checked_sub(offset)?, zone: zone.clone() }),
            None => DateTime::from_local(local, zone),
        }
    }

    pub(crate) fn at_written_offset(self, default_zone: &TimeZone) -> Option<DateTime> {
        match self.offset {
            Some(offset) => DateTime::at_offset(self.in_zone(default_zone)?.millis, offset),
            None => self.in_zone(default_zone),
        }
    }

    fn local(&mut self) -> Option<i64> {
        self.parts.sort_by_key(|(part, _)| if *part == Part::WeekYear { Part::Year } else { *part });
        if self.parts.first().is_some_and(|(part, _)| (Part::Month..=Part::Weekday).contains(part)) {
            self.parts.insert(0, (Part::Year, DEFAULT_YEAR));
        }
        if let Some(local) = self.plain_local() {
            return Some(local);
        }
        // Each part is set from the start of the one before, and then again in case a later one moved it.
        // See the conformance case builtins/todate-wrong-day-name-moves-the-date.
        let mut time = 0;
        for &(part, value) in &self.parts {
            time = part.floor(part.set(time, value)?)?;
        }
        for &(part, value) in &self.parts {
            time = part.set(time, value)?;
        }
        match self.parts.last() {
            Some((part, _)) => part.floor(time),
            None => Some(time),
        }
    }

    /// The quick way, for valid values of the usual parts.
    fn plain_local(&self) -> Option<i64> {
        let (mut year, mut month, mut day) = (1970, 1, 1);
        let (mut hour, mut minute, mut second, mut millis) = (0, 0, 0, 0);
        for &(part, value) in &self.parts {
            match (part, value) {
                (Part::Year, _) => year = value,
                (Part::Month, _) => month = value,
                (Part::Day, _) => day = value,
                (Part::Hour, ..24) => hour = value,
                (Part::Minute, ..60) => minute = value,
                (Part::Second, ..60) => second = value,
                (Part::Millisecond, _) => millis = value,
                _ => return None,
            }
        }
        local(day_number(year, month, day)?, ((hour * 60 + minute) * 60 + second) * 1000 + millis)
    }

    fn item(&mut self, item: &Item, first_short_year: i64) -> Option<()> {
        match *item {
            Item::Literal(ref text) => return self.skip(text).then_some(()),
            Item::Number { part, most, .. } => {
                let may_be_negative = matches!(part, Part::Century | Part::Year | Part::WeekYear);
                let value = if may_be_negative { self.signed(most)? } else { self.number(1, most)? };
                self.parts.push((part, value));
            }
            Item::ShortYear { part, lenient } => {
                let year = self.short_year(lenient, first_short_year)?;
                self.parts.push((part, year));
            }
            Item::Name { part, .. } => {
                let value = self.name(part)?;
                self.parts.push((part, value));
            }
            Item::Fraction { digits } => {
                let millis = self.fraction_in_millis(digits)?;
                self.parts.push((Part::Millisecond, millis));
            }
            Item::Offset { .. } => self.offset = Some(self.offset()?),
            Item::ZoneId => self.zone = Some(self.zone_id()?),
            Item::ZoneName { .. } => self.zone = Some(self.zone_name()?),
        }
        Some(())
    }

    /// See the conformance case builtins/todate-two-digit-years.
    fn short_year(&mut self, lenient: bool, first_short_year: i64) -> Option<i64> {
        if lenient && self.digits_ahead(3) != 2 {
            return self.signed(9);
        }
        Some(first_short_year + (self.number(2, 2)? - first_short_year).rem_euclid(100))
    }

    fn fraction_in_millis(&mut self, most_digits: usize) -> Option<i64> {
        let before = self.rest.len();
        let fraction = self.number(1, most_digits.min(15))?;
        let digits = before - self.rest.len();
        Some(fraction * 1000 / 10i64.pow(digits as u32))
    }

    /// Skips text in any letter case.
    fn skip(&mut self, text: &str) -> bool {
        let Some((start, rest)) = self.rest.split_at_checked(text.len()) else { return false };
        let is_there = start == text || java::equals_ignore_case(start, text);
        if is_there {
            self.rest = rest;
        }
        is_there
    }

    fn digits_ahead(&self, most: usize) -> usize {
        self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count()
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let (digits, rest) = self.rest.split_at(self.digits_ahead(most.min(15)));
        self.rest = rest;
        if digits.len() < fewest { None } else { digits.parse().ok() }
    }

    fn sign(&mut self) -> Option<i64> {
        if self.skip("-") { Some(-1) } else { self.skip("+").then_some(1) }
    }

    fn signed(&mut self, most: usize) -> Option<i64> {
        Some(self.sign().unwrap_or(1) * self.number(1, most)?)
    }

    /// Reads the name of a month, a weekday, an era or a half of the day. It may be full or short.
    fn name(&mut self, part: Part) -> Option<i64> {
        if part == Part::Era {
            for (value, name) in [(0, "BCE"), (1, "CE")] {
                if self.skip_name(name) {
                    return Some(value);
                }
            }
        }
        let (names, first) = part.names();
        for (value, name) in (first..).zip(names) {
            if self.skip_name(name) || self.skip_name(spell(name, name.len() < 3)) {
                return Some(value);
            }
        }
        None
    }

    /// Skips a name that is capitalised, or all in one case.
    fn skip_name(&mut self, name: &str) -> bool {
        let Some((word, rest)) = self.rest.split_at_checked(name.len()) else { return false };
        if !word.eq_ignore_ascii_case(name) {
            return false;
        }
        let has_mixed_case = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
        if has_mixed_case && word != name {
            return false;
        }
        self.rest = rest;
        true
    }

    fn offset(&mut self) -> Option<i64> {
        if self.skip("Z") {
            return Some(0);
        }
        let sign = self.sign()?;
        let mut millis = self.number(2, 2).filter(|hours| *hours < 24)? * 3_600_000;
        let has_colons = self.rest.starts_with(':');
        for unit in [60_000, 1000] {
            if !(if has_colons { self.skip(":") } else { self.digits_ahead(1) == 1 }) {
                break;
            }
            millis += self.number(2, 2).filter(|count| *count < 60)? * unit;
        }
        Some(sign * millis)
    }

    /// Joda-Time 2.9.3 finds a region only where nothing follows it.
    /// See the conformance case reports/date-zone-id-utc.
    fn zone_id(&mut self) -> Option<TimeZone> {
        let id = std::mem::take(&mut self.rest);
        if id.starts_with(char::is_alphabetic) { zone_by_id(id) } else { None }
    }

    fn zone_name(&mut self) -> Option<TimeZone> {
        for (names, region) in ZONE_NAMES {
            for name in *names {
                if let Some(rest) = self.rest.strip_prefix(name) {
                    self.rest = rest;
                    return zone_by_id(region);
                }
            }
        }
        None
    }
}
