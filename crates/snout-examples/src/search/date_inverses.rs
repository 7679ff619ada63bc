//! Arguments for which a date function gives a wanted result.

use jiff::Timestamp;
use snout_data::{DateTime, Type, Value};
use snout_functions::{DateField, Role, TimeUnit};

use super::Search;
use super::evaluate::cell;
use super::values::{is_ordinary_text, typed};

const LOG_PATTERN: &str = "dd/MMM/yyyy:HH:mm:ss Z";

impl Search<'_, '_> {
    /// The argument to change, with its index. `free` is the index of an argument that can be changed.
    pub(super) fn for_date(
        &mut self,
        role: Role,
        arguments: &[Value],
        free: usize,
        wanted: &Value,
    ) -> Option<(usize, Value)> {
        let second = cell(arguments, 1);
        let first = match role {
            Role::Between(unit) => return Some((free, self.date_at_distance(arguments, free, unit, wanted)?)),
            Role::Get(field) => with_field(&cell(arguments, 0), field, whole_number(wanted)?)?,
            Role::ToUnixTime => self.instant(whole_number(wanted)?.checked_mul(1000)?),
            Role::ToMilliSeconds => self.instant(whole_number(wanted)?),
            Role::ToDate | Role::UnixToIso => typed(&self.date_like(wanted), &Type::Long),
            Role::ToDateIso => {
                // A plain date may also fit a pattern with which the script reads the same text.
                let text = wanted.to_string();
                Value::Chararray(text.split_once("T00:00:00.000").map_or(&*text, |(date, _)| date).into())
            }
            Role::ToDateWithPattern | Role::CustomFormatToIso => {
                let date = self.date_like(wanted);
                self.functions.builtin(Role::ToString, &[date, second])?
            }
            Role::ToString if second.is_null() => self.date_like(wanted),
            Role::ToString => self.functions.builtin(Role::ToDateWithPattern, &[wanted.clone(), second])?,
            Role::AddDuration => self.functions.builtin(Role::SubtractDuration, &[wanted.clone(), second])?,
            Role::SubtractDuration => self.functions.builtin(Role::AddDuration, &[wanted.clone(), second])?,
            _ => return None,
        };
        Some((0, first))
    }

    /// The options are the pattern that is written, or else the one that is read and the one that is written.
    pub(super) fn for_date_extractor(&mut self, options: &[String], wanted: &Value) -> Option<Value> {
        let (read, written) = match options {
            [] => (LOG_PATTERN, "yyyy-MM-dd"),
            [written] => (LOG_PATTERN, written.as_str()),
            [read, written, ..] => (read.as_str(), written.as_str()),
        };
        let [read, written] = [read, written].map(|pattern| Value::Chararray(pattern.into()));
        let date = self.functions.builtin(Role::ToDateWithPattern, &[wanted.clone(), written]).unwrap_or_default();
        let date = self.date_like(&date);
        self.functions.builtin(Role::ToString, &[date, read])
    }

    /// The free one of two dates, such that the first minus the second is `distance` units.
    fn date_at_distance(&self, arguments: &[Value], free: usize, unit: TimeUnit, distance: &Value) -> Option<Value> {
        let distance = whole_number(distance)?;
        let is_later = (free == 0) == (distance >= 0);
        let shift = if is_later { Role::AddDuration } else { Role::SubtractDuration };
        let other = cell(arguments, if free == 0 { 1 } else { 0 });
        self.functions.builtin(shift, &[other, Value::Chararray(iso_period(distance.unsigned_abs(), unit).into())])
    }

    fn instant(&self, millis: i64) -> Value {
        Value::DateTime(DateTime { millis, zone: self.functions.environment.zone.clone() })
    }

    /// The value as a datetime, or else any datetime.
    fn date_like(&mut self, value: &Value) -> Value {
        match typed(value, &Type::DateTime) {
            Value::Null => self.any(&Type::DateTime),
            date => date,
        }
    }

    pub(super) fn iso_date_like(&mut self, value: &Value) -> Value {
        typed(&self.date_like(value), &Type::Chararray)
    }
}

/// A valid value for a duration, pattern or zone that comes from a column and still holds ordinary made-up text.
pub(super) fn usual_setting(role: Role, arguments: &[Value]) -> Option<(usize, Value)> {
    let settings: &[&str] = match role {
        Role::AddDuration | Role::SubtractDuration => &["P1D"],
        Role::ToDateWithPattern | Role::ToString => &["yyyy-MM-dd", "UTC"],
        _ => return None,
    };
    for (index, &setting) in (1..arguments.len()).zip(settings) {
        if is_ordinary_text(&arguments[index]) {
            return Some((index, Value::Chararray(setting.into())));
        }
    }
    None
}

fn whole_number(value: &Value) -> Option<i64> {
    if let Value::Long(number) = typed(value, &Type::Long) { Some(number) } else { None }
}

fn iso_period(amount: u64, unit: TimeUnit) -> String {
    match unit {
        TimeUnit::Years => format!("P{amount}Y"),
        TimeUnit::Months => format!("P{amount}M"),
        TimeUnit::Weeks => format!("P{amount}W"),
        TimeUnit::Days => format!("P{amount}D"),
        TimeUnit::Hours => format!("PT{amount}H"),
        TimeUnit::Minutes => format!("PT{amount}M"),
        TimeUnit::Seconds => format!("PT{amount}S"),
        TimeUnit::Milliseconds => format!("PT{}.{:03}S", amount / 1000, amount % 1000),
    }
}

fn with_field(date: &Value, field: DateField, number: i64) -> Option<Value> {
    let Value::DateTime(date) = date else { return None };
    let time = Timestamp::from_millisecond(date.millis).ok()?.to_zoned_datetime(date.zone.clone());
    let small = i8::try_from(number).ok();
    let changed = match field {
        DateField::Year | DateField::WeekYear => time.with().year(number.try_into().ok()?),
        DateField::Month => time.with().day(time.day().min(28)).month(small?),
        DateField::Week => time.with().day_of_year(i16::from(small?) * 7 - 3),
        DateField::Day => time.with().day(small?),
        DateField::Hour => time.with().hour(small?),
        DateField::Minute => time.with().minute(small?),
        DateField::Second => time.with().second(small?),
        DateField::Millisecond => time.with().millisecond(number.try_into().ok()?),
    };
    Some(Value::DateTime(DateTime { millis: changed.build().ok()?.timestamp().as_millisecond(), ..date.clone() }))
}
