//! Compares the class that reads some files with the class that wrote them.

use rustc_hash::FxHashSet;
use snout_analysis::unprefixed;
use snout_data::sniff::string_literal;
use snout_data::{Field, Type};
use snout_functions::storage::options::{CsvOptions, PigStorageOptions};
use snout_functions::storage::{Format, Layout, OwnSchema};
use snout_plan::Class;
use snout_syntax::ast::placeholder_in;

use super::columns::{self, ColumnComparison};
use super::{Clause, Disagreement, Terms};
use crate::data::{Pairing, RowFormat};

/// What is in the files.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    /// The delimiter is `None` if it is an unset parameter.
    Delimited(Option<u8>),
    Json,
    /// Text that the class takes apart by rules of its own, or not at all.
    OtherText,
    /// It has the name of the format.
    Binary(&'static str),
}

/// Nothing is found where snout does not know a class, or cannot see enough of a schema.
pub(super) fn disagreements(load: &Terms, store: &Terms) -> Vec<Disagreement> {
    let (Some(loaded), Some(stored)) = (encoding(&load.rows), encoding(&store.rows)) else { return Vec::new() };
    match (loaded, stored) {
        (Encoding::Delimited(Some(splits)), Encoding::Delimited(Some(joins))) if splits != joins => {
            Vec::from_iter(other_delimiter(load, store, splits, joins))
        }
        (Encoding::Delimited(_), Encoding::Delimited(_)) => delimited_columns(load, store),
        (Encoding::Json, Encoding::Json) => {
            let mut comparison = ColumnComparison::new(load, store);
            comparison.needs_every_column = looks_for_schema(&load.rows);
            comparison.disagreements()
        }
        (Encoding::Binary(_), _) if loaded == stored => binary_columns(load, store),
        (Encoding::Binary(_), _) | (_, Encoding::Binary(_)) => vec![other_format(loaded, stored)],
        (Encoding::OtherText, _) => Vec::new(),
        _ if passes_whole_lines(load, store) => Vec::new(),
        _ => vec![other_format(loaded, stored)],
    }
}

fn encoding(rows: &RowFormat) -> Option<Encoding> {
    let Class::Bundled(storage) = rows.call.class else { return None };
    if !rows.call.facts().uses_files() {
        return None;
    }
    Some(match (rows.layout(), storage.format) {
        (Some(Layout::Delimited(delimiter)), _) => Encoding::Delimited(Some(delimiter)),
        (Some(Layout::DelimitedAsWritten(_)), _) => Encoding::Delimited(None),
        (Some(Layout::Json), _) => Encoding::Json,
        (_, Some(Format::Avro | Format::PiggybankAvro)) => Encoding::Binary("Avro"),
        (_, Some(Format::Parquet)) => Encoding::Binary("Parquet"),
        (_, Some(Format::BinStorage)) => Encoding::Binary(storage.simple_name()),
        (_, Some(_)) => Encoding::OtherText,
        // A class that snout cannot run, and that both writes and reads, has a format of its own.
        (_, None) if storage.loads && storage.stores => Encoding::Binary(storage.simple_name()),
        (_, None) => return None,
    })
}

impl Encoding {
    fn files(self) -> String {
        match self {
            Encoding::Delimited(_) => "delimited text".to_owned(),
            Encoding::Json => "JSON".to_owned(),
            Encoding::OtherText => "lines of text".to_owned(),
            Encoding::Binary(name) => format!("{name} files"),
        }
    }
}

fn other_format(loaded: Encoding, stored: Encoding) -> Disagreement {
    Disagreement {
        clause: Clause::Using,
        written: format!("writes {}", stored.files()),
        read: format!("reads {}", loaded.files()),
        note: "the job fails, or its rows are garbled".to_owned(),
    }
}

fn other_delimiter(load: &Terms, store: &Terms, splits: u8, joins: u8) -> Option<Disagreement> {
    // Lines of one column have no delimiter of the STORE's.
    if store.rows.width() == Some(1) || passes_whole_lines(load, store) {
        return None;
    }
    let spelled = |delimiter: u8| string_literal(&char::from(delimiter).to_string());
    Some(Disagreement {
        clause: Clause::Using,
        written: format!("separates columns with {}", spelled(joins)),
        read: format!("splits them at {}", spelled(splits)),
        note: "each whole line lands in the first column, and the other columns are null".to_owned(),
    })
}

