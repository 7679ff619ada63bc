//! ParquetStorer, which shreds rows into columns with Parquet's definition and repetition levels.

use std::sync::Arc;

use parquet::basic::{Compression, ConvertedType, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{Type as Column, TypePtr};
use snout_data::{Schema, Type, Value};
use snout_functions::properties::Properties;

use crate::formats::lossless::{number_as, require_no_more_than};
use crate::formats::{COMPRESS_OUTPUT, required_schema, reread_names};
use crate::{Folder, FolderFormat, FormatError, PartFile, RowWriter, StoreSite};

/// About how much memory the rows of one group take.
const GROUP_BYTES: usize = 32 << 20;

pub(crate) struct ParquetFolder(TypePtr);

impl ParquetFolder {
    pub(crate) fn new(site: &StoreSite<'_>) -> Result<ParquetFolder, FormatError> {
        let columns = columns(Some(required_schema(site.schema, "ParquetStorer")?), "")?;
        Ok(ParquetFolder(Arc::new(Column::group_type_builder("pig_schema").with_fields(columns).build()?)))
    }
}

fn refusal(name: &str, cause: &str) -> FormatError {
    FormatError::Invalid(format!("ParquetStorer cannot store `{name}`: {cause}"))
}

fn columns(fields: Option<&Schema>, parent: &str) -> Result<Vec<TypePtr>, FormatError> {
    let fields = match fields {
        Some(fields) if !fields.is_empty() => fields,
        _ => return Err(refusal(parent, "its fields are not declared")),
    };
    let mut columns = Vec::with_capacity(fields.len());
    for (field, name) in fields.iter().zip(reread_names(fields)) {
        columns.push(column(&name, &field.ty, Repetition::OPTIONAL)?);
    }
    Ok(columns)
}

fn group(
    name: &str,
    repetition: Repetition,
    mark: ConvertedType,
    fields: Vec<TypePtr>,
) -> Result<TypePtr, FormatError> {
    let builder = Column::group_type_builder(name).with_repetition(repetition).with_converted_type(mark);
    Ok(Arc::new(builder.with_fields(fields).build()?))
}

fn column(name: &str, ty: &Type, repetition: Repetition) -> Result<TypePtr, FormatError> {
    let repeated = |name: &str, fields| group(name, Repetition::REPEATED, ConvertedType::NONE, fields);
    let physical = match ty {
        Type::Boolean => Physical::BOOLEAN,
        Type::Int => Physical::INT32,
        Type::Long => Physical::INT64,
        Type::Float => Physical::FLOAT,
        Type::Double => Physical::DOUBLE,
        Type::Chararray | Type::Bytearray => Physical::BYTE_ARRAY,
        Type::Tuple(fields) => return group(name, repetition, ConvertedType::NONE, columns(fields.as_ref(), name)?),
        Type::Bag(tuple) => {
            let item = tuple.as_ref().and_then(|tuple| tuple.name()).map_or("bag", |name| name.as_str());
            return group(name, repetition, ConvertedType::LIST, vec![repeated(item, columns(ty.fields(), name)?)?]);
        }
        Type::Map(Some(inner)) => {
            let entry =
                vec![column("key", &Type::Chararray, Repetition::REQUIRED)?, column("value", &inner.ty, repetition)?];
            return group(name, repetition, ConvertedType::MAP, vec![repeated("map", entry)?]);
        }
        Type::Map(None) => return Err(refusal(name, "the type of its values is not declared")),
        _ => return Err(refusal(name, &format!("Pig gives a {} no Parquet type", ty.keyword()))),
    };
    let mark = if *ty == Type::Chararray { ConvertedType::UTF8 } else { ConvertedType::NONE };
    Ok(Arc::new(
        Column::primitive_type_builder(name, physical).with_repetition(repetition).with_converted_type(mark).build()?,
    ))
}

impl FolderFormat for ParquetFolder {
    fn create(&self, folder: &mut dyn Folder, part: &str) -> Result<Box<dyn RowWriter>, FormatError> {
        let (compression, ending) = requested_compression(folder.properties())?;
        let settings = Arc::new(WriterProperties::builder().set_compression(compression).build());
        let file =
            SerializedFileWriter::new(folder.create(&format!("{part}{ending}.parquet"))?, self.0.clone(), settings)?;
        let leaves = vec![Leaf::default(); file.schema_descr().num_columns()];
        Ok(Box::new(ParquetWriter { file, root: self.0.clone(), shredder: Shredder { leaves, next: 0, bytes: 0 } }))
    }
}

/// The codec, and what it adds to a file's name. Parquet's own property comes before Hadoop's.
fn requested_compression(properties: &Properties) -> Result<(Compression, &'static str), FormatError> {
    let hadoop_class = match properties.get("mapreduce.output.fileoutputformat.compress.codec") {
        Some(class) if properties.switch(COMPRESS_OUTPUT, false) => class,
        _ => "",
    };
    let hadoop_name = match hadoop_class.rsplit('.').next() {
        Some("SnappyCodec") => "snappy",
        Some("GzipCodec") => "gzip",
        Some("LzoCodec") => "lzo",
        Some("Lz4Codec") => "lz4",
        Some("ZstandardCodec") => "zstd",
        // Parquet ignores a codec that it does not have.
        _ => "uncompressed",
    };
    Ok(match properties.get("parquet.compression").unwrap_or(hadoop_name).to_ascii_lowercase().as_str() {
        "uncompressed" => (Compression::UNCOMPRESSED, ""),
        "snappy" => (Compression::SNAPPY, ".snappy"),
        "gzip" => (Compression::GZIP(Default::default()), ".gz"),
        "lz4" => (Compression::LZ4, ".lz4"),
        "zstd" => (Compression::ZSTD(Default::default()), ".zstd"),
        name @ ("lzo" | "brotli") => {
            return Err(FormatError::Unsupported(format!("snout cannot compress Parquet files with {name}")));
        }
        name => {
            let known = "uncompressed, snappy, gzip, lzo, brotli, lz4 or zstd";
            return Err(FormatError::Invalid(format!("parquet.compression is `{name}`, but Parquet needs {known}")));
        }
    })
}

#[derive(Clone, Default)]
struct Leaf {
    values: Vec<Value>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    repetition: i16,
    /// The number of bags and maps around the value.
    depth: i16,
}

struct Shredder {
    leaves: Vec<Leaf>,
    /// The leaf that takes the next value.
    next: usize,
    bytes: usize,
}

impl Shredder {
    fn row(&mut self, group: &Column, cells: &[Value], levels: Levels) -> Result<(), FormatError> {
        require_no_more_than(group.get_fields().len(), cells).map_err(FormatError::Invalid)?;
        for (index, column) in group.get_fields().iter().enumerate() {
            self.value(column, cells.get(index).unwrap_or(&Value::Null), levels)?;
        }
        Ok(())
    }

    fn value(&mut self, column: &Column, value: &Value, mut levels: Levels) -> Result<(), FormatError> {
        let info = column.get_basic_info();
        levels.definition += i16::from(!value.is_null() && info.repetition() == Repetition::OPTIONAL);
        match (value, info.converted_type()) {
            _ if column.is_primitive() => {
                let leaf = &mut self.leaves[self.next];
                if !value.is_null() {
                    leaf.values.push(value.clone());
                }
                leaf.definitions.push(levels.definition);
                leaf.repetitions.push(levels.repetition);
                self.bytes += size_of::<Value>() + bytes_of(value).map_or(0, <[u8]>::len);
                self.next += 1;
                Ok(())
            }
            (Value::Null, _) => self.row(column, &[], levels),
            (Value::Tuple(cells), ConvertedType::NONE) => self.row(column, cells, levels),
            (Value::Bag(bag), ConvertedType::LIST) => self.repeat(&column.get_fields()[0], bag.rows(), levels),
            (Value::Map(map), ConvertedType::MAP) => {
                let entries = map.entries().map(|(key, value)| [Value::Chararray(key.clone()), value.clone()]);
                self.repeat(&column.get_fields()[0], entries, levels)
            }
            _ => Err(mismatch(column.name(), value)),
        }
    }

    fn repeat(
        &mut self,
        group: &Column,
        rows: impl ExactSizeIterator<Item: AsRef<[Value]>>,
        levels: Levels,
    ) -> Result<(), FormatError> {
        if rows.len() == 0 {
            return self.row(group, &[], levels);
        }
        let (first_leaf, depth) = (self.next, levels.depth + 1);
        for (index, row) in rows.enumerate() {
            self.next = first_leaf;
            let repetition = if index == 0 { levels.repetition } else { depth };
            self.row(group, row.as_ref(), Levels { definition: levels.definition + 1, repetition, depth })?;
        }
        Ok(())
    }
}

fn bytes_of(value: &Value) -> Option<&[u8]> {
    match value {
        Value::Chararray(text) => Some(text.as_bytes()),
        Value::Bytearray(bytes) => Some(bytes),
        _ => None,
    }
}

fn mismatch(name: &str, value: &Value) -> FormatError {
    refusal(name, &format!("the {} `{value}` does not fit its declared type", value.type_name()))
}

struct ParquetWriter {
    file: SerializedFileWriter<Box<dyn PartFile>>,
    root: TypePtr,
    shredder: Shredder,
}

impl ParquetWriter {
    fn write_group(&mut self) -> Result<(), FormatError> {
        let mut group = self.file.next_row_group()?;
        for Leaf { values, definitions, repetitions } in self.shredder.leaves.iter_mut().map(std::mem::take) {
            let Some(mut column) = group.next_column()? else { break };
            macro_rules! write {
                ($writer:ident, $value:ident => $typed:expr) => {{
                    let name = $writer.get_descriptor().name().to_owned();
                    let typed = values.iter().map(|$value| $typed.ok_or_else(|| mismatch(&name, $value)));
                    $writer.write_batch(&typed.collect::<Result<Vec<_>, _>>()?, Some(&definitions), Some(&repetitions))?
                }};
                ($writer:ident, $number:ident) => {
                    write!($writer, value => match number_as(value, &Type::$number) {
                        Some(Value::$number(inner)) => Some(inner),
                        _ => None,
                    })
                };
            }
            match column.untyped() {
                ColumnWriter::BoolColumnWriter(writer) => {
                    write!(writer, value => if let Value::Boolean(truth) = value { Some(*truth) } else { None })
                }
                ColumnWriter::Int32ColumnWriter(writer) => write!(writer, Int),
                ColumnWriter::Int64ColumnWriter(writer) => write!(writer, Long),
                ColumnWriter::FloatColumnWriter(writer) => write!(writer, Float),
                ColumnWriter::DoubleColumnWriter(writer) => write!(writer, Double),
                ColumnWriter::ByteArrayColumnWriter(writer) => {
                    write!(writer, value => bytes_of(value).map(ByteArray::from))
                }
                ColumnWriter::Int96ColumnWriter(_) | ColumnWriter::FixedLenByteArrayColumnWriter(_) => 0,
            };
            column.close()?;
        }
        self.shredder.bytes = 0;
        Ok(group.close().map(drop)?)
    }
}

impl RowWriter for ParquetWriter {
    fn write(&mut self, row: &[Value], _folder: &mut dyn Folder) -> Result<(), FormatError> {
        self.shredder.next = 0;
        self.shredder.row(&self.root, row, Levels::default())?;
        if self.shredder.bytes >= GROUP_BYTES { self.write_group() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>, _folder: &mut dyn Folder) -> Result<(), FormatError> {
        if self.shredder.bytes > 0 {
            self.write_group()?;
        }
        Ok(self.file.into_inner()?.finish()?)
    }
}
