//! Arguments for which a function gives a wanted result. A function that is not named here is left to chance.

use jiff::Timestamp;
use snout_data::{Arithmetic, Bag, Comparison, DateTime, Tuple, Type, Value};
use snout_functions::Function;

use super::Search;
use super::evaluate::{PatternUse, cell};
use super::values::{beside, is_ordinary_text, resized, type_of_number, typed};
use super::wishes::LARGEST_BAG;

/// The longest text that is made up for a SIZE or a position.
const LONGEST_TEXT: usize = 10_000;

impl Search<'_, '_> {
    /// Each argument to change, with its index. `free` is that of one which can be changed.
    pub(super) fn arguments_for(
        &mut self,
        function: &Function,
        arguments: &[Value],
        free: usize,
        wanted: &Value,
    ) -> Vec<(usize, Value)> {
        let name = function.simple_name();
        if name.starts_with("ISO") {
            let date = |index| (index, typed(&self.date_like(wanted), &Type::Chararray));
            return (0..arguments.len()).map(date).collect();
        }
        if let Some(setting) = usual_setting(name, arguments) {
            return vec![setting];
        }
        let known = (self.for_bag(name, arguments, wanted).map(|bag| (0, bag)))
            .or_else(|| self.for_text(name, arguments, wanted).map(|text| (0, Value::Chararray(text.into()))))
            .or_else(|| for_concatenation(name, arguments, free, wanted))
            .or_else(|| self.for_date(name, arguments, free, wanted))
            .or_else(|| for_number(name, wanted).map(|number| (0, Value::Double(number))));
        // Many functions, such as UPPER, ABS and Distinct, leave some values as they are.
        let passed_on = || match type_of_number(&arguments[free]) {
            Some(ty) => Some(typed(wanted, &ty)).filter(|number| !number.is_null()),
            None => (arguments[free].type_code() == wanted.type_code()).then(|| wanted.clone()),
        };
        let known = known.or_else(|| Some((free, passed_on().filter(|_| self.boldness % 4 != 3)?)));
        known.or_else(|| Some((free, self.by_chance(&arguments[free])?))).into_iter().collect()
    }

    fn by_chance(&mut self, present: &Value) -> Option<Value> {
        match self.random.u8(0..3) {
            0 => Some(Value::Int(self.random.i32(0..100))),
            _ => beside(present, Comparison::NotEqual, 2, self.random),
        }
    }

    fn for_bag(&mut self, name: &str, arguments: &[Value], wanted: &Value) -> Option<Value> {
        let Some(Value::Bag(bag)) = arguments.first() else { return None };
        let each = |first: Value, other: Value| {
            let cells = [first].into_iter().chain(std::iter::repeat(other));
            Value::Bag(Bag::of_cells(cells.take(bag.len().max(1)).collect()))
        };
        Some(match (name, wanted) {
            ("COUNT" | "COUNT_STAR" | "SIZE" | "BagSize", _) => resized(bag, size(wanted, LARGEST_BAG)?, self.random),
            ("BagToString", _) => {
                let gap = arguments.get(1).map_or("_".into(), ToString::to_string);
                Value::Bag(Bag::of_cells(
                    wanted.to_string().split(&gap).map(|part| Value::Chararray(part.into())).collect(),
                ))
            }
            ("IsEmpty", Value::Boolean(is_empty)) => resized(bag, usize::from(!is_empty), self.random),
            _ if name.to_lowercase().ends_with("sum") => {
                let count = |count: usize| Some(typed(&Value::Long(count as i64), &type_of_number(wanted)?));
                let share = Arithmetic::Divide.apply(wanted, &count(bag.len().max(1))?).ok()?;
                let others = Arithmetic::Multiply.apply(&share, &count(bag.len().saturating_sub(1))?).ok()?;
                each(Arithmetic::Subtract.apply(wanted, &others).ok()?, share)
            }
            _ if ["avg", "min", "max"].iter().any(|ending| name.to_lowercase().ends_with(ending)) => {
                each(wanted.clone(), wanted.clone())
            }
            _ => return None,
        })
    }

