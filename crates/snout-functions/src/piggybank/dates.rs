//! The package `datetime`, whose dates are ISO 8601 text.

use jiff::tz::TimeZone;
use snout_data::Value::{Chararray, Int, Long, Null};
use snout_data::{DateTime, MILLIS_PER_DAY, Value, day_number};

use super::piggybank;
use crate::builtin::dates::not_iso;
use crate::call::{Compiled, Outcome, chararray, chararray_or_null, null_or_failure};
use crate::catalogue::Family;
use crate::joda::{Part, Pattern, Unit, floor};
use crate::{Body, CallSite, Failure, Role};

macro_rules! truncate {
    ($name:ident, $part:ident, $start:literal, $result:literal) => {
        piggybank!(".datetime.truncate", $name, "(iso: chararray) -> chararray")
            .role(Role::OfIsoDates)
            .doc(concat!("The start of ", $start, ", at the offset that the text has."))
            .example(concat!(stringify!($name), "('2021-03-04T05:06:07.089Z')"), $result)
            .typed()
            .numbered()
            .prepares(|site| in_zone(site, |arguments, zone| truncate(arguments, zone, Part::$part)))
    };
}

macro_rules! between {
    ($name:ident, $unit:expr, $units:literal, $result:literal) => {
        piggybank!(".datetime.diff", $name, "(later: chararray, earlier: chararray) -> long")
            .role(Role::OfIsoDates)
            .doc(concat!("The first date minus the second, in whole ", $units, "."))
            .example(concat!(stringify!($name), "('2021-03-01T12:00Z', '2020-01-01')"), $result)
            .typed()
            .numbered()
            .prepares(|site| in_zone(site, |arguments, zone| between(arguments, zone, $unit)))
    };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: dates as text", functions: &[
    piggybank!(".datetime.convert", CustomFormatToISO, "(text: chararray, pattern: chararray) -> chararray")
        .role(Role::CustomFormatToIso)
        .doc("Rewrites a date from one of Joda-Time's patterns into ISO 8601, keeping its offset. Text that does not \
              fit gives null.")
        .example("CustomFormatToISO('04/03/2021 +0100', 'dd/MM/yyyy Z')", "2021-03-04T00:00:00.000+01:00")
        .typed().numbered().prepares(from_pattern),
    piggybank!(".datetime.convert", ISOToUnix, "(iso: chararray) -> long")
        .role(Role::OfIsoDates)
        .doc("The milliseconds, not seconds, since the start of 1970 in UTC.")
        .example("ISOToUnix('1970-01-01T00:01Z')", "60000")
        .typed().numbered().prepares(|site| in_zone(site, to_millis)),
    piggybank!(".datetime.convert", UnixToISO, "(milliseconds: long) -> chararray")
        .role(Role::UnixToIso)
        .doc("Writes the milliseconds since the start of 1970 as an ISO 8601 date.")
        .example("UnixToISO(60000L)", "1970-01-01T00:01:00.000Z")
        .typed().numbered().prepares(|site| in_zone(site, from_millis)),
    truncate!(ISOToYear, Year, "the year", "2021-01-01T00:00:00.000Z"),
    truncate!(ISOToMonth, Month, "the month", "2021-03-01T00:00:00.000Z"),
    truncate!(ISOToWeek, Week, "the week's Monday", "2021-03-01T00:00:00.000Z"),
    truncate!(ISOToDay, Day, "the day", "2021-03-04T00:00:00.000Z"),
    truncate!(ISOToHour, Hour, "the hour", "2021-03-04T05:00:00.000Z"),
    truncate!(ISOToMinute, Minute, "the minute", "2021-03-04T05:06:00.000Z"),
    truncate!(ISOToSecond, Second, "the second", "2021-03-04T05:06:07.000Z"),
    between!(ISOYearsBetween, Unit::Years, "calendar years", "1"),
    between!(ISOMonthsBetween, Unit::Months, "calendar months", "14"),
    between!(ISODaysBetween, Unit::Days(1), "calendar days", "425"),
    between!(ISOHoursBetween, Unit::Millis(3_600_000), "hours", "10212"),
    between!(ISOMinutesBetween, Unit::Millis(60_000), "minutes", "612720"),
    between!(ISOSecondsBetween, Unit::Millis(1000), "seconds", "36763200"),
    piggybank!(".datetime", DiffDate, "(later: chararray, earlier: chararray) -> int")
        .doc("The first date minus the second in days, both written as `yyyyMMdd`. Other text gives null.")
        .example("DiffDate('20210301', '20210201')", "28")
        .typed().numbered().prepares(|site| in_zone(site, compact_days_between)),
]};

