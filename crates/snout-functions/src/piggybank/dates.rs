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
    let too_far = |_| Failure(format!("the count from `{start}` to `{end}` does not fit an int"));
    i32::try_from(count).map(|_| Long(count)).map_err(too_far)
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
        let reading = patterns.get(pattern, |pattern| Pattern::new(pattern, &environment))?.read(text);
        Ok(chararray_or_null(
            reading.and_then(|reading| reading.at_written_offset(&environment.zone)).map(|time| time.to_string()),
        ))
    }))
}

fn compact_days_between(arguments: &[Value], zone: &TimeZone) -> Outcome {
    let [Chararray(end), Chararray(start)] = arguments else { return null_or_failure(arguments) };
    let millis = |text: &str| Some(DateTime::from_local(compact_day(text)?.checked_mul(MILLIS_PER_DAY)?, zone)?.millis);
    Ok(millis(end).zip(millis(start)).map_or(Null, |(end, start)| Int(((end - start) / MILLIS_PER_DAY) as i32)))
}

/// Reads `yyyyMMdd` as Java's lenient date format does: a part may be negative or too large, and the rest is ignored.
fn compact_day(mut text: &str) -> Option<i64> {
    let mut part = |most: usize| {
        text = text.trim_start_matches([' ', '\t']);
        let in_number = |&(index, byte): &(usize, u8)| byte.is_ascii_digit() || (index == 0 && byte == b'-');
        let (number, rest) = text.split_at(text.bytes().take(most).enumerate().take_while(in_number).count());
        text = rest;
        number.parse::<i32>().ok().map(i64::from)
    };
    let (year, month, day) = (part(4)?, part(2)? - 1, part(usize::MAX)?);
    Some(day_number(year + month.div_euclid(12), month.rem_euclid(12) + 1, 1)? + day - 1)
}
