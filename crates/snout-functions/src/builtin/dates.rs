//! Functions of datetimes.

use crate::catalogue::Family;
use crate::declare::builtin;

/// Declares a function that gives one part of a datetime, as its own zone's clocks show it.
macro_rules! part {
    ($name:ident, $part:expr, $documentation:literal, $result:literal) => {
        builtin!($name, "(time: datetime) -> int")
            .doc($documentation)
            .example(concat!(stringify!($name), "(ToDate('2021-01-02T03:04:05.678Z'))"), $result)
            .typed()
            .numbered()
        //.runs(|arguments| part(arguments, $part))
    };
}

/// Declares a function that counts whole units from its second argument to its first.
macro_rules! between {
    ($name:ident, $unit:expr, $units:literal, $result:literal) => {
        builtin!($name, "(later: datetime, earlier: datetime) -> long")
            .doc(concat!(
                "The first datetime minus the second, in whole ",
                $units,
                ". The rest is cut off, towards zero."
            ))
            .example(concat!(stringify!($name), "(ToDate('2021-03-01T12:00Z'), ToDate('2020-01-01T00:00Z'))"), $result)
            .typed()
            .numbered()
        //.runs(|arguments| between(arguments, $unit))
    };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Dates and times", functions: &[
    builtin!(ToDate,
        "(iso: chararray) -> datetime" => ToDateISO,
        "(text: chararray, pattern: chararray) -> datetime" => ToDate2ARGS,
        "(text: chararray, pattern: chararray, zone: chararray) -> datetime" => ToDate3ARGS,
        "(milliseconds: long) -> datetime")
        .doc("Makes a datetime from ISO 8601 text, from text in one of Joda-Time's patterns, or from the milliseconds \
              since 1970. A zone is an offset such as `+05:30` or a region such as `Europe/Paris`. \
              Text that does not fit fails the job.")
        .example("ToDate('04/03/2021 17:30', 'dd/MM/yyyy HH:mm', '+01:00')", "2021-03-04T17:30:00.000+01:00")
        .typed().numbered(), //.prepares(from_millis)
    builtin!(ToDateISO, "(iso: chararray) -> datetime"), //.prepares(from_iso)
    builtin!(ToDate2ARGS, "(text: chararray, pattern: chararray) -> datetime"), //.prepares(from_pattern)
    builtin!(ToDate3ARGS, "(text: chararray, pattern: chararray, zone: chararray) -> datetime"), //.prepares(from_pattern)
    builtin!(ToString, "(time: datetime) -> chararray", "(time: datetime, pattern: chararray) -> chararray")
        .doc("Writes a datetime in ISO 8601, or in one of Joda-Time's patterns. There `MM` is the month and `mm` the minute, \
              `dd` the day of the month and `DD` that of the year, `HH` the hour of 24 and `hh` that of 12.")
        .example("ToString(ToDate('2021-03-04T17:30Z'), 'EEE d MMM yyyy')", "Thu 4 Mar 2021")
        .typed().numbered(), //.prepares(to_string)
    builtin!(CurrentTime, "() -> datetime")
        .doc("The time at which the run started. It is the same for all rows.")
        .example("GetYear(CurrentTime()) / 1000", "2")
        , //.prepares(current_time)
    builtin!(ToUnixTime, "(time: datetime) -> long")
        .doc("The whole seconds since the start of 1970 in UTC.")
        .example("ToUnixTime(ToDate('1970-01-02T00:00Z'))", "86400")
        .typed().numbered(), //.runs(|arguments| of_time(arguments, |time| Long(time.millis / 1000)))
    builtin!(ToMilliSeconds, "(time: datetime) -> long")
        .doc("The milliseconds since the start of 1970 in UTC.")
        .example("ToMilliSeconds(ToDate('1970-01-01T00:01Z'))", "60000")
        .typed().numbered(), //.runs(|arguments| of_time(arguments, |time| Long(time.millis)))
    builtin!(AddDuration, "(time: datetime, duration: chararray) -> datetime")
        .doc("Adds an ISO 8601 duration, such as `P1Y2M3D` or `PT90M`. A day past the end of a month becomes its last.")
        .example("AddDuration(ToDate('2021-01-31T00:00Z'), 'P1M')", "2021-02-28T00:00:00.000Z")
        .typed().numbered(), //.prepares(|_| shift(1))
    builtin!(SubtractDuration, "(time: datetime, duration: chararray) -> datetime")
        .doc("Subtracts an ISO 8601 duration, written as for `AddDuration`.")
        .example("SubtractDuration(ToDate('2021-01-01T00:00Z'), 'PT1H')", "2020-12-31T23:00:00.000Z")
        .typed().numbered(), //.prepares(|_| shift(-1))
    part!(GetYear, Part::Year, "The year.", "2021"),
    part!(GetMonth, Part::Month, "The month, from 1 to 12.", "1"),
    part!(GetDay, Part::Day, "The day of the month, from 1.", "2"),
    part!(GetHour, Part::Hour, "The hour in the datetime's own zone, from 0 to 23.", "3"),
    part!(GetMinute, Part::Minute, "The minute of the hour.", "4"),
    part!(GetSecond, Part::Second, "The second of the minute.", "5"),
    part!(GetMilliSecond, Part::Millisecond, "The millisecond of the second.", "678"),
    part!(GetWeek, Part::Week, "The ISO week: weeks start on Monday, and week 1 holds the year's first Thursday.", "53"),
    part!(GetWeekYear, Part::WeekYear, "The year that the ISO week belongs to, which may differ around New Year.", "2020"),
    between!(YearsBetween, Unit::Months(12), "calendar years", "1"),
    between!(MonthsBetween, Unit::Months(1), "calendar months", "14"),
    between!(WeeksBetween, Unit::Millis(7 * MILLIS_PER_DAY), "weeks", "60"),
    between!(DaysBetween, Unit::Millis(MILLIS_PER_DAY), "days of 24 hours", "425"),
    between!(HoursBetween, Unit::Millis(3_600_000), "hours", "10212"),
    between!(MinutesBetween, Unit::Millis(60_000), "minutes", "612720"),
    between!(SecondsBetween, Unit::Millis(1000), "seconds", "36763200"),
    between!(MilliSecondsBetween, Unit::Millis(1), "milliseconds", "36763200000"),
]};