fn in_zone(site: &CallSite<'_>, body: fn(&[Value], &TimeZone) -> Outcome) -> Result<Body, Failure> {
    let zone = site.environment.zone.clone();
    Ok(Box::new(move |arguments| body(arguments, &zone)))
}

/// Unlike ToDate, these functions take a time with no date, and no space in place of the `T`.
fn parse(value: &Value, zone: &TimeZone) -> Result<DateTime, Failure> {
    let parsed = match value {
        Chararray(text) if text.starts_with(['T', 't']) => DateTime::parse_iso(&format!("1970-01-01{}", &**text), zone),
        Chararray(text) if !text.contains(' ') => DateTime::parse_iso(text, zone),
        _ => None,
    };
    parsed.ok_or_else(|| not_iso(value))
}

fn truncate(arguments: &[Value], zone: &TimeZone, part: Part) -> Outcome {
    let [text @ Chararray(_)] = arguments else { return null_or_failure(arguments) };
    Ok(chararray_or_null(floor(&parse(text, zone)?, part).map(|time| time.to_string())))
}

fn between(arguments: &[Value], zone: &TimeZone, unit: Unit) -> Outcome {
    let [end @ Chararray(_), start @ Chararray(_)] = arguments else { return null_or_failure(arguments) };
    let count = unit.between(&parse(end, zone)?, &DateTime { zone: zone.clone(), ..parse(start, zone)? });
    // Joda-Time counts in an int, although the result is a long.
    if i32::try_from(count).is_err() {
        return Err(Failure(format!("the count from `{start}` to `{end}` does not fit an int")));
    }
    Ok(Long(count))
}

fn to_millis(arguments: &[Value], zone: &TimeZone) -> Outcome {
    let [text @ Chararray(_)] = arguments else { return null_or_failure(arguments) };
    Ok(Long(parse(text, zone)?.millis))
}

fn from_millis(arguments: &[Value], zone: &TimeZone) -> Outcome {
    let [Long(millis)] = *arguments else { return null_or_failure(arguments) };
    Ok(chararray(DateTime { millis, zone: zone.clone() }.to_string()))
}

fn from_pattern(site: &CallSite<'_>) -> Result<Body, Failure> {
    let (environment, mut patterns) = (site.environment.clone(), Compiled::new());
    Ok(Box::new(move |arguments| {
        let [Chararray(text), Chararray(pattern)] = arguments else { return null_or_failure(arguments) };
        let pattern = patterns.get(pattern, |pattern| Pattern::new(pattern, &environment))?;
        // See the conformance case piggybank/customformattoiso-of-bad-text-is-null.
        let Some(reading) = pattern.read(text) else { return Ok(Null) };
        let Some(time) = reading.at_written_offset(&environment.zone) else { return Ok(Null) };
        Ok(chararray(time.to_string()))
    }))
}

fn compact_days_between(arguments: &[Value], zone: &TimeZone) -> Outcome {
    let [Chararray(end), Chararray(start)] = arguments else { return null_or_failure(arguments) };
    let (Some(end), Some(start)) = (midnight_millis(end, zone), midnight_millis(start, zone)) else { return Ok(Null) };
    Ok(Int(((end - start) / MILLIS_PER_DAY) as i32))
}

fn midnight_millis(text: &str, zone: &TimeZone) -> Option<i64> {
    let local = compact_day(text)?.checked_mul(MILLIS_PER_DAY)?;
    Some(DateTime::from_local(local, zone)?.millis)
}

/// Reads `yyyyMMdd` as Java's lenient date format does: a part may be negative or too large, and the rest is ignored.
fn compact_day(mut text: &str) -> Option<i64> {
    let year = take_number(&mut text, 4)?;
    let month = take_number(&mut text, 2)? - 1;
    let day = take_number(&mut text, usize::MAX)?;
    Some(day_number(year + month.div_euclid(12), month.rem_euclid(12) + 1, 1)? + day - 1)
}

/// Takes blanks, and then a number of at most `most` characters, including its sign.
fn take_number(text: &mut &str, most: usize) -> Option<i64> {
    let start = text.trim_start_matches([' ', '\t']);
    let sign = usize::from(start.starts_with('-'));
    let digits = start.bytes().skip(sign).take_while(u8::is_ascii_digit).count();
    let (number, rest) = start.split_at(most.min(sign + digits));
    *text = rest;
    Some(number.parse::<i32>().ok()?.into())
}