    /// The text to pass as the first argument.
    fn for_text(&mut self, name: &str, arguments: &[Value], wanted: &Value) -> Option<String> {
        let (first, second) = (cell(arguments, 0), cell(arguments, 1));
        let text = if first.is_null() { String::new() } else { first.to_string() };
        Some(match (name, wanted) {
            ("SIZE" | "StringSize" | "LENGTH", _) => padded(&text, size(wanted, LONGEST_TEXT)?),
            ("SUBSTRING", _) => {
                let (start, end) = (size(&second, LONGEST_TEXT)?, size(&cell(arguments, 2), usize::MAX));
                spliced(&text, start, end.unwrap_or(usize::MAX), &wanted.to_string())
            }
            ("INDEXOF" | "LAST_INDEX_OF", _) => match size(wanted, LONGEST_TEXT) {
                Some(position) => format!("{}{second}x", "x".repeat(position)),
                None => "?".into(),
            },
            ("STARTSWITH", Value::Boolean(true)) => format!("{second}{text}"),
            ("ENDSWITH", Value::Boolean(true)) => format!("{text}{second}"),
            ("EqualsIgnoreCase", Value::Boolean(true)) => second.to_string(),
            ("STARTSWITH" | "ENDSWITH" | "EqualsIgnoreCase", _) => format!("?{text}?"),
            ("IsNumeric" | "IsInt" | "IsLong" | "IsFloat" | "IsDouble", Value::Boolean(is_number)) => {
                if *is_number {
                    self.any(&Type::Int).to_string()
                } else {
                    "text".into()
                }
            }
            ("TOKENIZE", Value::Bag(words)) => {
                let gap = Some(second).filter(|gap| !gap.is_null()).and_then(|gap| gap.to_string().chars().next());
                joined(words.rows().map(|row| cell(row, 0)), &gap.unwrap_or(' ').to_string())
            }
            ("STRSPLIT" | "STRSPLITTOBAG", _) => {
                let gap = if second.is_null() { " ".into() } else { self.text_matching(&second, &Value::Null, &[])? };
                match wanted {
                    Value::Tuple(parts) => joined(parts.iter().cloned(), &gap),
                    Value::Bag(parts) => joined(parts.rows().map(|row| cell(row, 0)), &gap),
                    _ => return None,
                }
            }
            ("REGEX_EXTRACT" | "RegexExtract", _) => {
                let group = size(&cell(arguments, 2), LONGEST_TEXT)?;
                let groups = (1..=group).map(|at| if at == group { wanted.clone() } else { Value::Null });
                self.text_with_groups(&second, &first, &groups.collect())?
            }
            ("REGEX_EXTRACT_ALL" | "RegexExtractAll", Value::Tuple(groups)) => {
                self.text_with_groups(&second, &first, groups)?
            }
            ("REGEX_SEARCH" | "RegexMatch", _) => self.text_matching(&second, &first, &[])?,
            _ => return None,
        })
    }

    /// Where the groups cannot have these texts, any match is better than none.
    fn text_with_groups(&mut self, pattern: &Value, present: &Value, groups: &Tuple) -> Option<String> {
        let text = self.text_matching(pattern, present, groups)?;
        let matches = self.functions.pattern(&pattern.to_string(), PatternUse::Other)?.regex.matches(&text).ok()?;
        if matches { Some(text) } else { self.text_matching(pattern, present, &[]) }
    }

    fn date_like(&mut self, value: &Value) -> Value {
        match typed(value, &Type::DateTime) {
            Value::Null => self.any(&Type::DateTime),
            date => date,
        }
    }

    fn for_date(&mut self, name: &str, arguments: &[Value], free: usize, wanted: &Value) -> Option<(usize, Value)> {
        let (first, second) = (cell(arguments, 0), cell(arguments, 1));
        let number = if let Value::Long(number) = typed(wanted, &Type::Long) { Some(number) } else { None };
        if let Some(unit) = name.strip_suffix("Between") {
            let (amount, letter) = (number?.unsigned_abs(), unit.chars().next()?);
            let period = match unit {
                "MilliSeconds" => format!("PT{}.{:03}S", amount / 1000, amount % 1000),
                "Hours" | "Minutes" | "Seconds" => format!("PT{amount}{letter}"),
                _ => format!("P{amount}{letter}"),
            };
            let shift = if (free == 0) == (number? >= 0) { "AddDuration" } else { "SubtractDuration" };
            let other = cell(arguments, 1 - free.min(1));
            return Some((free, self.functions.builtin(shift, &[other, Value::Chararray(period.into())])?));
        }
        let instant = |millis: i64| Value::DateTime(DateTime { millis, zone: self.functions.environment.zone.clone() });
        let value = match name {
            "ToUnixTime" => instant(number?.checked_mul(1000)?),
            "ToMilliSeconds" => instant(number?),
            "ToDate" | "UnixToISO" => typed(&self.date_like(wanted), &Type::Long),
            "ToDateISO" => {
                // A plain date may also fit a pattern with which the script reads the same text.
                let text = wanted.to_string();
                Value::Chararray(text.split_once("T00:00:00.000").map_or(&*text, |(date, _)| date).into())
            }
            "ToDate2ARGS" | "ToDate3ARGS" | "CustomFormatToISO" => {
                let date = self.date_like(wanted);
                self.functions.builtin("ToString", &[date, second])?
            }
            "ToString" if second.is_null() => self.date_like(wanted),
            "ToString" => self.functions.builtin("ToDate2ARGS", &[wanted.clone(), second])?,
            "AddDuration" => self.functions.builtin("SubtractDuration", &[wanted.clone(), second])?,
            "SubtractDuration" => self.functions.builtin("AddDuration", &[wanted.clone(), second])?,
            _ => with_part(&first, name.strip_prefix("Get")?, number?)?,
        };
        Some((0, value))
    }
}

