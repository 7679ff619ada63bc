//! ParquetLoader. Dates and times are read as the numbers that they are stored as, as they are in Pig.

use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bigdecimal::BigDecimal;
use jiff::tz::TimeZone;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field as Cell;
use parquet::record::reader::{ReaderIter, TreeBuilder};
use parquet::schema::types::{SchemaDescriptor, Type as Column, TypePtr};
use snout_data::{BagBuilder, DateTime, Field, Schema, Type, Value};

use crate::formats::by_name;
use crate::{FileFormat, FormatError, InputFile, LoadSite, RowReader};

/// The library asserts much of what a damaged file can get wrong.
fn guarded<T>(read: impl FnOnce() -> Result<T, FormatError>) -> Result<T, FormatError> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(FormatError::Invalid("the Parquet file is damaged".into())))
}

fn open(file: &InputFile) -> Result<SerializedFileReader<File>, FormatError> {
    let refusal = |error| FormatError::Invalid(format!("it cannot be read as a Parquet file: {error}"));
    guarded(|| SerializedFileReader::new(File::open(&file.physical)?).map_err(refusal))
}

/// Reads only the file's footer.
pub(crate) fn file_schema(file: &InputFile) -> Result<Schema, FormatError> {
    Ok(schema_of(open(file)?.metadata().file_metadata().schema()))
}

fn schema_of(group: &Column) -> Schema {
    let field =
        |column: &TypePtr| Field::named(column.name(), if repeats(column) { bag_of(column) } else { type_of(column) });
    group.get_fields().iter().map(field).collect()
}

fn repeats(column: &Column) -> bool {
    column.get_basic_info().has_repetition() && column.get_basic_info().repetition() == Repetition::REPEATED
}

fn bag_of(repeated: &Column) -> Type {
    match type_of(repeated) {
        tuple @ Type::Tuple(_) => Type::Bag(Some(Arc::new(Field::named(repeated.name(), tuple)))),
        other => Type::bag_of(Some(Schema::from(vec![Field::named(repeated.name(), other)]))),
    }
}

fn type_of(column: &Column) -> Type {
    let meaning = column.get_basic_info().converted_type();
    if column.is_group() {
        return match (meaning, column.get_fields()) {
            (ConvertedType::LIST, [items]) if repeats(items) => bag_of(items),
            (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, [entries])
                if repeats(entries) && entries.is_group() =>
            {
                Type::map_of(schema_of(entries).get(1).map_or(Type::Bytearray, |value| value.ty.clone()))
            }
            _ => Type::Tuple(Some(schema_of(column))),
        };
    }
    match (meaning, column.get_physical_type()) {
        (ConvertedType::DECIMAL, _) => Type::BigDecimal,
        (ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON, _) => Type::Chararray,
        (_, Physical::BOOLEAN) => Type::Boolean,
        (_, Physical::INT32) => Type::Int,
        (_, Physical::INT64) => Type::Long,
        (_, Physical::INT96) => Type::DateTime,
        (_, Physical::FLOAT) => Type::Float,
        (_, Physical::DOUBLE) => Type::Double,
        (_, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => Type::Bytearray,
    }
}

/// Without its marks for lists and maps, so that the library keeps every level of them, as Pig does.
fn unmarked(column: &TypePtr) -> Result<TypePtr, FormatError> {
    if column.get_basic_info().converted_type() == ConvertedType::INTERVAL {
        return Err(FormatError::Unsupported(format!("snout cannot read the interval column `{}`", column.name())));
    }
    if column.is_primitive() {
        return Ok(column.clone());
    }
    let group = Column::group_type_builder(column.name()).with_repetition(column.get_basic_info().repetition());
    Ok(Arc::new(group.with_fields(column.get_fields().iter().map(unmarked).collect::<Result<_, _>>()?).build()?))
}

#[derive(Clone)]
pub(crate) struct ParquetFiles {
    schema: Schema,
    /// The names of the columns that are read.
    needed: Vec<String>,
}

impl ParquetFiles {
    pub(crate) fn new(site: &LoadSite<'_>) -> Result<ParquetFiles, FormatError> {
        if site.options.get(1).is_some_and(|by_position| by_position.eq_ignore_ascii_case("true")) {
            return Err(FormatError::Unsupported(
                "snout cannot run ParquetLoader with columns taken by position".into(),
            ));
        }
        let fields = site.own_fields("ParquetLoader")?;
        let needed = fields.iter().filter_map(|(field, needed)| Some(field.name().filter(|_| *needed)?.to_string()));
        Ok(ParquetFiles { needed: needed.collect(), schema: fields.into_iter().map(|(field, _)| field).collect() })
    }
}

impl FileFormat for ParquetFiles {
    fn open(&self, file: &InputFile, _bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        let file = open(file)?;
        let columns = file.metadata().file_metadata().schema().get_fields().iter();
        let columns = columns.filter(|column| self.needed.iter().any(|name| name == column.name()));
        let root = Column::group_type_builder("row").with_fields(columns.map(unmarked).collect::<Result<_, _>>()?);
        let columns = Arc::new(SchemaDescriptor::new(Arc::new(root.build()?)));
        Ok(Box::new(ParquetReader { file, columns, schema: self.schema.clone(), next_group: 0, rows: None }))
    }
}

struct ParquetReader {
    file: SerializedFileReader<File>,
    columns: Arc<SchemaDescriptor>,
    schema: Schema,
    next_group: usize,
    rows: Option<ReaderIter>,
}

impl RowReader for ParquetReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        guarded(|| {
            loop {
                if let Some(cells) = self.rows.as_mut().and_then(Iterator::next) {
                    row.append(&mut by_name(cells?.into_columns(), &self.schema, |cell, ty| value(&cell, ty)));
                    return Ok(true);
                }
                if self.next_group == self.file.num_row_groups() {
                    return Ok(false);
                }
                let group = self.file.get_row_group(self.next_group)?;
                self.rows = Some(TreeBuilder::new().as_iter(self.columns.clone(), &*group)?);
                self.next_group += 1;
            }
        })
    }
}

