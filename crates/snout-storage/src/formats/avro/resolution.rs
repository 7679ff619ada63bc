//! Works out how data that was written with one schema is read with another, by the rules of Avro 1.7.7.
//! The conformance cases avro/read-* show them.

use std::collections::HashMap;

use snout_data::{Type, Value};
use snout_functions::storage::avro::{AvroField, AvroSchema, AvroType, TypeId};

use super::defaults::default_value;
use super::measure_of;
use crate::formats::file_set::{FileSet, Typing, column_path};
use crate::formats::measure::Measure;

/// Types, and values of a record that contains itself, nest no deeper than this.
pub(super) const DEEPEST: usize = 1_000;

/// How to read one value. The numbers are positions in [`Resolution::readings`].
pub(super) enum Reading {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Text,
    Bytes,
    Fixed(usize),
    /// For each symbol that was written, its value or why it has none.
    Enum(Vec<Result<Value, String>>),
    /// Each written field with its position in the row, if it is wanted, and the row of defaults.
    Record(Vec<(usize, Option<usize>)>, Vec<Value>),
    Array(usize),
    Map(usize),
    Union(Vec<usize>),
    Promoted {
        written: usize,
        to: Type,
        column: String,
    },
    Interpreted {
        written: usize,
        measure: Measure,
    },
    /// Avro fails only when it meets such a value, so a file without one can be read.
    Impossible(String),
}

#[derive(Default)]
pub(super) struct Resolution {
    /// The first is that of a row.
    pub(super) readings: Vec<Reading>,
    /// The columns that are read as plain numbers although they stand for something else.
    pub(super) measures: Vec<(String, Measure)>,
    /// The written columns that the reader's schema lacks.
    pub(super) dropped: Vec<String>,
    /// The columns that were found under an alias.
    pub(super) renamed: Vec<String>,
}

/// `is_needed` tells which fields of the outermost record are read. `origin` says where the reader's schema is from.
pub(super) fn resolve(
    writer: &AvroSchema,
    reader: &AvroSchema,
    set: &FileSet,
    is_needed: &dyn Fn(usize) -> bool,
    origin: &str,
) -> Resolution {
    let (found, known) = Default::default();
    let mut resolver = Resolver { writer, reader, set, is_needed, origin, found, known, depth: 0 };
    resolver.reading(writer.root(), Some(reader.root()), "");
    resolver.found
}

struct Resolver<'a> {
    writer: &'a AvroSchema,
    reader: &'a AvroSchema,
    set: &'a FileSet,
    is_needed: &'a dyn Fn(usize) -> bool,
    origin: &'a str,
    found: Resolution,
    known: HashMap<(TypeId, Option<TypeId>), usize>,
    depth: usize,
}

