//! The values of one Parquet column as one of Pig's types. See parquet-pig's TupleConverter.

use std::sync::Arc;

use bigdecimal::BigDecimal;
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int96};
use snout_data::{DateTime, Type, Value, cast, cast_bytes, java_double, java_float, parse_big_decimal, parse_boolean};

use super::columns::Primitive;
use super::damaged;
use crate::FormatError;
use crate::formats::file_set::{OpenFile, Typing, too_narrow};
use crate::formats::lossless::number_as;
use crate::formats::measure::Measure;

/// The most digits of a decimal that Pig reads by way of a double.
const MOST_DIGITS_THROUGH_DOUBLE: i32 = 18;

/// The values and levels of some whole rows of one column.
#[derive(Default)]
pub(super) struct ColumnChunk {
    /// These leave out the nulls.
    pub(super) values: std::vec::IntoIter<Value>,
    /// Either list is empty if all its levels are 0.
    pub(super) definitions: Vec<i16>,
    pub(super) repetitions: Vec<i16>,
}

#[derive(Clone)]
pub(super) struct Conversion {
    pub(super) column: String,
    pub(super) stored: Primitive,
    pub(super) wanted: Type,
}

impl Conversion {
    /// Whether dates, times and decimals are given as such, rather than as what they are stored as.
    fn interprets(&self, file: &OpenFile) -> bool {
        let is_decimal = self.stored.precision.is_some();
        match (file.set.typing, &self.wanted) {
            (Typing::Table, Type::DateTime) => self.stored.pig_type(Typing::Table) == Type::DateTime,
            (Typing::Table, _) => is_decimal,
            (Typing::Files, Type::BigDecimal) => {
                is_decimal && !matches!(self.stored.physical, Physical::INT32 | Physical::INT64)
            }
            (Typing::Files, _) => false,
        }
    }

    /// Whether each value is given just as it is stored, provided that text is UTF-8.
    pub(super) fn is_as_stored(&self, file: &OpenFile) -> bool {
        let is_same_type = matches!(
            (self.stored.physical, &self.wanted),
            (Physical::INT32, Type::Int)
                | (Physical::INT64, Type::Long)
                | (Physical::DOUBLE, Type::Double)
                | (Physical::BYTE_ARRAY, Type::Chararray | Type::Bytearray)
        );
        let is_unsigned = matches!(self.stored.annotation, ConvertedType::UINT_32 | ConvertedType::UINT_64);
        is_same_type && !is_unsigned && !self.interprets(file)
    }

    /// Gives the errors and warnings that follow from the column's type, before any value is read.
    pub(super) fn announce(&self, file: &OpenFile) -> Result<(), FormatError> {
        let column = &self.column;
        if self.interprets(file) {
            return Ok(());
        }
        match (self.stored.physical, self.stored.measure) {
            (Physical::INT96, _) => file.warn(format!(
                "`{column}` is an INT96 timestamp, which Pig loads as its 12 stored bytes and not as a datetime; decode \
                 them with a function, or write the column as an INT64 timestamp"
            )),
            (Physical::INT32 | Physical::INT64, Some(Measure::Decimal { scale: scale @ 1.. })) => file.warn(format!(
                "`{column}` is a decimal that is stored as an integer, which Pig loads without its decimal point; divide \
                 it by 1e{scale}"
            )),
            (Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY, Some(Measure::Decimal { .. })) => file.warn(format!(
                "`{column}` is a decimal, which Pig loads as its stored bytes here; request it as a bigdecimal in \
                 ParquetLoader's schema"
            )),
            _ => {}
        }
        match self.stored.measure {
            Some(measure) => file.agree_on_measure(column, measure),
            None => Ok(()),
        }
    }

