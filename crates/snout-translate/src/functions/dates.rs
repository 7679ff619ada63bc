//! Functions of datetimes, and piggybank's functions of dates in ISO 8601 text.

use snout_data::{Behaviour, DateTime, Value};
use snout_functions::{DateField, Role};

use super::site::Site;
use super::{Family, entry};
use crate::finding::Result;
use crate::python::{Py, lit, pig};
use crate::{expression, types};

const REGIONS_IN_THE_DATA: &str = "Pig's names and rules for regions date from 2016; Spark has today's, so a region \
    in the data may give another time or be unknown";

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Dates and times", entries: &[
    entry("ToDate ToDateISO ToDate2ARGS ToDate3ARGS",
        "`pig.to_date` or `pig.from_millis`. A pattern must be a constant. A zone with daylight saving gets a \
         warning before Pig 0.18, which takes its offset on the day of the run.", to_date),
    entry("ToString", "`pig.to_string`. A pattern must be a constant, and the zone name `z` gets a warning.", to_string),
    entry("CurrentTime", "`pig.current_time`, which is the start of each of Spark's queries.", |site| {
        site.warn("CurrentTime is the start of each query on Spark, so two outputs of one job may see different times");
        Ok(pig("current_time", []))
    }),
    entry("ToUnixTime", "`pig.to_unix_time`.", |site| site.helper("to_unix_time")),
    entry("ToMilliSeconds", "`pig.to_millis`.", |site| site.helper("to_millis")),
    entry("AddDuration", "`pig.add_duration`.", |site| site.helper("add_duration")),
    entry("SubtractDuration", "`pig.subtract_duration`.", |site| site.helper("subtract_duration")),
    entry("GetYear GetMonth GetDay GetHour GetMinute GetSecond GetMilliSecond GetWeek GetWeekYear",
        "The helper for the part, such as `pig.year`.", |site| match site.function.role {
        Some(Role::Get(DateField::WeekYear)) => site.helper("week_year"),
        _ => site.helper(&unit(site, "Get", "")),
    }),
    entry("YearsBetween MonthsBetween WeeksBetween DaysBetween HoursBetween MinutesBetween SecondsBetween \
           MilliSecondsBetween", "`pig.between`.", |site| {
        Ok(pig("between", [site.column(0)?, site.column(1)?, Py::str(unit(site, "", "Between"))]))
    }),
    entry(".datetime.convert.CustomFormatToISO", "`pig.try_to_date`. The pattern must be a constant.", |site| {
        Ok(pig("to_string", [pig("try_to_date", [site.column(0)?, readable_pattern(site)?])]))
    }),
    entry(".datetime.convert.ISOToUnix", "`pig.to_millis` of `pig.from_iso`.", |site| {
        Ok(pig("to_millis", [from_iso(site, 0)?]))
    }),
    entry(".datetime.convert.UnixToISO", "`pig.to_string` of `pig.from_millis`.", |site| {
        Ok(pig("to_string", [site.helper("from_millis")?]))
    }),
    entry(".datetime.truncate.ISOToYear .datetime.truncate.ISOToMonth .datetime.truncate.ISOToWeek \
           .datetime.truncate.ISOToDay .datetime.truncate.ISOToHour .datetime.truncate.ISOToMinute \
           .datetime.truncate.ISOToSecond", "`pig.truncate`.", |site| {
        Ok(pig("to_string", [pig("truncate", [from_iso(site, 0)?, Py::str(unit(site, "ISOTo", ""))])]))
    }),
    entry(".datetime.diff.ISOYearsBetween .datetime.diff.ISOMonthsBetween .datetime.diff.ISODaysBetween \
           .datetime.diff.ISOHoursBetween .datetime.diff.ISOMinutesBetween .datetime.diff.ISOSecondsBetween",
        "`pig.between`, on the calendar of the default zone.", |site| {
        let unit = unit(site, "ISO", "Between").replace("days", "calendar days");
        let start = pig("from_millis", [pig("to_millis", [from_iso(site, 1)?])]);
        Ok(pig("between", [from_iso(site, 0)?, start, Py::str(unit)]))
    }),
    entry(".util.apachelogparser.DateExtractor",
        "`pig.try_to_date` and `pig.to_string`, for patterns of plain parts in UTC. A warning says that Spark reads \
         the text strictly.", extract_date),
]};