impl Resolver<'_> {
    /// Without a `wanted` type, the value is only passed over.
    fn reading(&mut self, written: TypeId, wanted: Option<TypeId>, column: &str) -> usize {
        if let Some(known) = self.known.get(&(written, wanted)) {
            return *known;
        }
        let index = self.add(Reading::Impossible(format!("the Avro schema has more than {DEEPEST} levels")));
        // A row may lack columns that the same record must have when it is nested.
        if !column.is_empty() {
            self.known.insert((written, wanted), index);
        }
        if self.depth < DEEPEST {
            self.depth += 1;
            self.found.readings[index] = match wanted {
                Some(wanted) => self.converted(written, wanted, column),
                None => self.as_written(written, column),
            };
            self.depth -= 1;
        }
        index
    }

    fn add(&mut self, reading: Reading) -> usize {
        self.found.readings.push(reading);
        self.found.readings.len() - 1
    }

    fn as_written(&mut self, written: TypeId, column: &str) -> Reading {
        let writer = self.writer;
        let mut skipped = |inner: &TypeId| self.reading(*inner, None, column);
        match &writer[written] {
            AvroType::Null => Reading::Null,
            AvroType::Boolean => Reading::Boolean,
            AvroType::Int | AvroType::Enum { .. } => Reading::Int,
            AvroType::Long => Reading::Long,
            AvroType::Float => Reading::Float,
            AvroType::Double => Reading::Double,
            AvroType::Bytes | AvroType::String => Reading::Bytes,
            AvroType::Fixed { size, .. } => Reading::Fixed(*size),
            AvroType::Record { fields, .. } => {
                Reading::Record(fields.iter().map(|field| (skipped(&field.ty), None)).collect(), Vec::new())
            }
            AvroType::Array(item) => Reading::Array(skipped(item)),
            AvroType::Map(value) => Reading::Map(skipped(value)),
            AvroType::Union(branches) => Reading::Union(branches.iter().map(skipped).collect()),
        }
    }

    fn converted(&mut self, written: TypeId, wanted: TypeId, column: &str) -> Reading {
        use AvroType as Avro;
        let (writer, reader) = (self.writer, self.reader);
        match (&writer[written], &reader[wanted]) {
            (Avro::Union(branches), _) => {
                Reading::Union(branches.iter().map(|branch| self.reading(*branch, Some(wanted), column)).collect())
            }
            (_, Avro::Union(branches)) => match self.best_branch(written, branches) {
                Some(branch) => self.converted(written, branch, column),
                None => self.mismatch(written, wanted, column),
            },
            (Avro::Record { name, fields }, Avro::Record { name: wanted_name, fields: wanted_fields }) => {
                self.record(fields, wanted_fields, wanted_name.stands_for(name), column)
            }
            (Avro::Array(item), Avro::Array(wanted)) => {
                Reading::Array(self.reading(*item, Some(*wanted), if column.is_empty() { "array" } else { column }))
            }
            (Avro::Map(value), Avro::Map(wanted)) => {
                Reading::Map(self.reading(*value, Some(*wanted), if column.is_empty() { "map" } else { column }))
            }
            (Avro::Enum { name, symbols }, Avro::Enum { name: wanted_name, symbols: wanted_symbols })
                if wanted_name.stands_for(name) =>
            {
                self.enumeration(symbols, wanted_symbols, column)
            }
            (Avro::Bytes | Avro::String, Avro::String) => Reading::Text,
            (Avro::Fixed { name, size }, Avro::Fixed { name: wanted_name, size: wanted_size })
                if wanted_name.stands_for(name) && size == wanted_size =>
            {
                self.simple(written, wanted, None, column)
            }
            (Avro::Int, Avro::Long) => self.simple(written, wanted, Some(Type::Long), column),
            (Avro::Int | Avro::Long, Avro::Float) => self.simple(written, wanted, Some(Type::Float), column),
            (Avro::Int | Avro::Long | Avro::Float, Avro::Double) => {
                self.simple(written, wanted, Some(Type::Double), column)
            }
            (Avro::String, Avro::Bytes) => Reading::Bytes,
            (same, other) if same == other => self.simple(written, wanted, None, column),
            _ => self.mismatch(written, wanted, column),
        }
    }

    fn enumeration(&self, written: &[String], wanted: &[String], column: &str) -> Reading {
        let mut values = Vec::with_capacity(written.len());
        for symbol in written {
            values.push(if wanted.contains(symbol) {
                Ok(Value::Chararray(symbol.as_str().into()))
            } else {
                Err(format!("`{column}` holds `{symbol}`, which its enum lacks in {}", self.origin))
            });
        }
        Reading::Enum(values)
    }

    fn simple(&mut self, written: TypeId, wanted: TypeId, promotion: Option<Type>, column: &str) -> Reading {
        let (plain, written_measure) = (self.as_written(written, column), measure_of(self.writer, written));
        if self.set.typing == Typing::Table
            && let Some(wanted_measure) = measure_of(self.reader, wanted)
            && wanted_measure.type_in_table().is_some()
        {
            let measure = written_measure.unwrap_or(wanted_measure);
            if measure.type_in_table() != wanted_measure.type_in_table() {
                return Reading::Impossible(format!(
                    "`{column}` is {measure} here, but {wanted_measure} in {}",
                    self.origin
                ));
            }
            return Reading::Interpreted { written: self.add(plain), measure };
        }
        if let Some(measure) = written_measure {
            self.found.measures.push((column.to_owned(), measure));
        }
        match promotion {
            Some(to) => Reading::Promoted { written: self.add(plain), to, column: column.to_owned() },
            None => plain,
        }
    }

    /// A branch of the same type, or else the first that the type is promoted to. Avro 1.7.7 passes over float here.
    fn best_branch(&self, written: TypeId, branches: &[TypeId]) -> Option<TypeId> {
        let written = &self.writer[written];
        let same = branches.iter().find(|branch| is_same_type(written, &self.reader[**branch]));
        let wider = branches.iter().find(|branch| is_promoted_in_union(written, &self.reader[**branch]));
        same.or(wider).copied()
    }

    /// A field's aliases count only if the two records have the same name.
    fn record(&mut self, written: &[AvroField], wanted: &[AvroField], is_same_name: bool, path: &str) -> Reading {
        let positions = positions_by_name(wanted, is_same_name);
        let is_needed = self.is_needed;
        let is_read = |position: &usize| !path.is_empty() || is_needed(*position);
        let (mut fields, mut is_filled) = (Vec::new(), vec![false; wanted.len()]);
        for field in written {
            let (position, column) = (positions.get(field.name.as_str()).copied(), column_path(path, &field.name));
            if position.is_none() {
                self.found.dropped.push(column.clone());
            }
            let Some(position) = position.filter(is_read) else {
                fields.push((self.reading(field.ty, None, &column), None));
                continue;
            };
            let column = column_path(path, &wanted[position].name);
            if std::mem::replace(&mut is_filled[position], true) {
                return Reading::Impossible(format!("two fields here stand for `{column}` in {}", self.origin));
            }
            if field.name != wanted[position].name {
                self.found.renamed.push(column.clone());
            }
            fields.push((self.reading(field.ty, Some(wanted[position].ty), &column), Some(position)));
        }
        let mut defaults = vec![Value::Null; wanted.len()];
        for position in 0..wanted.len() {
            if is_filled[position] || !is_read(&position) {
                continue;
            }
            match default_value(self.reader, &wanted[position], self.set) {
                Ok(value) => defaults[position] = value,
                Err(cause) => {
                    let column = column_path(path, &wanted[position].name);
                    return Reading::Impossible(format!("`{column}` is missing here, and {cause} in {}", self.origin));
                }
            }
        }
        Reading::Record(fields, defaults)
    }

    fn mismatch(&self, written: TypeId, wanted: TypeId, column: &str) -> Reading {
        let (written, wanted) = (self.writer.describe(written), self.reader.describe(wanted));
        let subject = if column.is_empty() { "a row".to_owned() } else { format!("`{column}`") };
        Reading::Impossible(format!(
            "{subject} is {written} here, which cannot be read as the {wanted} in {}",
            self.origin
        ))
    }
}

fn is_same_type(written: &AvroType, wanted: &AvroType) -> bool {
    if let (Some(name), Some(written_name)) = (wanted.name(), written.name())
        && !name.stands_for(written_name)
    {
        return false;
    }
    wanted.keyword() == written.keyword()
}

fn is_promoted_in_union(written: &AvroType, wanted: &AvroType) -> bool {
    use AvroType::{Bytes, Double, Float, Int, Long, String};
    matches!((written, wanted), (Int, Long) | (Int | Long | Float, Double) | (String, Bytes) | (Bytes, String))
}

/// An alias wins over another field's name.
fn positions_by_name(fields: &[AvroField], with_aliases: bool) -> HashMap<&str, usize> {
    let mut positions = HashMap::new();
    for (position, field) in fields.iter().enumerate() {
        positions.insert(field.name.as_str(), position);
    }
    if with_aliases {
        for (position, field) in fields.iter().enumerate() {
            for alias in &field.aliases {
                positions.insert(alias.as_str(), position);
            }
        }
    }
    positions
}
