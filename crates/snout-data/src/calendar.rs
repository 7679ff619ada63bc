//! Datetimes on the calendar and the clock. Their years reach further than the time library's.

use std::io::Write;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};

use crate::DateTime;

pub const MILLIS_PER_DAY: i64 = 86_400_000;

/// The calendar repeats itself, weekdays included, every 400 years.
const DAYS_PER_CYCLE: i64 = 146_097;
const EPOCH: Date = Date::constant(1970, 1, 1);

/// The day counted from 1970-01-01, if there is such a date.
pub fn day_number(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.rem_euclid(400) as i16, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    year.div_euclid(400).checked_mul(DAYS_PER_CYCLE)?.checked_add(date.duration_since(EPOCH).as_hours() / 24)
}

/// The year, month and day of a day counted from 1970-01-01.
pub fn date_of_day(day: i64) -> (i64, i64, i64) {
    let date = EPOCH.saturating_add(jiff::SignedDuration::from_hours(day.rem_euclid(DAYS_PER_CYCLE) * 24));
    (i64::from(date.year()) + day.div_euclid(DAYS_PER_CYCLE) * 400, date.month().into(), date.day().into())
}

fn offset_millis(zone: &TimeZone, millis: i64) -> i64 {
    // Past the library's last year, a year at the same place in an earlier cycle has the same rules.
    let (second, cycle) = (millis.div_euclid(1000), DAYS_PER_CYCLE * MILLIS_PER_DAY / 1000);
    let second = if second > 10 * cycle { 10 * cycle + second % cycle } else { second.max(Timestamp::MIN.as_second()) };
    i64::from(zone.to_offset(Timestamp::from_second(second).unwrap_or_default()).seconds()) * 1000
}

pub(crate) fn fixed_zone(offset_millis: i64) -> Option<TimeZone> {
    Some(TimeZone::fixed(Offset::from_seconds((offset_millis / 1000).try_into().ok()?).ok()?))
}

impl DateTime {
    /// How far the zone's clocks are ahead of UTC at this instant.
    pub fn offset_millis(&self) -> i64 {
        offset_millis(&self.zone, self.millis)
    }

    /// The time on the zone's clocks, counted from the start of 1970.
    pub fn local_millis(&self) -> i64 {
        self.millis.saturating_add(self.offset_millis())
    }

    /// The first instant at which the zone's clocks show this time. `None` if they skip it.
    pub fn from_local(local_millis: i64, zone: &TimeZone) -> Option<DateTime> {
        [-MILLIS_PER_DAY, MILLIS_PER_DAY].into_iter().find_map(|nearby| {
            let offset = offset_millis(zone, local_millis.saturating_add(nearby));
            let millis = local_millis.checked_sub(offset)?;
            (offset_millis(zone, millis) == offset).then(|| DateTime { millis, zone: zone.clone() })
        })
    }

    /// The instant at a fixed offset from UTC, which is less than a day.
    pub fn at_offset(millis: i64, offset_millis: i64) -> Option<DateTime> {
        Some(DateTime { millis, zone: fixed_zone(offset_millis)? })
    }

    pub(crate) fn write_text(&self, out: &mut Vec<u8>) {
        let (local, offset) = (self.local_millis(), self.offset_millis() / 1000);
        let (year, month, day) = date_of_day(local.div_euclid(MILLIS_PER_DAY));
        let (seconds, millis) = (local.rem_euclid(MILLIS_PER_DAY) / 1000, local.rem_euclid(1000));
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let width = if year < 0 { 5 } else { 4 };
        // Writing to a vector cannot fail.
        _ = write!(out, "{year:0width$}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{millis:03}");
        if offset == 0 {
            return out.push(b'Z');
        }
        let size = offset.abs();
        _ = write!(out, "{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, size / 3600, size / 60 % 60);
        if size % 60 != 0 {
            _ = write!(out, ":{:02}", size % 60);
        }
    }
}
