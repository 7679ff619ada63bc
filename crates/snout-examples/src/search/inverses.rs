//! Arguments for which a function gives a wanted result. A function that is not handled here is left to chance.

use snout_data::{Arithmetic, Bag, Comparison, Tuple, Type, Value};
use snout_functions::{AggregateOperation, Function, Role};

use super::Search;
use super::date_inverses::usual_setting;
use super::evaluate::{PatternUse, cell};
use super::values::{beside, resized, type_of_number, typed};
use super::wishes::LARGEST_BAG;

/// The longest text that is made up for a SIZE or a position.
const LONGEST_TEXT: usize = 10_000;

impl Search<'_, '_> {
    /// Each argument to change, with its index. `free` is the index of an argument that can be changed.
    pub(super) fn arguments_for(
        &mut self,
        function: &Function,
        options: &[String],
        arguments: &[Value],
        free: usize,
        wanted: &Value,
    ) -> Vec<(usize, Value)> {
        if function.role == Some(Role::DateExtractor) {
            return Vec::from_iter(self.for_date_extractor(options, wanted).map(|text| (0, text)));
        }
        if function.role == Some(Role::OfIsoDates) {
            return (0..arguments.len()).map(|index| (index, self.iso_date_like(wanted))).collect();
        }
        let mut change = self.invert(function, arguments, free, wanted);
        if change.is_none() {
            change = self.guess(&arguments[free], wanted).map(|value| (free, value));
        }
        change.into_iter().collect()
    }

    fn invert(
        &mut self,
        function: &Function,
        arguments: &[Value],
        free: usize,
        wanted: &Value,
    ) -> Option<(usize, Value)> {
        if let Some(bag) = self.for_bag(function, arguments, wanted) {
            return Some((0, bag));
        }
        let role = function.role?;
        if let Some(setting) = usual_setting(role, arguments) {
            return Some(setting);
        }
        if let Some(text) = self.for_text(role, arguments, wanted) {
            return Some((0, Value::Chararray(text.into())));
        }
        if let Some(number) = for_number(role, wanted) {
            return Some((0, Value::Double(number)));
        }
        if role == Role::Concat {
            return Some((free, for_concatenation(arguments, free, wanted)));
        }
        self.for_date(role, arguments, free, wanted)
    }

    /// A new value for an argument of a function that has no inverse.
    fn guess(&mut self, present: &Value, wanted: &Value) -> Option<Value> {
        // Many functions, such as UPPER, ABS and Distinct, leave some values as they are.
        if self.boldness % 4 != 3
            && let Some(same) = in_type_of(present, wanted)
        {
            return Some(same);
        }
        match self.random.u8(0..3) {
            0 => Some(Value::Int(self.random.i32(0..100))),
            _ => beside(present, Comparison::NotEqual, 2, self.random),
        }
    }

    /// The bag to pass as the first argument.
    fn for_bag(&mut self, function: &Function, arguments: &[Value], wanted: &Value) -> Option<Value> {
        let Some(Value::Bag(bag)) = arguments.first() else { return None };
        if let Some(aggregate) = function.aggregate() {
            match aggregate.operation {
                AggregateOperation::Sum => return bag_with_sum(bag.len().max(1), wanted),
                AggregateOperation::Average | AggregateOperation::Minimum | AggregateOperation::Maximum => {
                    return Some(bag_of_cells(vec![wanted.clone(); bag.len().max(1)]));
                }
                AggregateOperation::Count | AggregateOperation::CountAll => {}
            }
        }
        match (function.role?, wanted) {
            (Role::IsEmpty, Value::Boolean(is_empty)) => Some(resized(bag, usize::from(!is_empty), self.random)),
            (Role::Count | Role::CountStar | Role::Size | Role::BagSize, _) => {
                Some(resized(bag, size(wanted, LARGEST_BAG)?, self.random))
            }
            (Role::BagToString, _) => {
                let separator = arguments.get(1).map_or("_".into(), ToString::to_string);
                let text = wanted.to_string();
                Some(bag_of_cells(text.split(&separator).map(|part| Value::Chararray(part.into())).collect()))
            }
            _ => None,
        }
    }

    /// The text to pass as the first argument.
    fn for_text(&mut self, role: Role, arguments: &[Value], wanted: &Value) -> Option<String> {
        let first = cell(arguments, 0);
        let second = cell(arguments, 1);
        let text = text_or_empty(&first);
        Some(match (role, wanted) {
            (Role::Size | Role::StringSize | Role::Length, _) => padded(&text, size(wanted, LONGEST_TEXT)?),
            (Role::Substring, _) => {
                let start = size(&second, LONGEST_TEXT)?;
                let end = size(&cell(arguments, 2), usize::MAX).unwrap_or(usize::MAX);
                let mut text = spliced(&text, start, end, &wanted.to_string());
                // A changed end shows only in a text that goes on after it.
                if self.problem.is_for_edges && text.chars().count() == end && self.random.u8(..4) > 0 {
                    text += " 10:30:00";
                }
                text
            }
            (Role::IndexOf | Role::LastIndexOf, _) => match size(wanted, LONGEST_TEXT) {
                Some(position) => format!("{}{second}x", "x".repeat(position)),
                None => "?".into(),
            },
            (Role::StartsWith, Value::Boolean(true)) => format!("{second}{text}"),
            (Role::EndsWith, Value::Boolean(true)) => format!("{text}{second}"),
            (Role::EqualsIgnoreCase, Value::Boolean(true)) => second.to_string(),
            (Role::StartsWith | Role::EndsWith | Role::EqualsIgnoreCase, _) => format!("?{text}?"),
            (
                Role::IsNumeric | Role::IsInt | Role::IsLong | Role::IsFloat | Role::IsDouble,
                Value::Boolean(is_number),
            ) => {
                if *is_number {
                    self.any(&Type::Int).to_string()
                } else {
                    "text".into()
                }
            }
            (Role::Tokenize, Value::Bag(_)) => {
                let separator = text_or_empty(&second).chars().next().unwrap_or(' ');
                joined(wanted, &separator.to_string())?
            }
            (Role::StrSplit | Role::StrSplitToBag, _) if second.is_null() => joined(wanted, " ")?,
            (Role::StrSplit | Role::StrSplitToBag, _) => {
                joined(wanted, &self.text_matching(&second, &Value::Null, &[])?)?
            }
            (Role::RegexExtract, _) => {
                let mut groups = vec![Value::Null; size(&cell(arguments, 2), LONGEST_TEXT)?];
                if let Some(extracted) = groups.last_mut() {
                    *extracted = wanted.clone();
                }
                self.text_with_groups(&second, &first, &groups.into())?
            }
            (Role::RegexExtractAll, Value::Tuple(groups)) => self.text_with_groups(&second, &first, groups)?,
            (Role::RegexSearch | Role::RegexMatch, _) => self.text_matching(&second, &first, &[])?,
            _ => return None,
        })
    }

