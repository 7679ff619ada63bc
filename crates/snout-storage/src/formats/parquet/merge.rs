//! The one schema of a LOAD's Parquet files, which has the columns of all of them.

use std::collections::HashMap;

use rayon::prelude::*;
use snout_data::{Schema, Type};

use super::columns::{Column, Primitive, Shape, columns_of, pig_schema};
use super::footer::read_schema;
use crate::formats::file_set::{Typing, column_path};
use crate::stored_schema::in_file;
use crate::{FileError, InputFile};

/// The footers of this many files are in memory at once.
const FILES_AT_ONCE: usize = 256;

/// Fails, as Pig does, where two files give one column different types. Empty files are passed over.
pub(crate) fn merged_schema(inputs: &[InputFile], typing: Typing) -> Result<Option<Schema>, FileError> {
    let inputs: Vec<&InputFile> = inputs.iter().filter(|input| input.size > 0).collect();
    let (merger, mut merged, mut previous) = (Merger { inputs: &inputs, typing }, Vec::new(), None);
    for (first, chunk) in (0..).step_by(FILES_AT_ONCE).zip(inputs.chunks(FILES_AT_ONCE)) {
        let roots: Vec<_> = chunk.par_iter().map(|input| read_schema(input).map_err(in_file(input))).collect();
        for (file, root) in (first..).zip(roots) {
            let root = root?;
            if previous.as_ref() != Some(&root) {
                merger.fields(&mut merged, columns_of(&root, typing, file), "")?;
                previous = Some(root);
            }
        }
    }
    Ok(previous.map(|_| pig_schema(&merged, typing)))
}

struct Merger<'a> {
    inputs: &'a [&'a InputFile],
    typing: Typing,
}

impl Merger<'_> {
    fn fields(&self, merged: &mut Vec<Column>, more: Vec<Column>, path: &str) -> Result<(), FileError> {
        // The names of a table's columns have no case.
        let key = |name: &str| if self.typing == Typing::Table { name.to_ascii_lowercase() } else { name.to_owned() };
        let positions: HashMap<String, usize> = merged.iter().map(|column| key(&column.name)).zip(0..).collect();
        for column in more {
            match positions.get(&key(&column.name)) {
                Some(position) => {
                    let path = column_path(path, &column.name);
                    self.column(&mut merged[*position], column, &path)?;
                }
                None => merged.push(column),
            }
        }
        Ok(())
    }

    fn column(&self, merged: &mut Column, other: Column, path: &str) -> Result<(), FileError> {
        if self.typing == Typing::Table {
            if holds(&merged.shape, &other.shape) {
                return Ok(());
            }
            if holds(&other.shape, &merged.shape) {
                (merged.shape, merged.file) = (other.shape, other.file);
                return Ok(());
            }
        }
        match (&mut merged.shape, other.shape) {
            (Shape::Leaf(known, _), Shape::Leaf(primitive, _)) if known.is_same_as(&primitive) => Ok(()),
            (Shape::Group(known), Shape::Group(fields)) => self.fields(known, fields, path),
            (Shape::List(known, _), Shape::List(item, _))
                if known.name == item.name || self.typing == Typing::Table =>
            {
                self.column(known, *item, path)
            }
            (Shape::Map(known, _), Shape::Map(entry, _)) => {
                let [key, value] = *entry;
                self.column(&mut known[0], key, &column_path(path, "key"))?;
                self.column(&mut known[1], value, &column_path(path, "value"))
            }
            (known, shape) => {
                let (file, other_file) =
                    (self.inputs[merged.file].path.display(), self.inputs[other.file].path.display());
                let remedy = match self.typing {
                    Typing::Files => "; load the files separately, or give ParquetLoader a schema that suits both",
                    Typing::Table => "",
                };
                Err(FileError::Invalid(format!("`{path}` is {known} in {file}, but {shape} in {other_file}{remedy}")))
            }
        }
    }
}

/// Whether a table's column of one shape can hold every value of the other, as after a change of its type.
fn holds(wide: &Shape, narrow: &Shape) -> bool {
    let in_table = |primitive: &Primitive| primitive.pig_type(Typing::Table);
    match (wide, narrow) {
        (_, Shape::Leaf(narrow, _)) if narrow.is_always_null => true,
        (Shape::Leaf(wide, _), Shape::Leaf(narrow, _)) if !wide.is_always_null => {
            match (in_table(wide), in_table(narrow)) {
                (Type::Long, Type::Int) | (Type::Double, Type::Int | Type::Float) => true,
                (wide, narrow) => wide == narrow,
            }
        }
        _ => false,
    }
}