/// The middle of the function's name, in lower case.
fn unit(site: &Site<'_, '_>, prefix: &str, suffix: &str) -> String {
    let name = site.function.simple_name();
    name[prefix.len()..name.len() - suffix.len()].to_lowercase()
}

fn from_iso(site: &mut Site<'_, '_>, index: usize) -> Result<Py> {
    Ok(pig("from_iso", [site.value(index)?]))
}

/// The letters of a Joda-Time pattern that are not in quotes.
fn letters(pattern: &str) -> String {
    pattern.split('\'').step_by(2).flat_map(str::chars).filter(char::is_ascii_alphabetic).collect()
}

fn readable_pattern(site: &mut Site<'_, '_>) -> Result<Py> {
    let pattern = site.constant_text(1, "pattern")?;
    let letters = letters(&pattern);
    if let Some(letter) = letters.chars().find(|letter| !"yYxMwDdeEaHkKhmsSzZ".contains(*letter)) {
        return Err(site.refusal(&format!("with the letter `{letter}` in its pattern")));
    }
    if letters.contains('w') != letters.contains('x')
        || (letters.contains('x') && letters.contains(['y', 'Y', 'M', 'd', 'D']))
    {
        return Err(site.refusal("with a pattern that has only part of a week date"));
    }
    if letters.contains("ZZZ") {
        site.warn(REGIONS_IN_THE_DATA);
    }
    Ok(Py::str(pattern))
}

fn to_date(site: &mut Site<'_, '_>) -> Result<Py> {
    let mut arguments = vec![site.value(0)?];
    if site.function.role == Some(Role::ToDate) {
        return Ok(pig("from_millis", [expression::plain_value(arguments.remove(0))]));
    }
    if site.count() > 1 {
        arguments.push(readable_pattern(site)?);
    }
    if site.count() > 2 {
        let zone = expression::fixed_value(site.cx, site.argument(2)?);
        let may_change = match &zone {
            Some(Value::Chararray(zone)) => DateTime::has_changing_offset(zone),
            _ => true,
        };
        if may_change && !site.cx.plan.release.has(Behaviour::OffsetOfTheDate) {
            site.warn(
                "for a region, Pig's ToDate takes the offset on the day of the run; Spark takes that of the date",
            );
        } else if let Some(Value::Chararray(zone)) = &zone {
            types::check_zone(site.cx, zone);
        } else {
            site.warn(REGIONS_IN_THE_DATA);
        }
        arguments.push(site.value(2)?);
    }
    Ok(pig("to_date", arguments))
}

fn to_string(site: &mut Site<'_, '_>) -> Result<Py> {
    let mut arguments = vec![site.column(0)?];
    if site.count() > 1 {
        let pattern = site.constant_text(1, "pattern")?;
        let letters = letters(&pattern);
        if let Some(letter) = letters.chars().find(|letter| !"GCyYxMwDdeEaHkKhmsSzZ".contains(*letter)) {
            return Err(site.refusal(&format!("with the letter `{letter}` in its pattern")));
        }
        if letters.contains('z') {
            site.warn("on Spark, `z` writes the short names of UTC and four American zones, and other zones' offsets");
        }
        arguments.push(Py::str(pattern));
    }
    Ok(pig("to_string", arguments))
}

fn extract_date(site: &mut Site<'_, '_>) -> Result<Py> {
    const LOG_TIME: &str = "dd/MMM/yyyy:HH:mm:ss Z";
    let (read, written) = match &site.call.options[..] {
        [] => (LOG_TIME, "yyyy-MM-dd"),
        [written] => (LOG_TIME, &**written),
        [read, written, ..] => (&**read, &**written),
    };
    // Java's patterns and Joda-Time's agree on these letters. Without an offset, the text would be in the default zone.
    let is_plain = |pattern: &str| letters(pattern).chars().all(|letter| "yMdHmsZ".contains(letter));
    let is_in_utc = site.call.options.get(2).is_none_or(|zone| zone == "GMT" || zone == "UTC");
    if !is_plain(read) || !is_plain(written) || written.contains("ZZ") || !letters(read).contains('Z') || !is_in_utc {
        return Err(site.refusal("with these patterns or this zone"));
    }
    site.warn("Pig's DateExtractor reads dates leniently; on Spark, 31 February or text after the date gives null");
    let millis = pig("to_millis", [pig("try_to_date", [site.column(0)?, Py::str(read)])]);
    Ok(pig("to_string", [pig("from_millis", [millis, lit(Py::str("UTC"))]), Py::str(written)]))
}