    /// Where the groups cannot have these texts, any match is better than none.
    fn text_with_groups(&mut self, pattern: &Value, present: &Value, groups: &Tuple) -> Option<String> {
        let text = self.text_matching(pattern, present, groups)?;
        let matches = self.functions.pattern(&pattern.to_string(), PatternUse::Other)?.regex.matches(&text).ok()?;
        if matches { Some(text) } else { self.text_matching(pattern, present, &[]) }
    }
}

/// `wanted` as a value of the type that `present` has, if it is of that type or both are numbers.
fn in_type_of(present: &Value, wanted: &Value) -> Option<Value> {
    if let Some(ty) = type_of_number(present) {
        let number = typed(wanted, &ty);
        return if number.is_null() { None } else { Some(number) };
    }
    if present.type_code() == wanted.type_code() { Some(wanted.clone()) } else { None }
}

fn bag_of_cells(cells: Vec<Value>) -> Value {
    Value::Bag(Bag::of_cells(cells))
}

/// Every tuple gets an equal share of the sum, and the first also gets what is left over.
fn bag_with_sum(len: usize, sum: &Value) -> Option<Value> {
    let ty = type_of_number(sum)?;
    let share = Arithmetic::Divide.apply(sum, &typed(&Value::Long(len as i64), &ty)).ok()?;
    let others = Arithmetic::Multiply.apply(&share, &typed(&Value::Long(len as i64 - 1), &ty)).ok()?;
    let mut cells = vec![share; len];
    cells[0] = Arithmetic::Subtract.apply(sum, &others).ok()?;
    Some(bag_of_cells(cells))
}

fn for_number(role: Role, wanted: &Value) -> Option<f64> {
    let Value::Double(wanted) = wanted else { return None };
    match role {
        Role::Sqrt => Some(wanted * wanted),
        Role::Log => Some(wanted.exp()),
        Role::Log10 => Some(10f64.powf(*wanted)),
        Role::Exp => Some(wanted.ln()),
        _ => None,
    }
}

/// The free argument takes what lies between the texts before and after it.
fn for_concatenation(arguments: &[Value], free: usize, wanted: &Value) -> Value {
    let before = &arguments[..free];
    let after = &arguments[free + 1..];
    let wanted = wanted.to_string();
    let rest: String = match before.last() {
        Some(previous) if let Some((_, rest)) = wanted.split_once(&previous.to_string()) => rest.into(),
        _ => wanted.chars().skip(character_count(before)).collect(),
    };
    let own: String = match after.first() {
        Some(next) if let Some((own, _)) = rest.split_once(&next.to_string()) => own.into(),
        _ => rest.chars().take(rest.chars().count().saturating_sub(character_count(after)).max(1)).collect(),
    };
    Value::Chararray(own.into())
}

fn character_count(parts: &[Value]) -> usize {
    parts.iter().map(|part| part.to_string().chars().count()).sum()
}

fn size(value: &Value, most: usize) -> Option<usize> {
    let Value::Long(size) = typed(value, &Type::Long) else { return None };
    let size = usize::try_from(size).ok()?;
    (size <= most).then_some(size)
}

fn text_or_empty(value: &Value) -> String {
    if value.is_null() { String::new() } else { value.to_string() }
}

/// The cells of a tuple, or the first fields of a bag, with a separator between them.
fn joined(parts: &Value, separator: &str) -> Option<String> {
    let texts: Vec<String> = match parts {
        Value::Tuple(cells) => cells.iter().map(text_or_empty).collect(),
        Value::Bag(bag) => bag.rows().map(|row| text_or_empty(&cell(row, 0))).collect(),
        _ => return None,
    };
    Some(texts.join(separator))
}

fn padded(text: &str, length: usize) -> String {
    let filler = text.chars().next_back().unwrap_or('1');
    text.chars().chain(std::iter::repeat(filler)).take(length).collect()
}

/// The text with `part` between two positions. A number is padded with zeros, and any other short part ends the text.
fn spliced(text: &str, start: usize, end: usize, part: &str) -> String {
    let width = end.saturating_sub(start);
    let part = match part.parse::<u64>() {
        Ok(number) if width <= "18446744073709551615".len() => format!("{number:0width$}"),
        _ => part.to_owned(),
    };
    let mut spliced = padded(text, start);
    spliced.extend(part.chars().take(width));
    if part.chars().count() >= width {
        spliced.extend(text.chars().skip(end));
    }
    spliced
}
