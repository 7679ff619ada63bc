//! Writes a LOAD's USING and AS from the first lines of its data. Ranges count from the statement's start.

use rustc_hash::FxHashSet;
use snout_analysis::{Answer, Need, Placed};
use snout_data::sniff::{FirstLines, cells, string_literal};
use snout_data::{Field, Type};
use snout_syntax::ast::{self, OperatorKind};
use snout_syntax::{TextRange, is_reserved};

use super::Rewrite;
use crate::symbols::operators;

const CSV_LOADER: &str = "org.apache.pig.piggybank.storage.CSVExcelStorage";

pub(super) fn write(placed: &Placed, answer: &dyn Fn(&Need) -> Answer) -> Option<Rewrite> {
    let load = operators(placed).find_map(|operator| match &operator.kind {
        OperatorKind::Load(load @ ast::Load { schema: None, .. }) => Some(load),
        _ => None,
    })?;
    // Any other loader, or an option, is a choice that the data cannot tell us more about.
    let is_plain =
        |using: &ast::FunctionSpec| using.name.text == "PigStorage" && using.arguments.iter().flatten().count() < 2;
    if !load.using.as_ref().is_none_or(is_plain) || ast::placeholder_in(&load.path.value).is_some() {
        return None;
    }
    let Answer::Output(data) =
        answer(&Need::FirstLines { path: load.path.value.clone(), folder: placed.folder.clone() })
    else {
        return None;
    };
    let start = FirstLines::of_text(&data)?;
    if start.lines[0].1.starts_with("{\"") {
        return None;
    }
    let end = load.using.as_ref().map_or(load.path.range, |using| using.range).end();
    let edit = (TextRange::new(load.path.range.end(), end), clauses(&start, &data));
    Some(Rewrite { title: "Write USING and AS from the data", edits: vec![edit] })
}

fn clauses(start: &FirstLines<'_>, all_lines: &str) -> String {
    let delimiter = start.delimiter(None).unwrap_or('\t');
    let spelling = string_literal(&delimiter.to_string());
    let lines = all_lines.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    let rows: Vec<Vec<&str>> = lines.map(|line| cells(line, delimiter)).collect();
    let is_quoted = rows.iter().flatten().any(|cell| cell.len() > 1 && cell.starts_with('"') && cell.ends_with('"'));
    let types = |rows: &[Vec<&str>], width: usize| -> Vec<Type> {
        (0..width).map(|column| column_type(rows.iter().filter_map(|row| row.get(column)))).collect()
    };
    let (first, width) = (&rows[0], rows[0].len());
    let later_columns: Vec<Field> = types(&rows[1..], width).into_iter().map(Field::unnamed).collect();
    let has_header = start.starts_with_header(delimiter, &later_columns);
    let using = match (has_header, is_quoted) {
        (true, _) => format!("{CSV_LOADER}({spelling}, 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')"),
        (false, true) => format!("{CSV_LOADER}({spelling})"),
        (false, false) => format!("PigStorage({spelling})"),
    };
    let mut taken = FxHashSet::default();
    let fields = types(&rows[usize::from(has_header)..], width).into_iter().enumerate().map(|(index, ty)| {
        let mut name = has_header.then(|| field_name(first[index])).flatten().unwrap_or_else(|| format!("c{index}"));
        while is_reserved(&name) || !taken.insert(name.clone()) {
            name.push('_');
        }
        format!("{name}:{}", ty.keyword())
    });
    format!(" USING {using} AS ({})", fields.collect::<Vec<_>>().join(", "))
}

/// The narrowest type that loses nothing of any cell.
fn column_type<'a>(cells: impl Iterator<Item = &'a &'a str>) -> Type {
    let cells: Vec<&str> = cells.map(|cell| cell.trim_matches('"')).filter(|cell| !cell.is_empty()).collect();
    let is_code = |cell: &str| cell.starts_with('+') || matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_fraction = |cell: &str| cell.contains(['.', 'e', 'E']) && cell.parse::<f64>().is_ok_and(f64::is_finite);
    let all = |test: &dyn Fn(&str) -> bool| !cells.is_empty() && cells.iter().all(|cell| !is_code(cell) && test(cell));
    if all(&|cell| cell.parse::<i32>().is_ok()) {
        Type::Int
    } else if all(&|cell| cell.parse::<i64>().is_ok()) {
        Type::Long
    } else if all(&|cell| cell.parse::<i64>().is_ok() || is_fraction(cell)) {
        Type::Double
    } else if all(&|cell| cell.eq_ignore_ascii_case("true") || cell.eq_ignore_ascii_case("false")) {
        Type::Boolean
    } else {
        Type::Chararray
    }
}

fn field_name(heading: &str) -> Option<String> {
    let words = heading.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("_")).filter(|name| name.starts_with(|first: char| first.is_ascii_alphabetic()))
}
