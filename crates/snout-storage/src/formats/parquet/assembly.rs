//! Puts rows together from Parquet's columns, by their definition and repetition levels.

use std::ops::Range;

use snout_data::batch;
use snout_data::{BagBuilder, Schema, Type, Value};

use super::columns::{Column, Repeat, Shape};
use super::damaged;
use super::dictionary::ChunkReader;
use super::values::{ColumnChunk, Conversion};
use crate::FormatError;
use crate::formats::file_set::{OpenFile, Typing, column_path};

/// How to put one field together.
pub(super) struct Part {
    kind: PartKind,
    /// The definition level from which it is not null.
    defined: i16,
    /// The positions of the [`Leaf`]s that it is made from. There is at least one.
    leaves: Range<usize>,
}

enum PartKind {
    Value,
    /// A field that the file lacks, or that is not read, has no part.
    Tuple(Vec<Option<Part>>),
    Bag(Box<Part>, Repeat),
    Map(Box<[Part; 2]>, Repeat),
}

/// One column of values that is read.
pub(super) struct Leaf {
    /// Its position among the file's columns of values.
    pub(super) index: usize,
    pub(super) conversion: Conversion,
    entries: ColumnChunk,
    next: usize,
}

impl Leaf {
    pub(super) fn new(index: usize, conversion: Conversion) -> Leaf {
        Leaf { index, conversion, entries: ColumnChunk::default(), next: 0 }
    }

    fn definition(&self) -> i16 {
        self.entries.definitions.get(self.next).copied().unwrap_or(0)
    }

    fn repetition(&self) -> i16 {
        self.entries.repetitions.get(self.next).copied().unwrap_or(0)
    }
}

/// Matches the fields of a Pig schema with the columns of one file.
pub(super) struct Matcher<'a> {
    pub(super) open_file: &'a OpenFile,
    pub(super) by_position: bool,
    pub(super) leaves: Vec<Leaf>,
}

impl Matcher<'_> {
    pub(super) fn fields(
        &mut self,
        wanted: &Schema,
        columns: &[Column],
        path: &str,
    ) -> Result<Vec<Option<Part>>, FormatError> {
        let mut parts = Vec::new();
        for (position, field) in wanted.iter().enumerate() {
            let column = match field.name() {
                _ if path.is_empty() && !self.open_file.set.needs(position) => None,
                Some(name) if !self.by_position => self.column_named(name, columns, position, path),
                _ => columns.get(position),
            };
            parts.push(match column {
                Some(column) => self.part(&field.ty, column, &column_path(path, &column.name))?,
                None => None,
            });
        }
        Ok(parts)
    }

    /// `position` is where the column most likely is.
    fn column_named<'c>(&self, name: &str, columns: &'c [Column], position: usize, path: &str) -> Option<&'c Column> {
        if let Some(column) = columns.get(position).into_iter().chain(columns).find(|column| column.name == name) {
            return Some(column);
        }
        let similar = columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))?;
        if self.open_file.set.typing == Typing::Table {
            return Some(similar);
        }
        let (wanted, found) = (column_path(path, name), column_path(path, &similar.name));
        self.open_file
            .warn(format!("`{wanted}` is null, because the column is spelled `{found}` and Pig tells the two apart"));
        None
    }

    fn part(&mut self, wanted: &Type, column: &Column, path: &str) -> Result<Option<Part>, FormatError> {
        let (first_leaf, typing) = (self.leaves.len(), self.open_file.set.typing);
        let kind = match (&column.shape, wanted) {
            (Shape::Leaf(stored, index), _) if !wanted.is_complex() || stored.is_always_null => {
                let conversion = Conversion { column: path.to_owned(), stored: stored.clone(), wanted: wanted.clone() };
                self.leaves.push(Leaf::new(*index, conversion));
                PartKind::Value
            }
            (Shape::Group(columns), Type::Tuple(Some(fields))) => PartKind::Tuple(self.fields(fields, columns, path)?),
            (Shape::List(item, repeat), Type::Bag(_)) if let Some(fields) = wanted.fields() => {
                let item_type = match (&item.shape, &fields[..]) {
                    (Shape::Leaf(..) | Shape::List(..) | Shape::Map(..), [only]) => only.ty.clone(),
                    _ => Type::Tuple(Some(fields.clone())),
                };
                let Some(item) = self.part(&item_type, item, path)? else { return Ok(None) };
                PartKind::Bag(Box::new(item), *repeat)
            }
            (Shape::Map(entry, repeat), Type::Map(Some(inner))) => {
                let Some(value) = self.part(&inner.ty, &entry[1], path)? else { return Ok(None) };
                let key_path = column_path(path, "key");
                let key = self.part(&entry[0].pig_type(typing), &entry[0], &key_path)?.ok_or_else(damaged)?;
                PartKind::Map(Box::new([key, value]), *repeat)
            }
            // A table's declared schema need not say what is inside a column.
            (_, Type::Tuple(None) | Type::Bag(None) | Type::Map(None))
                if typing == Typing::Table && column.pig_type(typing).same_kind(wanted) =>
            {
                return self.part(&column.pig_type(typing), column, path);
            }
            (shape, _) => {
                let own = column.pig_type(typing);
                return Err(FormatError::Invalid(format!(
                    "`{path}` is {shape}, which loads as {own} and not as {wanted}"
                )));
            }
        };
        if self.leaves.len() == first_leaf {
            let own = column.pig_type(typing);
            self.open_file
                .warn(format!("`{path}` is null, because none of the requested fields is among its own, {own}"));
            return Ok(None);
        }
        Ok(Some(Part { kind, defined: column.defined, leaves: first_leaf..self.leaves.len() }))
    }
}