/// For a duration, pattern or zone that comes from a column and still has its first value.
fn usual_setting(name: &str, arguments: &[Value]) -> Option<(usize, Value)> {
    let settings: &[_] = match name {
        "AddDuration" | "SubtractDuration" => &["P1D"],
        "ToDate2ARGS" | "ToDate3ARGS" | "ToString" => &["yyyy-MM-dd", "UTC"],
        _ => return None,
    };
    let (at, setting) = (1..arguments.len()).zip(settings).find(|(at, _)| is_ordinary_text(&arguments[*at]))?;
    Some((at, Value::Chararray((*setting).into())))
}

fn with_part(date: &Value, part: &str, number: i64) -> Option<Value> {
    let Value::DateTime(date) = date else { return None };
    let time = Timestamp::from_millisecond(date.millis).ok()?.to_zoned_datetime(date.zone.clone());
    let small = || i8::try_from(number).ok();
    let changed = match part {
        "Year" | "WeekYear" => time.with().year(number.try_into().ok()?),
        "Month" => time.with().day(time.day().min(28)).month(small()?),
        "Week" => time.with().day_of_year(i16::from(small()?) * 7 - 3),
        "Day" => time.with().day(small()?),
        "Hour" => time.with().hour(small()?),
        "Minute" => time.with().minute(small()?),
        "Second" => time.with().second(small()?),
        _ => time.with().millisecond(number.try_into().ok()?),
    };
    Some(Value::DateTime(DateTime { millis: changed.build().ok()?.timestamp().as_millisecond(), ..date.clone() }))
}

fn for_number(name: &str, wanted: &Value) -> Option<f64> {
    let Value::Double(wanted) = wanted else { return None };
    match name {
        "SQRT" => Some(wanted * wanted),
        "LOG" => Some(wanted.exp()),
        "LOG10" => Some(10f64.powf(*wanted)),
        "EXP" => Some(wanted.ln()),
        _ => None,
    }
}

/// The free argument takes what lies between the texts before and after it.
fn for_concatenation(name: &str, arguments: &[Value], free: usize, wanted: &Value) -> Option<(usize, Value)> {
    if !matches!(name, "CONCAT" | "StringConcat") {
        return None;
    }
    let width = |parts: &[Value]| parts.iter().map(|part| part.to_string().chars().count()).sum::<usize>();
    let wanted = wanted.to_string();
    let rest = match free.checked_sub(1).and_then(|before| wanted.split_once(&arguments[before].to_string())) {
        Some((_, rest)) => rest.to_owned(),
        None => wanted.chars().skip(width(&arguments[..free])).collect(),
    };
    let own = match arguments.get(free + 1).and_then(|after| rest.split_once(&after.to_string())) {
        Some((own, _)) => own.to_owned(),
        None => rest.chars().take(rest.chars().count().saturating_sub(width(&arguments[free + 1..])).max(1)).collect(),
    };
    Some((free, Value::Chararray(own.into())))
}

fn size(value: &Value, most: usize) -> Option<usize> {
    let Value::Long(size) = typed(value, &Type::Long) else { return None };
    usize::try_from(size).ok().filter(|size| *size <= most)
}

fn joined(parts: impl Iterator<Item = Value>, gap: &str) -> String {
    parts.map(|part| if part.is_null() { String::new() } else { part.to_string() }).collect::<Vec<_>>().join(gap)
}

fn padded(text: &str, length: usize) -> String {
    text.chars().chain(std::iter::repeat(text.chars().next_back().unwrap_or('1'))).take(length).collect()
}

/// A number keeps its place with zeros before it, and a shorter text ends the whole.
fn spliced(text: &str, start: usize, end: usize, part: &str) -> String {
    let width = end.saturating_sub(start);
    let part = match part.parse::<u64>() {
        Ok(number) if width <= "18446744073709551615".len() => format!("{number:0width$}"),
        _ => part.to_owned(),
    };
    let rest = text.chars().skip(end).filter(|_| part.chars().count() >= width);
    padded(text, start).chars().chain(part.chars().take(width)).chain(rest).collect()
}