fn tuple(cell: &Cell, fields: Option<&Schema>) -> Vec<Value> {
    match (cell, fields) {
        (Cell::Group(group), Some(fields)) => by_name(group.get_column_iter().collect(), fields, value),
        (Cell::Group(group), None) => group.get_column_iter().map(|(_, cell)| value(cell, &Type::Unset)).collect(),
        _ => vec![value(cell, fields.and_then(|fields| fields.first()).map_or(&Type::Unset, |field| &field.ty))],
    }
}

fn value(cell: &Cell, ty: &Type) -> Value {
    match (cell, ty) {
        (Cell::Group(list), Type::Bag(_) | Type::Map(_)) => {
            list.get_column_iter().next().map_or(Value::Null, |(_, repeated)| value(repeated, ty))
        }
        (Cell::Group(_), _) => Value::Tuple(tuple(cell, ty.fields()).into()),
        (Cell::ListInternal(entries), Type::Map(inner)) => {
            let entries = entries.elements().iter().filter_map(|entry| {
                let Cell::Group(entry) = entry else { return None };
                let mut cells = entry.get_column_iter().map(|(_, cell)| cell);
                let key = value(cells.next()?, &Type::Chararray).to_string();
                let ty = inner.as_ref().map_or(&Type::Unset, |inner| &inner.ty);
                Some((key.into(), cells.next().map_or(Value::Null, |cell| value(cell, ty))))
            });
            Value::Map(entries.collect())
        }
        (Cell::ListInternal(items), _) => {
            let mut bag = BagBuilder::default();
            items.elements().iter().for_each(|item| bag.push(tuple(item, ty.fields())));
            Value::Bag(bag.finish())
        }
        (Cell::TimestampMillis(millis), Type::DateTime) => {
            Value::DateTime(DateTime { millis: *millis, zone: TimeZone::UTC })
        }
        (Cell::Bytes(bytes), Type::Chararray) => {
            Value::Chararray(String::from_utf8_lossy(bytes.data()).as_ref().into())
        }
        (Cell::Str(text), Type::Bytearray) => Value::Bytearray(text.as_bytes().into()),
        _ => simple(cell),
    }
}

fn simple(cell: &Cell) -> Value {
    match cell {
        Cell::Bool(truth) => Value::Boolean(*truth),
        Cell::Byte(number) => Value::Int((*number).into()),
        Cell::Short(number) => Value::Int((*number).into()),
        Cell::UByte(number) => Value::Int((*number).into()),
        Cell::UShort(number) => Value::Int((*number).into()),
        Cell::UInt(number) => Value::Int(*number as i32),
        Cell::Int(number) | Cell::Date(number) | Cell::TimeMillis(number) => Value::Int(*number),
        Cell::ULong(number) => Value::Long(*number as i64),
        Cell::Long(number)
        | Cell::TimeMicros(number)
        | Cell::TimestampMillis(number)
        | Cell::TimestampMicros(number) => Value::Long(*number),
        Cell::Float16(number) => Value::Bytearray(number.to_le_bytes()[..].into()),
        Cell::Float(number) => Value::Float(*number),
        Cell::Double(number) => Value::Double(*number),
        Cell::Decimal(number) => Value::BigDecimal(Arc::new(BigDecimal::new(
            BigInt::from_signed_bytes_be(number.data()),
            number.scale().into(),
        ))),
        Cell::Str(text) => Value::Chararray(text.as_str().into()),
        Cell::Bytes(bytes) => Value::Bytearray(bytes.data().into()),
        Cell::Null | Cell::Group(_) | Cell::ListInternal(_) | Cell::MapInternal(_) => Value::Null,
    }
}
