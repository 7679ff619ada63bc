//! BinStorage: each row is a mark and a tuple, and each value is its type's number and big-endian data.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use num_bigint::BigInt;
use snout_data::{DateTime, Field, Schema, Tuple, Type, Value, decimal_text, parse_big_decimal};

use crate::type_codes::{self, BIG_CHARARRAY, NULL, TUPLE};
use crate::{Compression, FileFormat, FormatError, InputFile, LoadSite, Output, RecordFormat, RowReader};

const ROW_MARK: [u8; 3] = [1, 2, 3];
const DEEPEST: usize = 100;
const MILLIS_PER_MINUTE: i64 = 60_000;

pub(crate) struct BinaryWriter;

impl RecordFormat for BinaryWriter {
    fn compression(&self, _output: &Output) -> Option<Compression> {
        None
    }

    fn write(&self, row: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError> {
        out.extend(ROW_MARK);
        write_tuple(row, out);
        Ok(())
    }
}

fn write_tuple(cells: &[Value], out: &mut Vec<u8>) {
    out.push(TUPLE);
    out.extend((cells.len() as u32).to_be_bytes());
    cells.iter().for_each(|cell| write_value(cell, out));
}

fn write_sized(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend((bytes.len() as u32).to_be_bytes());
    out.extend_from_slice(bytes);
}

fn write_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Tuple(tuple) => return write_tuple(tuple, out),
        Value::Chararray(text) if text.len() >= u16::MAX.into() => {
            out.push(BIG_CHARARRAY);
            return write_sized(text.as_bytes(), out);
        }
        _ => out.push(value.type_code()),
    }
    match value {
        Value::Null | Value::Tuple(_) => {}
        Value::Boolean(truth) => out.push((*truth).into()),
        Value::Int(number) => out.extend(number.to_be_bytes()),
        Value::Long(number) => out.extend(number.to_be_bytes()),
        Value::Float(number) => out.extend(number.to_be_bytes()),
        Value::Double(number) => out.extend(number.to_be_bytes()),
        Value::BigInteger(number) => write_sized(&number.to_signed_bytes_be(), out),
        Value::BigDecimal(number) => write_sized(decimal_text(number).as_bytes(), out),
        Value::Bytearray(bytes) => write_sized(bytes, out),
        Value::DateTime(instant) => {
            out.extend(instant.millis.to_be_bytes());
            out.extend(((instant.offset_millis() / MILLIS_PER_MINUTE) as i16).to_be_bytes());
        }
        Value::Chararray(text) => {
            out.extend((text.len() as u16).to_be_bytes());
            out.extend_from_slice(text.as_bytes());
        }
        Value::Bag(bag) => {
            out.extend((bag.len() as u64).to_be_bytes());
            bag.rows().for_each(|row| write_tuple(row, out));
        }
        Value::Map(map) => {
            out.extend((map.len() as u32).to_be_bytes());
            for (key, value) in map.in_java_order() {
                write_value(&Value::Chararray(key.clone()), out);
                write_value(value, out);
            }
        }
    }
}

pub(crate) struct BinaryFiles {
    /// The columns that the LOAD casts, if no caster is named. A bytearray in one of them fails the job.
    uncastable: Vec<usize>,
}

impl BinaryFiles {
    pub(crate) fn new(site: &LoadSite<'_>) -> Result<BinaryFiles, FormatError> {
        match site.options.first().map(|caster| caster.trim_start_matches("org.apache.pig.builtin.")) {
            Some("Utf8StorageConverter") => Ok(BinaryFiles { uncastable: Vec::new() }),
            Some(caster) => Err(FormatError::Unsupported(format!("snout cannot cast with {caster}"))),
            None => {
                let fields = site.schema.into_iter().flat_map(|schema| schema.iter().enumerate());
                let cast = fields
                    .filter(|(index, field)| site.needs(*index) && !matches!(field.ty, Type::Bytearray | Type::Unset));
                Ok(BinaryFiles { uncastable: cast.map(|(index, _)| index).collect() })
            }
        }
    }
}

impl FileFormat for BinaryFiles {
    fn open(&self, _file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        Ok(Box::new(Reader::new(bytes, self.uncastable.clone())))
    }
}

/// The types of the first row, which Pig takes for the schema. Only the first `limit` bytes are read.
pub(crate) fn first_row_schema(file: &InputFile, limit: u64) -> Result<Option<Schema>, FormatError> {
    let mut row = Vec::new();
    Ok(Reader::new(Box::new(file.open()?.take(limit)), Vec::new()).read(&mut row)?.then(|| schema_of(&row)))
}

fn schema_of(row: &[Value]) -> Schema {
    let type_of = |value: &Value| match value {
        Value::Tuple(tuple) => Type::Tuple((!tuple.is_empty()).then(|| schema_of(tuple))),
        Value::Bag(bag) => {
            let first = bag.rows().next().map(schema_of);
            Type::bag_of(first.filter(|first| bag.rows().all(|row| row.len() == first.len())))
        }
        Value::Null => Type::Bytearray,
        _ => type_codes::type_of(value.type_code()).unwrap_or(Type::Unset),
    };
    row.iter().map(|value| Field::unnamed(type_of(value))).collect()
}

