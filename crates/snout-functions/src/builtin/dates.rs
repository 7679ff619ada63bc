//! Functions of datetimes.

use jiff::tz::TimeZone;
use snout_data::Value::{Chararray, Int, Long, Null};
use snout_data::batch::Cell;
use snout_data::{DateTime, MILLIS_PER_DAY, Value, newer_zone_advice, outdated_zone_warning, zone_by_id};
use snout_diagnostic::Code;

use crate::call::{Compiled, Outcome, chararray, null_or_failure};
use crate::catalogue::Family;
use crate::columns::each_row;
use crate::declare::builtin;
use crate::function::Caution;
use crate::joda::{Part, Pattern, Period, Unit};
use crate::{Body, CallSite, ColumnBody, DateField, Failure, Function, Role, TimeUnit};

/// Declares a function that gives one part of a datetime, as its own zone's clocks show it.
macro_rules! part {
    ($name:ident, $part:ident, $documentation:literal, $result:literal) => {
        builtin!($name, "(time: datetime) -> int")
            .role(Role::Get(DateField::$part))
            .doc($documentation)
            .example(concat!(stringify!($name), "(ToDate('2021-01-02T03:04:05.678Z'))"), $result)
            .typed()
            .numbered()
            .runs(|arguments| of_time(arguments, |time| Int(Part::$part.of(time.local_millis()) as i32)))
    };
}

/// Declares a function that counts whole units from its second argument to its first.
macro_rules! between {
    ($name:ident, $time_unit:ident, $unit:expr, $units:literal, $result:literal) => {
        builtin!($name, "(later: datetime, earlier: datetime) -> long")
            .role(Role::Between(TimeUnit::$time_unit))
            .doc(concat!(
                "The first datetime minus the second, in whole ",
                $units,
                ". The rest is cut off, towards zero."
            ))
            .example(concat!(stringify!($name), "(ToDate('2021-03-01T12:00Z'), ToDate('2020-01-01T00:00Z'))"), $result)
            .typed()
            .numbered()
            .runs(|arguments| between(arguments, $unit))
    };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Dates and times", functions: &[
    builtin!(ToDate,
        "(iso: chararray) -> datetime" => ToDateISO,
        "(text: chararray, pattern: chararray) -> datetime" => ToDate2ARGS,
        "(text: chararray, pattern: chararray, zone: chararray) -> datetime" => ToDate3ARGS,
        "(milliseconds: long) -> datetime")
        .role(Role::ToDate).costly()
        .doc("Makes a datetime from ISO 8601 text, from text in one of Joda-Time's patterns, or from the milliseconds \
              since 1970. A zone is an offset such as `+05:30` or a region such as `Europe/Paris`. `ZZZ` at the end \
              of the pattern reads a region from the text. Text that does not fit fails the job.")
        .example("ToDate('04/03/2021 17:30', 'dd/MM/yyyy HH:mm', '+01:00')", "2021-03-04T17:30:00.000+01:00")
        .typed().numbered().prepares(from_millis),
    builtin!(ToDateISO, "(iso: chararray) -> datetime").role(Role::ToDateIso).costly().prepares(from_iso),
    builtin!(ToDate2ARGS, "(text: chararray, pattern: chararray) -> datetime")
        .role(Role::ToDateWithPattern).costly().prepares(from_pattern),
    TO_DATE_IN_ZONE,
    builtin!(ToString, "(time: datetime) -> chararray", "(time: datetime, pattern: chararray) -> chararray")
        .role(Role::ToString)
        .doc("Writes a datetime in ISO 8601, or in one of Joda-Time's patterns. There `MM` is the month and `mm` the \
              minute, `dd` the day of the month and `DD` that of the year, `HH` the hour of 24 and `hh` that of 12.")
        .example("ToString(ToDate('2021-03-04T17:30Z'), 'EEE d MMM yyyy')", "Thu 4 Mar 2021")
        .typed().numbered().prepares_on_columns(to_string),
    builtin!(CurrentTime, "() -> datetime").role(Role::CurrentTime)
        .doc("The time at which the run started. It is the same for all rows.")
        .example("GetYear(CurrentTime()) / 1000", "2")
        .prepares(current_time),
    builtin!(ToUnixTime, "(time: datetime) -> long")
        .role(Role::ToUnixTime)
        .doc("The whole seconds since the start of 1970 in UTC.")
        .example("ToUnixTime(ToDate('1970-01-02T00:00Z'))", "86400")
        .typed().numbered().runs(|arguments| of_time(arguments, |time| Long(time.millis / 1000))),
    builtin!(ToMilliSeconds, "(time: datetime) -> long")
        .role(Role::ToMilliSeconds)
        .doc("The milliseconds since the start of 1970 in UTC.")
        .example("ToMilliSeconds(ToDate('1970-01-01T00:01Z'))", "60000")
        .typed().numbered().runs(|arguments| of_time(arguments, |time| Long(time.millis))),
    builtin!(AddDuration, "(time: datetime, duration: chararray) -> datetime")
        .role(Role::AddDuration)
        .doc("Adds an ISO 8601 duration, such as `P1Y2M3D` or `PT90M`. A day past the end of a month becomes its \
              last.")
        .example("AddDuration(ToDate('2021-01-31T00:00Z'), 'P1M')", "2021-02-28T00:00:00.000Z")
        .typed().numbered().prepares(|_| shift(1)),
    builtin!(SubtractDuration, "(time: datetime, duration: chararray) -> datetime")
        .role(Role::SubtractDuration)
        .doc("Subtracts an ISO 8601 duration, written as for `AddDuration`.")
        .example("SubtractDuration(ToDate('2021-01-01T00:00Z'), 'PT1H')", "2020-12-31T23:00:00.000Z")
        .typed().numbered().prepares(|_| shift(-1)),
    part!(GetYear, Year, "The year.", "2021"),
    part!(GetMonth, Month, "The month, from 1 to 12.", "1"),
    part!(GetDay, Day, "The day of the month, from 1.", "2"),
    part!(GetHour, Hour, "The hour in the datetime's own zone, from 0 to 23.", "3"),
    part!(GetMinute, Minute, "The minute of the hour.", "4"),
    part!(GetSecond, Second, "The second of the minute.", "5"),
    part!(GetMilliSecond, Millisecond, "The millisecond of the second.", "678"),
    part!(GetWeek, Week, "The ISO week, which starts on Monday. Week 1 has the first Thursday.", "53"),
    part!(GetWeekYear, WeekYear, "The year of the ISO week, which may differ around New Year.", "2020"),
    between!(YearsBetween, Years, Unit::Years, "calendar years", "1"),
    between!(MonthsBetween, Months, Unit::Months, "calendar months", "14"),
    between!(WeeksBetween, Weeks, Unit::Millis(7 * MILLIS_PER_DAY), "weeks", "60"),
    between!(DaysBetween, Days, Unit::Millis(MILLIS_PER_DAY), "days of 24 hours", "425"),
    between!(HoursBetween, Hours, Unit::Millis(3_600_000), "hours", "10212"),
    between!(MinutesBetween, Minutes, Unit::Millis(60_000), "minutes", "612720"),
    between!(SecondsBetween, Seconds, Unit::Millis(1000), "seconds", "36763200"),
    between!(MilliSecondsBetween, Milliseconds, Unit::Millis(1), "milliseconds", "36763200000"),
]};

