//! ISO 8601 datetimes and zone names, as Joda-Time reads them.

use jiff::tz::TimeZone;

use crate::DateTime;
use crate::calendar::{MILLIS_PER_DAY, day_number, fixed_zone};

impl DateTime {
    /// Reads a date, an ordinal date or a week date, with as much of a time as is there. A written offset is kept,
    /// and without one the time is that of `zone`. See the conformance cases builtins/todate-iso-*.
    pub fn parse_iso(text: &str, zone: &TimeZone) -> Option<DateTime> {
        let mut rest = IsoParser(text.as_bytes());
        let day = rest.day()?;
        // Pig's `ToDate` takes a space for the `T` only after a date of ten characters.
        let has_full_date = text.len() - rest.0.len() == 10;
        let (mut time, mut offset) = (0, None);
        if rest.skip(b"Tt") || (has_full_date && rest.skip(b" ")) {
            time = rest.time()?;
            if !rest.0.is_empty() {
                offset = Some(rest.offset()?);
            }
        }
        if !rest.0.is_empty() {
            return None;
        }
        let local = day.checked_mul(MILLIS_PER_DAY)?.checked_add(time)?;
        match offset {
            Some(offset) => DateTime::at_offset(local.checked_sub(offset)?, offset),
            None => DateTime::from_local(local, zone),
        }
    }
}

/// Joda's `DateTimeZone.forID`: `UTC`, an offset such as `+05:30`, or a region in its exact letter case.
pub fn zone_by_id(id: &str) -> Option<TimeZone> {
    if id.starts_with(['+', '-']) {
        let mut rest = IsoParser(id.as_bytes());
        let offset = rest.offset()?;
        return if rest.0.is_empty() { fixed_zone(offset) } else { None };
    }
    crate::zones::region(id)
}

/// The Monday of the week with 4 January in it.
fn first_monday(year: i64) -> Option<i64> {
    let day = day_number(year, 1, 4)?;
    // Day 0 was a Thursday.
    Some(day - (day + 3).rem_euclid(7))
}

/// It holds the text that is still to be read.
struct IsoParser<'a>(&'a [u8]);

impl IsoParser<'_> {
    fn skip(&mut self, any_of: &[u8]) -> bool {
        let found = self.0.first().is_some_and(|byte| any_of.contains(byte));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    fn digits_ahead(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let (digits, rest) = self.0.split_at(self.digits_ahead().min(most));
        self.0 = rest;
        if digits.len() < fewest {
            return None;
        }
        let mut number = 0;
        for digit in digits {
            number = number * 10 + i64::from(digit - b'0');
        }
        Some(number)
    }

    /// An hour, a minute or a second, of `fewest` to two digits.
    fn number_below(&mut self, fewest: usize, limit: i64) -> Option<i64> {
        let number = self.number(fewest, 2)?;
        (number < limit).then_some(number)
    }

    fn sign(&mut self) -> Option<i64> {
        if self.skip(b"-") { Some(-1) } else { self.skip(b"+").then_some(1) }
    }

    /// The number after a hyphen, which is 1 where the date stops short.
    fn next_part(&mut self, most: usize) -> Option<i64> {
        if self.skip(b"-") { self.number(1, most) } else { Some(1) }
    }

    fn day(&mut self) -> Option<i64> {
        let year = self.sign().unwrap_or(1) * self.number(1, 9)?;
        if !self.skip(b"-") {
            return day_number(year, 1, 1);
        }
        if self.skip(b"Ww") {
            let (week, weekday) = (self.number(1, 2)?, self.next_part(1)?);
            let day = first_monday(year)? + (week - 1) * 7 + weekday - 1;
            return (week > 0 && (1..=7).contains(&weekday) && day < first_monday(year + 1)?).then_some(day);
        }
        if self.digits_ahead() > 2 {
            let ordinal = self.number(3, 3)?;
            let day = day_number(year, 1, 1)? + ordinal - 1;
            return (ordinal > 0 && day <= day_number(year, 12, 31)?).then_some(day);
        }
        day_number(year, self.number(1, 2)?, self.next_part(2)?)
    }

    /// A fraction may follow the hour, the minute or the second.
    fn time(&mut self) -> Option<i64> {
        if self.digits_ahead() == 0 {
            return Some(0);
        }
        let mut unit = 3_600_000;
        let mut millis = self.number_below(1, 24)? * unit;
        while unit > 1000 && self.skip(b":") {
            unit /= 60;
            millis += self.number_below(1, 60)? * unit;
        }
        if self.skip(b".,") {
            let places = self.digits_ahead().min(9) as u32;
            millis += self.number(1, 9)? * unit / 10i64.pow(places);
        }
        Some(millis)
    }

    /// `Z`, or hours, minutes and seconds with colons between all of them or none.
    fn offset(&mut self) -> Option<i64> {
        if self.skip(b"Zz") {
            return Some(0);
        }
        let sign = self.sign()?;
        let mut millis = self.number_below(2, 24)? * 3_600_000;
        let has_colons = self.0.starts_with(b":");
        for unit in [60_000, 1000] {
            if self.0.is_empty() || (has_colons && !self.skip(b":")) {
                break;
            }
            millis += self.number_below(2, 60)? * unit;
        }
        Some(sign * millis)
    }
}