struct Reader {
    input: BufReader<Box<dyn Read + Send>>,
    uncastable: Vec<usize>,
    buffer: Vec<u8>,
}

fn damaged(cause: &str) -> io::Error {
    io::Error::other(format!("the BinStorage data is damaged: {cause}"))
}

impl Reader {
    fn new(bytes: Box<dyn Read + Send>, uncastable: Vec<usize>) -> Reader {
        Reader { input: BufReader::with_capacity(1 << 16, bytes), uncastable, buffer: Vec::new() }
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }

    /// The buffer grows only as bytes arrive, so a false size costs no memory.
    fn bytes(&mut self, size: u64) -> io::Result<&[u8]> {
        self.buffer.clear();
        let whole = self.input.by_ref().take(size).read_to_end(&mut self.buffer)? as u64 == size;
        if whole { Ok(&self.buffer) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn count(&mut self) -> io::Result<u64> {
        self.array().map(|bytes| u32::from_be_bytes(bytes).into())
    }

    fn sized(&mut self) -> io::Result<&[u8]> {
        self.count().and_then(|size| self.bytes(size))
    }

    fn value(&mut self, depth: usize) -> io::Result<Value> {
        let text = |bytes: &[u8]| Value::Chararray(String::from_utf8_lossy(bytes).as_ref().into());
        let [code] = self.array()?;
        let ty = match code {
            NULL => return Ok(Value::Null),
            BIG_CHARARRAY => return self.sized().map(text),
            _ if depth > DEEPEST => return Err(damaged(&format!("it is nested more than {DEEPEST} deep"))),
            _ => type_codes::type_of(code),
        };
        Ok(match ty {
            Some(Type::Boolean) => Value::Boolean(self.array()? != [0]),
            Some(Type::Int) => Value::Int(i32::from_be_bytes(self.array()?)),
            Some(Type::Long) => Value::Long(i64::from_be_bytes(self.array()?)),
            Some(Type::Float) => Value::Float(f32::from_be_bytes(self.array()?)),
            Some(Type::Double) => Value::Double(f64::from_be_bytes(self.array()?)),
            Some(Type::BigInteger) => Value::BigInteger(Arc::new(BigInt::from_signed_bytes_be(self.sized()?))),
            Some(Type::BigDecimal) => {
                let number = parse_big_decimal(&String::from_utf8_lossy(self.sized()?));
                Value::BigDecimal(Arc::new(number.ok_or_else(|| damaged("a bigdecimal is not a number"))?))
            }
            Some(Type::DateTime) => {
                let (millis, minutes) = (i64::from_be_bytes(self.array()?), i16::from_be_bytes(self.array()?));
                let instant = DateTime::at_offset(millis, i64::from(minutes) * MILLIS_PER_MINUTE);
                Value::DateTime(instant.ok_or_else(|| damaged("a time zone is more than a day from UTC"))?)
            }
            Some(Type::Bytearray) => Value::Bytearray(self.sized()?.into()),
            Some(Type::Chararray) => {
                let size = u16::from_be_bytes(self.array()?);
                text(self.bytes(size.into())?)
            }
            Some(Type::Tuple(_)) => {
                Value::Tuple((0..self.count()?).map(|_| self.value(depth + 1)).collect::<Result<_, _>>()?)
            }
            Some(Type::Bag(_)) => Value::Bag(
                (0..u64::from_be_bytes(self.array()?)).map(|_| self.tuple(depth + 1)).collect::<Result<_, _>>()?,
            ),
            Some(Type::Map(_)) => {
                let entries =
                    (0..self.count()?).map(|_| Ok((self.value(depth + 1)?.to_string().into(), self.value(depth + 1)?)));
                Value::Map(entries.collect::<io::Result<_>>()?)
            }
            _ => return Err(damaged(&format!("{code} is not the number of a type"))),
        })
    }

    fn tuple(&mut self, depth: usize) -> io::Result<Tuple> {
        match self.value(depth)? {
            Value::Tuple(tuple) => Ok(tuple),
            _ => Err(damaged("a bag holds something other than tuples")),
        }
    }

    /// Skips to the end of the next mark, as Pig does.
    fn find_row(&mut self) -> io::Result<bool> {
        let mut last = [0; 4];
        while last[..3] != ROW_MARK || last[3] != TUPLE {
            let Some(&byte) = self.input.fill_buf()?.first() else { return Ok(false) };
            self.input.consume(1);
            last = [last[1], last[2], last[3], byte];
        }
        Ok(true)
    }
}

impl RowReader for Reader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        if !self.find_row()? {
            return Ok(false);
        }
        let cells =
            self.count().and_then(|count| (0..count).try_for_each(|_| self.value(0).map(|cell| row.push(cell))));
        cells.map_err(|error| {
            if error.kind() == io::ErrorKind::UnexpectedEof { damaged("it ends inside a row") } else { error }
        })?;
        match self.uncastable.iter().find(|index| matches!(row.get(**index), Some(Value::Bytearray(_)))) {
            Some(index) => Err(FormatError::Invalid(format!(
                "${index} was stored as a bytearray, which only BinStorage('Utf8StorageConverter') can cast"
            ))),
            None => Ok(true),
        }
    }
}