fn of_time(arguments: &[Value], body: impl Fn(&DateTime) -> Value) -> Outcome {
    match arguments {
        [Value::DateTime(time), ..] => Ok(body(time)),
        _ => null_or_failure(arguments),
    }
}

fn between(arguments: &[Value], unit: Unit) -> Outcome {
    match arguments {
        [Value::DateTime(end), Value::DateTime(start)] => Ok(Long(unit.between(end, start))),
        _ => null_or_failure(arguments),
    }
}

fn from_millis(site: &CallSite<'_>) -> Result<Body, Failure> {
    let zone = site.environment.zone.clone();
    Ok(Box::new(move |arguments| match *arguments {
        [Long(millis)] => Ok(Value::DateTime(DateTime { millis, zone: zone.clone() })),
        _ => null_or_failure(arguments),
    }))
}

fn from_iso(site: &CallSite<'_>) -> Result<Body, Failure> {
    let zone = site.environment.zone.clone();
    Ok(Box::new(move |arguments| match arguments {
        [given @ Chararray(text), ..] => match DateTime::parse_iso(text, &zone) {
            Some(time) => Ok(Value::DateTime(time)),
            None => Err(not_iso(given)),
        },
        _ => null_or_failure(arguments),
    }))
}

pub(crate) fn not_iso(given: &Value) -> Failure {
    Failure::expected("a date in ISO 8601, such as `2021-03-04T05:06:07`,", given)
}

const TO_DATE_IN_ZONE: Function =
    builtin!(ToDate3ARGS, "(text: chararray, pattern: chararray, zone: chararray) -> datetime")
        .role(Role::ToDateWithPattern)
        .costly()
        .checking_constants(check_zone)
        .prepares(from_pattern_at_offset);

