//! Adding periods to datetimes, and counting the units between them.

use snout_data::{DateTime, MILLIS_PER_DAY, day_number};

use super::Part;
use super::part::Clock;

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Years,
    Months,
    /// Days on the calendar, which a change of the clocks makes longer or shorter.
    Days(i64),
    Millis(i64),
}

/// An ISO 8601 duration: a count of each of [`DATE_UNITS`] and [`TIME_UNITS`] that it names.
pub(crate) struct Period(Vec<(Unit, i64)>);

const DATE_UNITS: [(char, Unit); 4] =
    [('Y', Unit::Years), ('M', Unit::Months), ('W', Unit::Days(7)), ('D', Unit::Days(1))];
const TIME_UNITS: [(char, Unit); 2] = [('H', Unit::Millis(3_600_000)), ('M', Unit::Millis(60_000))];

impl Period {
    /// See the conformance case functions-more/durations.
    pub(crate) fn parse(text: &str) -> Option<Period> {
        let text = text.to_ascii_uppercase();
        let text = text.strip_prefix('P')?;
        if text.ends_with('T') {
            return None;
        }
        let (date, time) = text.split_once('T').unwrap_or((text, ""));
        let mut period = Period(Vec::new());
        if !period.read(date, &DATE_UNITS)?.is_empty() {
            return None;
        }
        let seconds = period.read(time, &TIME_UNITS)?;
        if !seconds.is_empty() {
            period.0.push((Unit::Millis(1), seconds_in_millis(seconds.strip_suffix('S')?)?));
        }
        Some(period)
    }

    /// Reads counts of the units in their order, and gives what is left.
    fn read<'t>(&mut self, mut text: &'t str, units: &[(char, Unit)]) -> Option<&'t str> {
        for &(letter, unit) in units {
            if let Some((count, rest)) = text.split_once(letter) {
                self.0.push((unit, count.parse::<i32>().ok()?.into()));
                text = rest;
            }
        }
        Some(text)
    }

    /// `None` past the last year that a datetime can have.
    pub(crate) fn add_to(&self, time: &DateTime, sign: i64) -> Option<DateTime> {
        let mut time = time.clone();
        for &(unit, count) in &self.0 {
            if count != 0 {
                time = unit.add(&time, count.checked_mul(sign)?)?;
            }
        }
        Some(time)
    }
}

/// Reads seconds such as `1.5`. Their whole part must fit an int.
fn seconds_in_millis(seconds: &str) -> Option<i64> {
    let (whole, fraction) = seconds.split_once(['.', ',']).unwrap_or((seconds, ""));
    if seconds.is_empty() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let millis: i64 = format!("{whole}{fraction:0<3.3}").parse().ok()?;
    i32::try_from(millis / 1000).is_ok().then_some(millis)
}

/// The datetime at a local time in the zone of `like`. A time that the clocks skip moves forward by as much as they do.
fn on_clock(local: i64, like: &DateTime) -> Option<DateTime> {
    if let Some(time) = DateTime::from_local(local, &like.zone) {
        return Some(time);
    }
    let before = DateTime { millis: local.checked_sub(MILLIS_PER_DAY)?, zone: like.zone.clone() };
    Some(DateTime { millis: local.checked_sub(before.offset_millis())?, ..before })
}

/// The start of the year, day or other part that a datetime is in.
pub(crate) fn floor(time: &DateTime, part: Part) -> Option<DateTime> {
    on_clock(part.floor(time.local_millis())?, time)
}

impl Unit {
    fn add(self, time: &DateTime, count: i64) -> Option<DateTime> {
        let local = match self {
            Unit::Years => return Unit::Months.add(time, count * 12),
            Unit::Months => {
                let clock = Clock::at(time.local_millis());
                let months = clock.year * 12 + clock.month - 1 + count;
                clock.in_month(months.div_euclid(12), months.rem_euclid(12) + 1)?
            }
            Unit::Days(days) => time.local_millis().checked_add(count * days * MILLIS_PER_DAY)?,
            Unit::Millis(millis) => {
                return Some(DateTime { millis: time.millis.checked_add(count * millis)?, zone: time.zone.clone() });
            }
        };
        on_clock(local, time)
    }

    /// The whole units from `start` to `end`, on the calendar of the zone of `start`.
    pub(crate) fn between(self, end: &DateTime, start: &DateTime) -> i64 {
        match self {
            Unit::Years => count_on_calendar(whole_years, end, start),
            Unit::Months => count_on_calendar(whole_months, end, start),
            Unit::Days(days) => {
                let (end, start) = local_times(end, start);
                end.wrapping_sub(start) / (days * MILLIS_PER_DAY)
            }
            Unit::Millis(millis) => end.millis.wrapping_sub(start.millis) / millis,
        }
    }
}

/// Both datetimes as the clocks in the zone of `start` show them.
fn local_times(end: &DateTime, start: &DateTime) -> (i64, i64) {
    (DateTime { millis: end.millis, zone: start.zone.clone() }.local_millis(), start.local_millis())
}

/// `count` is given the later time first. The result is negative if that is `start`.
fn count_on_calendar(count: fn(Clock, Clock) -> i64, end: &DateTime, start: &DateTime) -> i64 {
    let (end, start) = local_times(end, start);
    if end < start { -count(Clock::at(start), Clock::at(end)) } else { count(Clock::at(end), Clock::at(start)) }
}

/// The last day of a month is as late as any day of a longer one.
/// See the conformance case builtins/monthsbetween-across-month-ends.
fn whole_months(end: Clock, start: Clock) -> i64 {
    let is_last_day = day_number(end.year, end.month, end.day + 1).is_none();
    let start_day = if is_last_day { start.day.min(end.day) } else { start.day };
    (end.year - start.year) * 12 + end.month - start.month - i64::from((end.day, end.time) < (start_day, start.time))
}

/// Joda compares days of the year, leaving out a leap day that only one of the two years has.
/// See the conformance case builtins/yearsbetween-across-leap-days.
fn whole_years(end: Clock, start: Clock) -> i64 {
    const LEAP_DAY: i64 = 60;
    let is_leap = |clock: Clock| day_number(clock.year, 2, 29).is_some();
    let (mut end_day, mut start_day) = (end.get(Part::DayOfYear), start.get(Part::DayOfYear));
    if start_day >= LEAP_DAY && is_leap(start) != is_leap(end) {
        start_day -= i64::from(is_leap(start));
        end_day -= i64::from(is_leap(end) && end_day >= LEAP_DAY);
    }
    end.year - start.year - i64::from((end_day, end.time) < (start_day, start.time))
}
