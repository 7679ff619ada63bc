//! Reads a column that has one entry in each row, in the form in which the executor keeps such columns.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use snout_data::batch::{Column, ColumnBuilder, NumberKind, Numbers, word_of};
use snout_data::{Type, Value};

use super::damaged;
use super::dictionary::{ChunkReader, Gives};
use super::values::{ColumnChunk, Conversion, Stored};
use crate::FormatError;
use crate::formats::file_set::OpenFile;

impl Conversion {
    /// An entry is null below the definition level `defined`.
    pub(super) fn read_flat(
        &self,
        reader: &mut ChunkReader,
        rows: usize,
        defined: i16,
        file: &OpenFile,
    ) -> Result<Column, FormatError> {
        let wanted = Wanted { rows, defined };
        match (&mut reader.values, &reader.gives) {
            (_, Gives::Nothing) => Ok(Column::Constant(Value::Boolean(true))),
            (ColumnReader::Int32ColumnReader(positions), Gives::Positions(dictionary)) => {
                let Stored { values, definitions, .. } = Stored::read(positions, rows)?;
                let positions = values.into_iter().map(|position| position as u32).collect();
                let positions = wanted.with_nulls(positions, &definitions, u32::MAX)?;
                self.as_wanted(dictionary.entries.take_or_null(&positions, dictionary.len), rows, file)
            }
            (reader, _) if !self.is_as_stored(file) => self.read_values(reader, wanted, file),
            (ColumnReader::Int32ColumnReader(reader), _) => wanted.numbers(reader, NumberKind::Int, i64::from),
            (ColumnReader::Int64ColumnReader(reader), _) => wanted.numbers(reader, NumberKind::Long, |long| long),
            (ColumnReader::DoubleColumnReader(reader), _) => wanted.numbers(reader, NumberKind::Double, word_of),
            (ColumnReader::ByteArrayColumnReader(reader), _) => {
                let Stored { values, definitions, .. } = Stored::read(reader, rows)?;
                let mut column = ColumnBuilder::default();
                for string in wanted.with_nulls(values.iter().map(Some).collect(), &definitions, None)? {
                    match string {
                        Some(string) => column.push_bytearray(string.data()),
                        None => column.push_null(),
                    }
                }
                self.as_wanted(column.finish(), rows, file)
            }
            (reader, _) => self.read_values(reader, wanted, file),
        }
    }

    fn read_values(&self, reader: &mut ColumnReader, wanted: Wanted, file: &OpenFile) -> Result<Column, FormatError> {
        let ColumnChunk { values, definitions, .. } = self.read(reader, wanted.rows, file)?;
        Ok(wanted.with_nulls(values.collect(), &definitions, Value::Null)?.into())
    }

    /// Turns bytearrays into chararrays, if those are asked for.
    fn as_wanted(&self, strings: Column, rows: usize, file: &OpenFile) -> Result<Column, FormatError> {
        match strings {
            _ if self.wanted == Type::Bytearray => Ok(strings),
            Column::Bytearrays(strings) if strings.buffer.text().is_some() => Ok(Column::Chararrays(strings)),
            _ => (0..rows)
                .map(|row| match strings.value(row) {
                    Value::Bytearray(bytes) => self.of_bytes(&bytes, file),
                    null => Ok(null),
                })
                .collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Wanted {
    rows: usize,
    defined: i16,
}

impl Wanted {
    /// A file stores no values for nulls, so this puts `null` in their places.
    fn with_nulls<T: Clone>(self, values: Vec<T>, definitions: &[i16], null: T) -> Result<Vec<T>, FormatError> {
        if values.len() == self.rows {
            return Ok(values);
        }
        let is_defined = |level: &i16| *level >= self.defined;
        if definitions.len() != self.rows
            || definitions.iter().filter(|level| is_defined(level)).count() != values.len()
        {
            return Err(damaged());
        }
        let mut values = values.into_iter();
        let cell = |level| if is_defined(level) { values.next() } else { None }.unwrap_or_else(|| null.clone());
        Ok(definitions.iter().map(cell).collect())
    }

    fn numbers<D: DataType>(
        self,
        reader: &mut ColumnReaderImpl<D>,
        kind: NumberKind,
        word: impl Fn(D::T) -> i64,
    ) -> Result<Column, FormatError> {
        let Stored { values, definitions, .. } = Stored::read(reader, self.rows)?;
        let words = values.into_iter().map(word);
        if words.len() == self.rows {
            return Ok(Numbers::without_nulls(kind, words.collect()).into());
        }
        let words = self.with_nulls(words.map(Some).collect(), &definitions, None)?;
        Ok(Numbers::from_fn(kind, self.rows, |row| words[row]).into())
    }
}