/// See the conformance case pig-bugs/region-argument-then-a-duration on 0.18.
pub(crate) static TO_DATE_THAT_KEEPS_THE_REGION: Function = TO_DATE_IN_ZONE.prepares(from_pattern);

/// The result keeps the zone's offset on that date, but not its rules. Older releases of Pig take the offset on the
/// day of the run instead, which is a bug that `check` warns of.
fn from_pattern_at_offset(site: &CallSite<'_>) -> Result<Body, Failure> {
    let mut parse = from_pattern(site)?;
    Ok(Box::new(move |arguments| match parse(arguments)? {
        Value::DateTime(time) => {
            Ok(DateTime::at_offset(time.millis, time.offset_millis()).map_or(Null, Value::DateTime))
        }
        other => Ok(other),
    }))
}

fn from_pattern(site: &CallSite<'_>) -> Result<Body, Failure> {
    let environment = site.environment.clone();
    let (mut patterns, mut zones) = (Compiled::new(), Compiled::new());
    Ok(Box::new(move |arguments| {
        let (text, pattern, zone) = match arguments {
            [Chararray(text), Chararray(pattern)] => (text, pattern, None),
            [Chararray(text), Chararray(pattern), zone] => (text, pattern, Some(zone)),
            [Null, ..] => return Ok(Null),
            _ => return Err(Failure::wrong_arguments(arguments)),
        };
        let pattern = patterns.get(pattern, |pattern| Pattern::new(pattern, &environment))?;
        let Some(zone) = zone else { return pattern.parse(text, &environment.zone).map(Value::DateTime) };
        let zone = match zone {
            Chararray(id) => zones.get(id, zone_named)?,
            Null => &environment.zone,
            _ => return Err(not_a_zone(zone)),
        };
        Ok(Value::DateTime(DateTime { zone: zone.clone(), ..pattern.parse(text, zone)? }))
    }))
}

fn zone_named(id: &str) -> Result<TimeZone, Failure> {
    if let Some(advice) = newer_zone_advice(id) {
        return Err(Failure(advice));
    }
    zone_by_id(id).ok_or_else(|| not_a_zone(&chararray(id)))
}

fn not_a_zone(given: &Value) -> Failure {
    Failure::expected("a zone such as `+05:30` or `Europe/Paris`", given)
}

fn check_zone(constants: &[Option<&Value>]) -> Option<Caution> {
    let [_, _, Some(Chararray(id))] = constants else { return None };
    let message = newer_zone_advice(id).or_else(|| outdated_zone_warning(id))?;
    Some(Caution { argument: 2, code: Code::TimeZone, message, advice: None })
}

fn to_string(site: &CallSite<'_>) -> ColumnBody {
    let environment = site.environment.clone();
    let (mut patterns, mut printed) = (Compiled::new(), String::new());
    Box::new(move |arguments| {
        each_row(arguments, |cells, results| {
            match *cells {
                [Cell::Other(time @ Value::DateTime(_))] => results.write_chararray(|out| time.write_text(out)),
                [Cell::Other(Value::DateTime(time)), Cell::Chararray(pattern)] => {
                    printed.clear();
                    patterns.get(pattern, |pattern| Pattern::new(pattern, &environment))?.print(time, &mut printed)?;
                    results.push_chararray(printed.as_bytes());
                }
                [Cell::Other(Null), ..] => results.push_null(),
                _ => {
                    return Err(Failure::wrong_arguments(
                        &cells.iter().map(|cell| cell.to_value()).collect::<Vec<_>>(),
                    ));
                }
            }
            Ok(())
        })
    })
}

fn current_time(site: &CallSite<'_>) -> Result<Body, Failure> {
    let started = DateTime { millis: site.environment.started_millis, zone: site.environment.zone.clone() };
    Ok(Box::new(move |_| Ok(Value::DateTime(started.clone()))))
}

fn shift(sign: i64) -> Result<Body, Failure> {
    let mut periods = Compiled::new();
    Ok(Box::new(move |arguments| {
        let [Value::DateTime(time), duration @ Chararray(text)] = arguments else { return null_or_failure(arguments) };
        match periods.get(text, parse_period)?.add_to(time, sign) {
            Some(shifted) => Ok(Value::DateTime(shifted)),
            None => Err(Failure(format!("`{duration}` takes `{time}` out of the range of dates"))),
        }
    }))
}

fn parse_period(text: &str) -> Result<Period, Failure> {
    Period::parse(text)
        .ok_or_else(|| Failure::expected("an ISO 8601 duration such as `P1D` or `PT2H30M`", &chararray(text)))
}