    /// Reads the entries of this many rows.
    pub(super) fn read(
        &self,
        reader: &mut ColumnReader,
        rows: usize,
        file: &OpenFile,
    ) -> Result<ColumnChunk, FormatError> {
        let bytes = |bytes: &[u8]| self.of_bytes(bytes, file);
        let plain = |value: Value| self.of_plain(value, file);
        let is_as_stored = self.is_as_stored(file);
        match reader {
            ColumnReader::Int32ColumnReader(reader) if is_as_stored => numbers(reader, rows, Value::Int),
            ColumnReader::Int64ColumnReader(reader) if is_as_stored => numbers(reader, rows, Value::Long),
            ColumnReader::DoubleColumnReader(reader) if is_as_stored => numbers(reader, rows, Value::Double),
            ColumnReader::BoolColumnReader(reader) => entries(reader, rows, |truth| plain(Value::Boolean(*truth))),
            ColumnReader::FloatColumnReader(reader) => entries(reader, rows, |number| plain(Value::Float(*number))),
            ColumnReader::DoubleColumnReader(reader) => entries(reader, rows, |number| plain(Value::Double(*number))),
            ColumnReader::Int32ColumnReader(reader) => entries(reader, rows, |number| match self.stored.annotation {
                ConvertedType::UINT_32 if *number < 0 => self.of_unsigned(Value::Long((*number as u32).into()), file),
                _ => plain(Value::Int(*number)),
            }),
            ColumnReader::Int64ColumnReader(reader) => entries(reader, rows, |number| match self.stored.annotation {
                ConvertedType::UINT_64 if *number < 0 => {
                    self.of_unsigned(Value::BigInteger(Arc::new((*number as u64).into())), file)
                }
                _ => plain(Value::Long(*number)),
            }),
            ColumnReader::Int96ColumnReader(reader) => entries(reader, rows, |time| self.of_int96(time, file)),
            ColumnReader::ByteArrayColumnReader(reader) => entries(reader, rows, |array| bytes(array.data())),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => entries(reader, rows, |array| bytes(array.data())),
        }
    }

    /// An unsigned number that is too large for the signed type of its size, which Pig reads as negative.
    fn of_unsigned(&self, number: Value, file: &OpenFile) -> Result<Value, FormatError> {
        let column = &self.column;
        let Some(value) = self.converted(&number, file) else {
            let wider = if matches!(number, Value::Long(_)) { "long" } else { "chararray" };
            return Err(FormatError::Invalid(format!(
                "`{column}` is unsigned and holds {number}, which the type {} cannot hold and Pig would read as negative; \
                 request it as a {wider}, as in ParquetLoader('{column}:{wider}')",
                self.wanted.keyword()
            )));
        };
        if file.set.typing == Typing::Files {
            file.warn(format!(
                "`{column}` is unsigned, and Pig reads its largest values as negative; snout keeps them"
            ));
        }
        Ok(value)
    }

    fn of_int96(&self, time: &Int96, file: &OpenFile) -> Result<Value, FormatError> {
        if self.interprets(file) {
            return Ok(Value::DateTime(DateTime { millis: time.to_millis(), zone: file.set.zone.clone() }));
        }
        let bytes: Vec<u8> = time.data().iter().flat_map(|word| word.to_le_bytes()).collect();
        self.of_bytes(&bytes, file)
    }

    pub(super) fn of_bytes(&self, bytes: &[u8], file: &OpenFile) -> Result<Value, FormatError> {
        if self.stored.measure.is_some() && self.interprets(file) {
            return self.of_plain(Value::Bytearray(bytes.into()), file);
        }
        if self.wanted.is_untyped() {
            return Ok(Value::Bytearray(bytes.into()));
        }
        let text = String::from_utf8_lossy(bytes);
        let value = match self.wanted {
            Type::Chararray => Some(Value::Chararray(text.as_ref().into())),
            Type::Int => text.parse().ok().map(Value::Int),
            Type::Long => text.parse().ok().map(Value::Long),
            Type::Float => java_float(&text).map(Value::Float),
            Type::Double => java_double(&text).map(Value::Double),
            Type::Boolean => parse_boolean(bytes).map(Value::Boolean),
            _ if file.set.typing == Typing::Table => cast_bytes(bytes, &self.wanted, &file.set.zone).ok(),
            _ => None,
        };
        value.ok_or_else(|| self.unreadable(&text))
    }

    fn of_plain(&self, stored: Value, file: &OpenFile) -> Result<Value, FormatError> {
        let value = match self.stored.measure {
            Some(measure) if self.interprets(file) => {
                measure.interpret(&stored, &file.set.zone).ok_or_else(|| self.unreadable(&stored.to_string()))?
            }
            _ => stored,
        };
        match (self.converted(&value, file), &self.wanted) {
            (Some(converted), _) => Ok(converted),
            (None, Type::Int | Type::Long | Type::Float | Type::Double | Type::Boolean) => {
                Err(too_narrow(&self.column, &value, self.wanted.keyword()))
            }
            (None, _) => Err(self.unreadable(&value.to_string())),
        }
    }

