//! BinStorage: each row is a mark and a tuple, and each value is its type's number and big-endian data.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use num_bigint::BigInt;
use snout_data::{Bag, DateTime, Field, Map, Schema, Tuple, Type, Value, decimal_text, parse_big_decimal};
use snout_functions::storage::Format;

use crate::registry::FormatCode;
use crate::stored_schema::{MOST_BYTES, SchemaRequest, from_first_file};
use crate::type_codes::{self, BIG_CHARARRAY, NULL, TUPLE};
use crate::{
    Compression, FileError, FileFormat, FormatError, InputFile, LoadSite, Loader, Output, RecordFormat, RowReader,
    StoreSite, Storer,
};

pub(super) const FORMATS: &[FormatCode] =
    &[FormatCode::of(Format::BinStorage).loads(loader).stores(storer).reads_schema(stored_schema)];

const ROW_MARK: [u8; 3] = [1, 2, 3];
const DEEPEST: usize = 100;
const MILLIS_PER_MINUTE: i64 = 60_000;

fn storer(_site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    Ok(Storer::Records(Box::new(BinaryWriter)))
}

struct BinaryWriter;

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
    for cell in cells {
        write_value(cell, out);
    }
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
            for row in bag.rows() {
                write_tuple(row, out);
            }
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

struct BinaryFiles {
    /// The columns that the LOAD casts, if no caster is named. A bytearray in one of them fails the job.
    uncastable: Vec<usize>,
}

/// See the conformance case storage-more/binstorage-bytearray-without-a-caster.
fn loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let mut uncastable = Vec::new();
    if let Some(caster) = site.options.first() {
        let caster = caster.trim_start_matches("org.apache.pig.builtin.");
        if caster != "Utf8StorageConverter" {
            return Err(FormatError::Unsupported(format!("snout cannot cast with {caster}")));
        }
    } else if let Some(schema) = site.schema {
        for (index, field) in schema.iter().enumerate() {
            if site.needs(index) && !matches!(field.ty, Type::Bytearray | Type::Unset) {
                uncastable.push(index);
            }
        }
    }
    Ok(Loader::Files(Box::new(BinaryFiles { uncastable })))
}

impl FileFormat for BinaryFiles {
    fn open(&self, _file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        Ok(Box::new(BinaryReader::new(bytes, self.uncastable.clone())))
    }
}

/// Pig takes the types of the first row for the schema. See the conformance case
/// storage-more/binstorage-schema-from-first-row.
fn stored_schema(request: &SchemaRequest<'_>) -> Result<Option<Schema>, FileError> {
    from_first_file(request.files, request.path, request.folder, first_row_schema)
}

fn first_row_schema(file: &InputFile) -> Result<Option<Schema>, FormatError> {
    let mut reader = BinaryReader::new(Box::new(file.open()?.take(MOST_BYTES)), Vec::new());
    let mut row = Vec::new();
    Ok(if reader.read(&mut row)? { Some(schema_of(&row)) } else { None })
}

fn schema_of(row: &[Value]) -> Schema {
    row.iter().map(type_of).map(Field::unnamed).collect()
}

fn type_of(value: &Value) -> Type {
    match value {
        Value::Tuple(tuple) if tuple.is_empty() => Type::Tuple(None),
        Value::Tuple(tuple) => Type::Tuple(Some(schema_of(tuple))),
        Value::Bag(bag) => match bag.rows().next() {
            Some(first) if bag.rows().all(|row| row.len() == first.len()) => Type::bag_of(Some(schema_of(first))),
            _ => Type::bag_of(None),
        },
        Value::Null => Type::Bytearray,
        _ => type_codes::type_of(value.type_code()).unwrap_or(Type::Unset),
    }
}

struct BinaryReader {
    input: BufReader<Box<dyn Read + Send>>,
    uncastable: Vec<usize>,
    buffer: Vec<u8>,
}

fn damaged(cause: &str) -> io::Error {
    io::Error::other(format!("the BinStorage data is damaged: {cause}"))
}

fn chararray(bytes: &[u8]) -> Value {
    Value::Chararray(String::from_utf8_lossy(bytes).as_ref().into())
}

impl BinaryReader {
    fn new(bytes: Box<dyn Read + Send>, uncastable: Vec<usize>) -> BinaryReader {
        BinaryReader { input: BufReader::with_capacity(1 << 16, bytes), uncastable, buffer: Vec::new() }
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// The buffer grows only as bytes arrive, so a false size costs no memory.
    fn bytes(&mut self, size: u64) -> io::Result<&[u8]> {
        self.buffer.clear();
        let whole = self.input.by_ref().take(size).read_to_end(&mut self.buffer)? as u64 == size;
        if whole { Ok(&self.buffer) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn count(&mut self) -> io::Result<u64> {
        Ok(u32::from_be_bytes(self.array()?).into())
    }

    fn sized(&mut self) -> io::Result<&[u8]> {
        let size = self.count()?;
        self.bytes(size)
    }

    fn value(&mut self, depth: usize) -> io::Result<Value> {
        let [code] = self.array()?;
        let ty = match code {
            NULL => return Ok(Value::Null),
            BIG_CHARARRAY => return self.sized().map(chararray),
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
                chararray(self.bytes(size.into())?)
            }
            Some(Type::Tuple(_)) => {
                let mut cells = Vec::new();
                self.cells(depth + 1, &mut cells)?;
                Value::Tuple(cells.into())
            }
            Some(Type::Bag(_)) => Value::Bag(self.bag(depth + 1)?),
            Some(Type::Map(_)) => Value::Map(self.map(depth + 1)?),
            _ => return Err(damaged(&format!("{code} is not the number of a type"))),
        })
    }

    /// Reads a count and that many values.
    fn cells(&mut self, depth: usize, cells: &mut Vec<Value>) -> io::Result<()> {
        for _ in 0..self.count()? {
            cells.push(self.value(depth)?);
        }
        Ok(())
    }

    fn bag(&mut self, depth: usize) -> io::Result<Bag> {
        let count = u64::from_be_bytes(self.array()?);
        (0..count).map(|_| self.tuple(depth)).collect()
    }

    fn map(&mut self, depth: usize) -> io::Result<Map> {
        let mut entries = Vec::new();
        for _ in 0..self.count()? {
            let key = self.value(depth)?.to_string();
            entries.push((key.into(), self.value(depth)?));
        }
        Ok(entries.into_iter().collect())
    }

    fn tuple(&mut self, depth: usize) -> io::Result<Tuple> {
        match self.value(depth)? {
            Value::Tuple(tuple) => Ok(tuple),
            _ => Err(damaged("a bag holds something other than tuples")),
        }
    }

    /// Skips to the end of the next mark, as Pig's `BinStorageRecordReader` does.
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

impl RowReader for BinaryReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        if !self.find_row()? {
            return Ok(false);
        }
        if let Err(error) = self.cells(0, row) {
            let is_cut_short = error.kind() == io::ErrorKind::UnexpectedEof;
            return Err(FormatError::Io(if is_cut_short { damaged("it ends inside a row") } else { error }));
        }
        for &index in &self.uncastable {
            if let Some(Value::Bytearray(_)) = row.get(index) {
                return Err(FormatError::Invalid(format!(
                    "${index} was stored as a bytearray, which only BinStorage('Utf8StorageConverter') can cast"
                )));
            }
        }
        Ok(true)
    }
}
