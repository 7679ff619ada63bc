//! ISO 8601 datetimes and zone names, as Joda-Time reads them.

use jiff::tz::TimeZone;

use crate::DateTime;
use crate::calendar::{MILLIS_PER_DAY, day_number, fixed_zone};

impl DateTime {
    /// Reads a date, an ordinal date or a week date, with as much of a time as is there. A written offset is kept,
    /// and without one the time is that of `zone`.
    pub fn parse_iso(text: &str, zone: &TimeZone) -> Option<DateTime> {
        let mut rest = Rest(text.as_bytes());
        let day = rest.day()?;
        let at_usual_place = text.len() - rest.0.len() == 10;
        let (mut time, mut offset) = (0, None);
        if rest.skip(b"Tt") || (at_usual_place && rest.skip(b" ")) {
            time = rest.time()?;
            if !rest.0.is_empty() {
                offset = Some(rest.offset()?);
            }
        }
        let local = day.checked_mul(MILLIS_PER_DAY)?.checked_add(time).filter(|_| rest.0.is_empty())?;
        match offset {
            Some(offset) => DateTime::at_offset(local.checked_sub(offset)?, offset),
            None => DateTime::from_local(local, zone),
        }
    }
}

/// Joda's `DateTimeZone.forID`: `UTC`, an offset such as `+05:30`, or a region in its exact letter case.
pub fn zone_by_id(id: &str) -> Option<TimeZone> {
    if id.starts_with(['+', '-']) {
        let mut rest = Rest(id.as_bytes());
        return fixed_zone(rest.offset().filter(|_| rest.0.is_empty())?);
    }
    crate::zones::region(id)
}

struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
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
        (digits.len() >= fewest).then(|| digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')))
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
            // The first week is the one with 4 January in it, and day 0 was a Thursday.
            let first_monday = |year| day_number(year, 1, 4).map(|day| day - (day + 3).rem_euclid(7));
            let (week, weekday) = (self.number(1, 2)?, self.next_part(1)?);
            let day = first_monday(year)? + (week - 1) * 7 + weekday - 1;
            return (week > 0 && (1..=7).contains(&weekday) && day < first_monday(year + 1)?).then_some(day);
        }
        if self.digits_ahead() > 2 {
            let day = day_number(year, 1, 1)? + self.number(3, 3).filter(|ordinal| *ordinal > 0)? - 1;
            return (day <= day_number(year, 12, 31)?).then_some(day);
        }
        day_number(year, self.number(1, 2)?, self.next_part(2)?)
    }

    /// A fraction may follow the hour, the minute or the second.
    fn time(&mut self) -> Option<i64> {
        if self.digits_ahead() == 0 {
            return Some(0);
        }
        let mut unit = 3_600_000;
        let mut millis = self.number(1, 2).filter(|hour| *hour < 24)? * unit;
        while unit > 1000 && self.skip(b":") {
            unit /= 60;
            millis += self.number(1, 2).filter(|part| *part < 60)? * unit;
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
        let mut millis = self.number(2, 2).filter(|hours| *hours < 24)? * 3_600_000;
        let has_colons = self.0.starts_with(b":");
        for unit in [60_000, 1000] {
            if self.0.is_empty() || (has_colons && !self.skip(b":")) {
                break;
            }
            millis += self.number(2, 2).filter(|part| *part < 60)? * unit;
        }
        Some(sign * millis)
    }
}
