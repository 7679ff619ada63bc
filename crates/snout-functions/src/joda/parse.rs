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
        self.items.iter().try_for_each(|item| reading.item(item, self.first_short_year))?;
        reading.rest.is_empty().then_some(reading)
    }

    /// The result is in the zone that the text names, or else in `zone`, even if the text has an offset.
    pub(crate) fn parse(&self, text: &str, zone: &TimeZone) -> Result<DateTime, Failure> {
        let reading = self.read(text).ok_or_else(|| self.misfit(text))?;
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
        self.plain_local().or_else(|| {
            // Each part is set from the start of the one before, and then again in case a later one moved it.
            let time = self.parts.iter().try_fold(0, |time, &(part, value)| part.floor(part.set(time, value)?))?;
            let time = self.parts.iter().try_fold(time, |time, &(part, value)| part.set(time, value))?;
            self.parts.last().map_or(Some(time), |(part, _)| part.floor(time))
        })
    }

    /// The quick way, for valid values of the usual parts.
    fn plain_local(&self) -> Option<i64> {
        let (mut year, mut month, mut day, mut time) = (1970, 1, 1, [0; 4]);
        for &(part, value) in &self.parts {
            *match (part, value) {
                (Part::Year, _) => &mut year,
                (Part::Month, _) => &mut month,
                (Part::Day, _) => &mut day,
                (Part::Hour, ..24) => &mut time[0],
                (Part::Minute, ..60) => &mut time[1],
                (Part::Second, ..60) => &mut time[2],
                (Part::Millisecond, _) => &mut time[3],
                _ => return None,
            } = value;
        }
        local(day_number(year, month, day)?, ((time[0] * 60 + time[1]) * 60 + time[2]) * 1000 + time[3])
    }

    fn item(&mut self, item: &Item, first_short_year: i64) -> Option<()> {
        let before = self.rest.len();
        let part = match *item {
            Item::Literal(ref text) => return self.skip(text).then_some(()),
            Item::Number { part: part @ (Part::Century | Part::Year | Part::WeekYear), most, .. } => {
                (part, self.signed(most)?)
            }
            Item::Number { part, most, .. } => (part, self.number(1, most)?),
            Item::ShortYear { part, lenient } => {
                let is_short = self.digits_ahead(3) == 2 || !lenient;
                let in_century = |year: i64| first_short_year + (year - first_short_year).rem_euclid(100);
                (part, if is_short { in_century(self.number(2, 2)?) } else { self.signed(9)? })
            }
            Item::Name { part, .. } => (part, self.name(part)?),
            Item::Fraction { digits } => {
                let fraction = self.number(1, digits.min(15))?;
                (Part::Millisecond, fraction * 1000 / 10i64.pow((before - self.rest.len()) as u32))
            }
            Item::Offset { .. } => return self.offset().map(|offset| self.offset = Some(offset)),
            Item::ZoneId => return self.zone_id().map(|zone| self.zone = Some(zone)),
            Item::ZoneName { .. } => return self.zone_name().map(|zone| self.zone = Some(zone)),
        };
        self.parts.push(part);
        Some(())
    }

    /// Skips text in any letter case.
    fn skip(&mut self, text: &str) -> bool {
        let split = self.rest.split_at_checked(text.len());
        let found = split.filter(|(start, _)| *start == text || java::equals_ignore_case(start, text));
        found.map(|(_, rest)| self.rest = rest).is_some()
    }

    fn digits_ahead(&self, most: usize) -> usize {
        self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count()
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let (digits, rest) = self.rest.split_at(self.digits_ahead(most.min(15)));
        self.rest = rest;
        digits.parse().ok().filter(|_| digits.len() >= fewest)
    }

    fn sign(&mut self) -> Option<i64> {
        if self.skip("-") { Some(-1) } else { self.skip("+").then_some(1) }
    }

    fn signed(&mut self, most: usize) -> Option<i64> {
        Some(self.sign().unwrap_or(1) * self.number(1, most)?)
    }

    /// A name may be full or short, and capitalised or all in one case.
    fn name(&mut self, part: Part) -> Option<i64> {
        let (names, first) = part.names();
        let forms =
            (first..).zip(names).flat_map(|(value, name)| [(value, *name), (value, spell(name, name.len() < 3))]);
        let other_eras: &[_] = if part == Part::Era { &[(0, "BCE"), (1, "CE")] } else { &[] };
        other_eras.iter().copied().chain(forms).find_map(|(value, name)| {
            let (word, rest) =
                self.rest.split_at_checked(name.len()).filter(|(word, _)| word.eq_ignore_ascii_case(name))?;
            let has_one_case = !word.contains(char::is_uppercase) || !word.contains(char::is_lowercase);
            (word == name || has_one_case).then(|| self.rest = rest)?;
            Some(value)
        })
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

    /// Joda-Time 2.9.3 finds a region only where nothing follows it. See the conformance case date-zone-id-utc.
    fn zone_id(&mut self) -> Option<TimeZone> {
        let id = std::mem::take(&mut self.rest);
        zone_by_id(id).filter(|_| id.starts_with(char::is_alphabetic))
    }

    fn zone_name(&mut self) -> Option<TimeZone> {
        ZONE_NAMES.iter().find_map(|(names, region)| {
            self.rest = names.iter().find_map(|name| self.rest.strip_prefix(name))?;
            zone_by_id(region)
        })
    }
}
