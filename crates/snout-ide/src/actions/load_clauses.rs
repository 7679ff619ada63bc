//! Writes a LOAD's USING and AS from the first lines of its data. Ranges count from the statement's start.

use rustc_hash::FxHashSet;
use snout_analysis::{Answer, Need, Placed};
use snout_data::sniff::{FirstLines, cells, string_literal};
use snout_data::{Field, Type};
use snout_functions::storage::{CSV_EXCEL_STORAGE, PIG_STORAGE, storage};
use snout_syntax::ast::{self, OperatorKind};
use snout_syntax::{TextRange, is_reserved};

use super::Rewrite;
use crate::symbols::operators;

pub(super) fn write(placed: &Placed, answer: &dyn Fn(&Need) -> Answer) -> Option<Rewrite> {
    let load = load_without_schema(placed)?;
    if ast::placeholder_in(&load.path.value).is_some() {
        return None;
    }
    let mut replaced = TextRange::empty(load.path.range.end());
    if let Some(using) = &load.using {
        // Another loader, or an option beyond the delimiter, is the user's own choice.
        if storage(&using.name.text) != Some(&PIG_STORAGE) || using.arguments.iter().flatten().count() > 1 {
            return None;
        }
        replaced = replaced.cover(using.range);
    }
    let need = Need::FirstLines { path: load.path.value.clone(), folder: placed.folder.clone() };
    let Answer::Output(data) = answer(&need) else { return None };
    let start = FirstLines::of_text(&data)?;
    let is_json = start.lines[0].1.starts_with("{\"");
    if is_json {
        return None;
    }
    Some(Rewrite { title: "Write USING and AS from the data", edits: vec![(replaced, clauses(&start, &data))] })
}

fn load_without_schema(placed: &Placed) -> Option<&ast::Load> {
    for operator in operators(placed) {
        if let OperatorKind::Load(load @ ast::Load { schema: None, .. }) = &operator.kind {
            return Some(load);
        }
    }
    None
}

fn clauses(start: &FirstLines<'_>, all_lines: &str) -> String {
    let delimiter = start.delimiter(None).unwrap_or('\t');
    let mut rows = Vec::new();
    for line in all_lines.trim_start_matches('\u{feff}').lines() {
        if !line.trim().is_empty() {
            rows.push(cells(line, delimiter));
        }
    }
    let types = column_types(&rows[1..], rows[0].len());
    let later_columns: Vec<Field> = types.iter().cloned().map(Field::unnamed).collect();
    let has_header = start.starts_with_header(delimiter, &later_columns);
    let is_quoted = rows.iter().flatten().any(|cell| cell.len() > 1 && cell.starts_with('"') && cell.ends_with('"'));

    let spelling = string_literal(&delimiter.to_string());
    let csv_loader = CSV_EXCEL_STORAGE.class;
    let using = match (has_header, is_quoted) {
        (true, _) => format!("{csv_loader}({spelling}, 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')"),
        (false, true) => format!("{csv_loader}({spelling})"),
        (false, false) => format!("{}({spelling})", PIG_STORAGE.name()),
    };
    let fields = if has_header { fields(&rows[0], &types) } else { fields(&[], &column_types(&rows, rows[0].len())) };
    format!(" USING {using} AS ({fields})")
}

/// The inside of an AS clause. A column with no usable heading is named by its position.
fn fields(headings: &[&str], types: &[Type]) -> String {
    let mut taken = FxHashSet::default();
    let mut fields = Vec::new();
    for (index, ty) in types.iter().enumerate() {
        let heading = headings.get(index).copied().unwrap_or_default();
        let mut name = field_name(heading).unwrap_or(format!("c{index}"));
        while is_reserved(&name) || !taken.insert(name.clone()) {
            name.push('_');
        }
        fields.push(format!("{name}:{}", ty.keyword()));
    }
    fields.join(", ")
}

fn column_types(rows: &[Vec<&str>], width: usize) -> Vec<Type> {
    let mut types = Vec::new();
    for column in 0..width {
        let mut values = Vec::new();
        for row in rows {
            let value = row.get(column).copied().unwrap_or_default().trim_matches('"');
            if !value.is_empty() {
                values.push(value);
            }
        }
        types.push(narrowest_type(&values));
    }
    types
}

/// The narrowest type that loses nothing of any value.
fn narrowest_type(values: &[&str]) -> Type {
    let mut values = values.iter().copied();
    if values.len() == 0 || values.clone().any(is_code) {
        Type::Chararray
    } else if values.clone().all(|value| value.parse::<i32>().is_ok()) {
        Type::Int
    } else if values.clone().all(|value| value.parse::<i64>().is_ok()) {
        Type::Long
    } else if values.clone().all(|value| value.parse::<i64>().is_ok() || is_fraction(value)) {
        Type::Double
    } else if values.all(|value| value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false")) {
        Type::Boolean
    } else {
        Type::Chararray
    }
}

/// As a number, a value such as `+44` or `007` would lose its first characters.
fn is_code(value: &str) -> bool {
    matches!(value.as_bytes(), [b'+', ..] | [b'0', b'0'..=b'9', ..])
}

fn is_fraction(value: &str) -> bool {
    value.contains(['.', 'e', 'E']) && value.parse::<f64>().is_ok_and(f64::is_finite)
}

fn field_name(heading: &str) -> Option<String> {
    let words = heading.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    name.chars().next()?.is_ascii_alphabetic().then_some(name)
}