/// Whether one end handles each line as a single text, which the script builds or takes apart itself.
fn passes_whole_lines(load: &Terms, store: &Terms) -> bool {
    let tags = usize::from(load.rows.tag_column().is_some());
    let loaded = load.rows.placed_columns().get(tags..).unwrap_or_default();
    let stored = store.rows.placed_columns();
    if store.rows.width() == Some(1) && store.rows.layout() != Some(Layout::Json) && is_line(&stored[0], loaded) {
        return true;
    }
    match load.rows.width() {
        _ if load.rows.layout() == Some(Layout::Json) => false,
        Some(_) => matches!(loaded, [only] if is_line(only, stored)),
        None if load.rows.schema.is_some() || has_stored_schema(load, store) => false,
        None => load.last_position.is_none_or(|read| read.position <= tags),
    }
}

/// A text is taken for a whole line, unless it is named like one of the columns at the other end.
fn is_line(column: &Field, other_end: &[Field]) -> bool {
    let name = columns::short_name(column);
    let is_a_column = name.is_some() && other_end.iter().any(|other| columns::short_name(other) == name);
    !is_a_column && (column.ty == Type::Chararray || column.ty.is_untyped())
}

fn delimited_columns(load: &Terms, store: &Terms) -> Vec<Disagreement> {
    // An unset parameter among the options may add a column, as `-tagFile` does.
    if load.rows.call.options.iter().skip(1).any(|option| placeholder_in(option).is_some()) {
        return Vec::new();
    }
    let mut found = Vec::from_iter(lost_first_row(&load.rows, &store.rows));
    if store.rows.width() == Some(1) && passes_whole_lines(load, store) {
        return found;
    }
    let mut comparison = ColumnComparison::new(load, store);
    comparison.needs_every_column = has_stored_schema(load, store);
    comparison.splits_at_commas = load.rows.call.facts().plain_delimiter() == Some(b',');
    found.extend(comparison.disagreements());
    found
}

/// Whether the storer writes a `.pig_schema` that the loader looks at.
fn has_stored_schema(load: &Terms, store: &Terms) -> bool {
    let is_written = match store.rows.format() {
        Some(Format::PigStorage) => PigStorageOptions::new(&store.rows.call.options).is_ok_and(|it| it.has_schema),
        format => format == Some(Format::PigStorageSchema),
    };
    is_written && looks_for_schema(&load.rows)
}

fn looks_for_schema(load: &RowFormat) -> bool {
    let Class::Bundled(storage) = load.call.class else { return false };
    matches!(storage.own_schema(&load.call.options), OwnSchema::BesideData | OwnSchema::InData)
}

fn lost_first_row(load: &RowFormat, store: &RowFormat) -> Option<Disagreement> {
    let csv_options = |rows: &RowFormat| match rows.format() {
        Some(Format::ExcelCsv) => CsvOptions::new(&rows.call.options).ok(),
        _ => None,
    };
    let has_unset_option = store.call.options.iter().any(|option| placeholder_in(option).is_some());
    if !csv_options(load)?.skips_header || has_unset_option || csv_options(store).is_some_and(|it| it.writes_header) {
        return None;
    }
    Some(Disagreement {
        clause: Clause::Using,
        written: "writes no header".to_owned(),
        read: "skips one".to_owned(),
        note: "the first row of each file is lost".to_owned(),
    })
}

fn binary_columns(load: &Terms, store: &Terms) -> Vec<Disagreement> {
    // The options of Avro's classes may hold a schema, which renames, picks or adds columns.
    let may_be_reshaped = |rows: &RowFormat| rows.call.facts().reads_by_name && !rows.call.options.is_empty();
    if load.rows.format() != Some(Format::Parquet) && (may_be_reshaped(&load.rows) || may_be_reshaped(&store.rows)) {
        return Vec::new();
    }
    if Pairing::new(&load.rows, &store.rows).is_by_position() {
        let mut comparison = ColumnComparison::new(load, store);
        comparison.needs_every_column = true;
        return comparison.disagreements();
    }
    // A second argument makes ParquetLoader go by position.
    if load.rows.is_declared || load.rows.call.options.len() != 1 {
        return Vec::new();
    }
    Vec::from_iter(absent_name(&load.rows, &store.rows))
}

/// A column that a loader asks for by a name under which nothing is stored.
fn absent_name(load: &RowFormat, store: &RowFormat) -> Option<Disagreement> {
    store.width()?;
    let mut stored_names = FxHashSet::default();
    for column in store.placed_columns() {
        stored_names.insert(unprefixed(column.name()?));
    }
    let absent =
        load.placed_columns().iter().filter_map(Field::name).find(|it| !stored_names.contains(unprefixed(it)))?;
    Some(Disagreement {
        clause: Clause::Using,
        written: format!("writes no column `{absent}`"),
        read: "asks for it by name".to_owned(),
        note: format!("`{absent}` is always null"),
    })
}