    fn converted(&self, value: &Value, file: &OpenFile) -> Option<Value> {
        let is_table = file.set.typing == Typing::Table;
        match (value, &self.wanted) {
            (Value::Int(_), Type::Int)
            | (Value::Long(_), Type::Long)
            | (Value::Boolean(_), Type::Boolean)
            | (Value::DateTime(_), Type::DateTime) => Some(value.clone()),
            (Value::BigDecimal(number), Type::BigDecimal) if !is_table => Some(self.decimal_as_in_pig(number, file)),
            (_, Type::Chararray) => Some(Value::Chararray(value.to_string().into())),
            (Value::Boolean(truth), _) => number_as(&Value::Int((*truth).into()), &self.wanted),
            (_, Type::Boolean) => match number_as(value, &Type::Int)? {
                Value::Int(bit @ (0 | 1)) => Some(Value::Boolean(bit == 1)),
                _ => None,
            },
            // A table's declared schema may have types that ParquetLoader cannot be asked for.
            (_, Type::BigDecimal | Type::DateTime | Type::Bytearray) if is_table => {
                cast(value, &self.wanted, &file.set.zone).ok()
            }
            _ => number_as(value, &self.wanted),
        }
    }

    /// Pig divides a short decimal as a double, so 19.90 becomes 19.9. See the conformance case parquet/decimals.
    fn decimal_as_in_pig(&self, exact: &Arc<BigDecimal>, file: &OpenFile) -> Value {
        let (unscaled, scale) = exact.as_bigint_and_scale();
        if self.stored.precision <= Some(MOST_DIGITS_THROUGH_DOUBLE)
            && let Ok(unscaled) = i64::try_from(&*unscaled)
        {
            let quotient = Value::Double(unscaled as f64 / 10f64.powi(scale as i32));
            match parse_big_decimal(&quotient.to_string()) {
                Some(in_pig) if in_pig == **exact => return Value::BigDecimal(Arc::new(in_pig)),
                _ => file.warn(format!(
                    "`{}` has decimals that Pig rounds to about 16 digits; snout keeps every digit",
                    self.column
                )),
            }
        }
        Value::BigDecimal(exact.clone())
    }

    fn unreadable(&self, text: &str) -> FormatError {
        let Conversion { column, stored, wanted } = self;
        FormatError::Invalid(format!(
            "`{column}` is {stored}, and its value `{}` cannot be loaded as the type {}",
            text.escape_debug(),
            wanted.keyword()
        ))
    }
}

/// As a [`ColumnChunk`], but with the values as the file has them.
pub(super) struct Stored<T> {
    pub(super) values: Vec<T>,
    pub(super) definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl<T> Stored<T> {
    pub(super) fn read<D: DataType<T = T>>(
        reader: &mut ColumnReaderImpl<D>,
        rows: usize,
    ) -> Result<Stored<T>, FormatError> {
        let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::with_capacity(rows));
        let (rows_read, ..) = reader.read_records(rows, Some(&mut definitions), Some(&mut repetitions), &mut values)?;
        if rows_read < rows { Err(damaged()) } else { Ok(Stored { values, definitions, repetitions }) }
    }
}

fn entries<D: DataType>(
    reader: &mut ColumnReaderImpl<D>,
    rows: usize,
    convert: impl Fn(&D::T) -> Result<Value, FormatError>,
) -> Result<ColumnChunk, FormatError> {
    let Stored { values, definitions, repetitions } = Stored::read(reader, rows)?;
    let values = values.iter().map(convert).collect::<Result<Vec<_>, _>>()?;
    Ok(ColumnChunk { values: values.into_iter(), definitions, repetitions })
}

fn numbers<D: DataType>(
    reader: &mut ColumnReaderImpl<D>,
    rows: usize,
    to_value: impl Fn(D::T) -> Value,
) -> Result<ColumnChunk, FormatError> {
    let Stored { values, definitions, repetitions } = Stored::read(reader, rows)?;
    let values: Vec<Value> = values.into_iter().map(to_value).collect();
    Ok(ColumnChunk { values: values.into_iter(), definitions, repetitions })
}

/// Whole pages are passed over without being decompressed.
pub(super) fn skip_rows(reader: &mut ColumnReader, rows: usize) -> Result<(), FormatError> {
    let skipped = match reader {
        ColumnReader::BoolColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int32ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int64ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int96ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::FloatColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::DoubleColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::ByteArrayColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => reader.skip_records(rows),
    };
    if skipped? < rows { Err(damaged()) } else { Ok(()) }
}