impl Part {
    /// The position of its leaf, if it is a simple value.
    pub(super) fn only_leaf(&self) -> Option<usize> {
        matches!(self.kind, PartKind::Value).then_some(self.leaves.start)
    }

    /// Reads a field of the next rows. There is a reader for each leaf.
    pub(super) fn read_column(
        &self,
        leaves: &mut [Leaf],
        readers: &mut [ChunkReader],
        rows: usize,
        file: &OpenFile,
    ) -> Result<batch::Column, FormatError> {
        if let Some(leaf) = self.only_leaf() {
            return leaves[leaf].conversion.read_flat(&mut readers[leaf], rows, self.defined, file);
        }
        for index in self.leaves.clone() {
            let leaf = &mut leaves[index];
            (leaf.entries, leaf.next) = (leaf.conversion.read(&mut readers[index].values, rows, file)?, 0);
        }
        (0..rows).map(|_| self.read(leaves)).collect()
    }

    fn read(&self, leaves: &mut [Leaf]) -> Result<Value, FormatError> {
        if self.skip_if_below(self.defined, leaves) {
            return Ok(Value::Null);
        }
        Ok(match &self.kind {
            PartKind::Value => {
                let leaf = &mut leaves[self.leaves.start];
                leaf.next += 1;
                leaf.entries.values.next().ok_or_else(damaged)?
            }
            PartKind::Tuple(parts) => {
                let mut cells = Vec::with_capacity(parts.len());
                for part in parts {
                    cells.push(match part {
                        Some(part) => part.read(leaves)?,
                        None => Value::Null,
                    });
                }
                Value::Tuple(cells.into())
            }
            PartKind::Bag(item, repeat) => {
                let mut bag = BagBuilder::default();
                self.each_item(*repeat, leaves, |leaves| {
                    match item.read(leaves)? {
                        Value::Tuple(cells) => bag.push(cells.iter().cloned()),
                        other => bag.push([other]),
                    }
                    Ok(())
                })?;
                Value::Bag(bag.finish())
            }
            PartKind::Map(entry, repeat) => {
                let mut entries = Vec::new();
                self.each_item(*repeat, leaves, |leaves| {
                    entries.push((entry[0].read(leaves)?.to_string().into(), entry[1].read(leaves)?));
                    Ok(())
                })?;
                Value::Map(entries.into_iter().collect())
            }
        })
    }

    /// Something that is null or empty takes one entry, without a value, in each column beneath it.
    fn skip_if_below(&self, level: i16, leaves: &mut [Leaf]) -> bool {
        let is_below = leaves[self.leaves.start].definition() < level;
        if is_below {
            for leaf in &mut leaves[self.leaves.clone()] {
                leaf.next += 1;
            }
        }
        is_below
    }

    fn each_item(
        &self,
        repeat: Repeat,
        leaves: &mut [Leaf],
        mut read_item: impl FnMut(&mut [Leaf]) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        if self.skip_if_below(repeat.filled, leaves) {
            return Ok(());
        }
        read_item(leaves)?;
        while leaves[self.leaves.start].repetition() == repeat.repetition {
            read_item(leaves)?;
        }
        Ok(())
    }
}
