//! The columns of a Parquet file, and the types that Pig gives them. See parquet-pig's PigSchemaConverter.

use std::fmt;
use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit as StoredUnit, Type as Physical};
use parquet::schema::types::Type as StoredType;
use snout_data::{Field, Schema, Type};

use crate::formats::file_set::Typing;
use crate::formats::measure::{Measure, TimeUnit};

#[derive(Clone)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) shape: Shape,
    /// The definition level from which it is not null.
    pub(super) defined: i16,
    /// The position of its file among those of the LOAD.
    pub(super) file: usize,
}

#[derive(Clone)]
pub(super) enum Shape {
    /// With its position among the file's columns of values.
    Leaf(Primitive, usize),
    Group(Vec<Column>),
    /// The column is one item. A group's fields are those of the bag's tuple.
    List(Box<Column>, Repeat),
    /// The columns are a key and a value.
    Map(Box<[Column; 2]>, Repeat),
}

/// The levels of a list or map.
#[derive(Clone, Copy, Default)]
pub(super) struct Repeat {
    /// The definition level from which it is not empty.
    pub(super) filled: i16,
    /// The repetition level of each item after its first.
    pub(super) repetition: i16,
}

#[derive(Clone, PartialEq)]
pub(super) struct Primitive {
    pub(super) physical: Physical,
    pub(super) annotation: ConvertedType,
    pub(super) measure: Option<Measure>,
    /// The length of fixed-length bytes.
    length: Option<i32>,
    /// The number of digits of a decimal.
    pub(super) precision: Option<i32>,
    is_local_time: bool,
    /// Arrow writes such a column where a file has only nulls in it.
    pub(super) is_always_null: bool,
}

pub(super) fn columns_of(root: &StoredType, typing: Typing, file: usize) -> Vec<Column> {
    let is_from_pig = root.name() == "pig_schema";
    ColumnBuilder { typing, file, is_from_pig, leaves: 0 }.fields(root, Repeat::default())
}

struct ColumnBuilder {
    typing: Typing,
    file: usize,
    is_from_pig: bool,
    leaves: usize,
}

fn repeats(stored: &StoredType) -> bool {
    stored.get_basic_info().has_repetition() && stored.get_basic_info().repetition() == Repetition::REPEATED
}

impl Repeat {
    fn deeper(self) -> Repeat {
        Repeat { filled: self.filled + 1, repetition: self.repetition + 1 }
    }
}

impl ColumnBuilder {
    fn fields(&mut self, group: &StoredType, levels: Repeat) -> Vec<Column> {
        group.get_fields().iter().map(|field| self.column(field, levels)).collect()
    }

    /// `levels` are those of the group around it.
    fn column(&mut self, stored: &StoredType, mut levels: Repeat) -> Column {
        levels.filled += i16::from(stored.is_optional() && !repeats(stored));
        let shape = if repeats(stored) { self.list(stored, levels) } else { self.shape(stored, levels) };
        Column { name: stored.name().to_owned(), shape, defined: levels.filled, file: self.file }
    }

    fn shape(&mut self, stored: &StoredType, levels: Repeat) -> Shape {
        if let StoredType::PrimitiveType { type_length, .. } = stored {
            self.leaves += 1;
            return Shape::Leaf(Primitive::of(stored, *type_length), self.leaves - 1);
        }
        match (stored.get_basic_info().converted_type(), stored.get_fields()) {
            (ConvertedType::LIST, [items]) if repeats(items) => self.list(items, levels),
            (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, [entries])
                if repeats(entries)
                    && entries.is_group()
                    && let [key, value] = entries.get_fields() =>
            {
                let levels = levels.deeper();
                Shape::Map(Box::new([self.column(key, levels), self.column(value, levels)]), levels)
            }
            _ => Shape::Group(self.fields(stored, levels)),
        }
    }

    fn list(&mut self, repeated: &StoredType, levels: Repeat) -> Shape {
        let levels = levels.deeper();
        let mut item = Column {
            name: repeated.name().to_owned(),
            shape: self.shape(repeated, levels),
            defined: levels.filled,
            file: self.file,
        };
        // ParquetStorer gives this name to a tuple that has none.
        if self.is_from_pig && item.name == "bag" {
            item.name.clear();
        }
        // ParquetLoader shows the group that wraps each element of a list. A table has no such level.
        if self.typing == Typing::Table
            && item.name == "list"
            && let Shape::Group(fields) = &mut item.shape
            && let [element] = &mut fields[..]
        {
            element.name = "element".into();
            if matches!(element.shape, Shape::Group(_)) {
                item = element.clone();
            }
        }
        Shape::List(Box::new(item), levels)
    }
}

pub(super) fn pig_schema(columns: &[Column], typing: Typing) -> Schema {
    columns.iter().map(|column| column.pig_field(typing)).collect()
}

impl Column {
    fn pig_field(&self, typing: Typing) -> Field {
        let ty = self.pig_type(typing);
        if self.name.is_empty() { Field::unnamed(ty) } else { Field::named(&self.name, ty) }
    }

    pub(super) fn pig_type(&self, typing: Typing) -> Type {
        match &self.shape {
            Shape::Leaf(primitive, _) => primitive.pig_type(typing),
            Shape::Group(fields) => Type::Tuple(Some(pig_schema(fields, typing))),
            Shape::Map(entry, _) => Type::map_of(entry[1].pig_type(typing)),
            Shape::List(item, _) => {
                let field = item.pig_field(typing);
                let is_tuple = matches!(item.shape, Shape::Group(_));
                let tuple = if is_tuple { field } else { Field::named("value", Type::Tuple(Some(vec![field].into()))) };
                Type::Bag(Some(Arc::new(tuple)))
            }
        }
    }
}

impl Primitive {
    fn of(stored: &StoredType, length: i32) -> Primitive {
        let (physical, annotation) = (stored.get_physical_type(), stored.get_basic_info().converted_type());
        let logical = stored.get_basic_info().logical_type_ref();
        let unit_of = |unit: &StoredUnit| match unit {
            StoredUnit::MILLIS => TimeUnit::Millis,
            StoredUnit::MICROS => TimeUnit::Micros,
            StoredUnit::NANOS => TimeUnit::Nanos,
        };
        let measure = match (logical, annotation) {
            (Some(LogicalType::Timestamp(timestamp)), _) => Some(Measure::Timestamp(unit_of(&timestamp.unit))),
            (Some(LogicalType::Time(time)), _) => Some(Measure::Time(unit_of(&time.unit))),
            (_, ConvertedType::TIMESTAMP_MILLIS) => Some(Measure::Timestamp(TimeUnit::Millis)),
            (_, ConvertedType::TIMESTAMP_MICROS) => Some(Measure::Timestamp(TimeUnit::Micros)),
            (_, ConvertedType::TIME_MILLIS) => Some(Measure::Time(TimeUnit::Millis)),
            (_, ConvertedType::TIME_MICROS) => Some(Measure::Time(TimeUnit::Micros)),
            (_, ConvertedType::DATE) => Some(Measure::Date),
            (_, ConvertedType::DECIMAL) => Some(Measure::Decimal { scale: stored.get_scale().max(0) }),
            _ => None,
        };
        Primitive {
            physical,
            // Writers differ in whether they also give a measure its older annotation.
            annotation: if measure.is_some() { ConvertedType::NONE } else { annotation },
            measure,
            length: (physical == Physical::FIXED_LEN_BYTE_ARRAY).then_some(length),
            precision: (annotation == ConvertedType::DECIMAL).then(|| stored.get_precision()),
            is_local_time: matches!(logical, Some(LogicalType::Timestamp(time)) if !time.is_adjusted_to_u_t_c),
            is_always_null: logical == Some(&LogicalType::Unknown),
        }
    }

    pub(super) fn pig_type(&self, typing: Typing) -> Type {
        let in_table = match (self.physical, self.annotation) {
            (Physical::INT96, _) => Some(Type::DateTime),
            (_, ConvertedType::UINT_32) => Some(Type::Long),
            (_, ConvertedType::ENUM | ConvertedType::JSON) => Some(Type::Chararray),
            _ => self.measure.and_then(Measure::type_in_table),
        };
        match (self.physical, in_table) {
            (_, Some(ty)) if typing == Typing::Table => ty,
            (Physical::BOOLEAN, _) => Type::Boolean,
            (Physical::INT32, _) => Type::Int,
            (Physical::INT64, _) => Type::Long,
            (Physical::FLOAT, _) => Type::Float,
            (Physical::DOUBLE, _) => Type::Double,
            (Physical::BYTE_ARRAY, _) if self.annotation == ConvertedType::UTF8 => Type::Chararray,
            (Physical::FIXED_LEN_BYTE_ARRAY, _) if self.precision.is_some() => Type::BigDecimal,
            (Physical::INT96 | Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY, _) => Type::Bytearray,
        }
    }

    /// Whether Parquet merges the two. See the conformance cases parquet/int-and-*.
    pub(super) fn is_same_as(&self, other: &Primitive) -> bool {
        *self == Primitive { is_always_null: self.is_always_null, ..other.clone() }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Leaf(primitive, _) => primitive.fmt(f),
            Shape::Group(_) => f.write_str("a group"),
            Shape::List(item, _) => write!(f, "a list of `{}`", item.name),
            Shape::Map(..) => f.write_str("a map"),
        }
    }
}

impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut details = Vec::new();
        if let Some(length) = self.length {
            details.push(format!("{length} bytes"));
        }
        if let Some(measure) = self.measure {
            details.push(measure.to_string());
        }
        if let Some(digits) = self.precision {
            details.push(format!("{digits} digits"));
        }
        if self.is_local_time {
            details.push("local time".to_owned());
        }
        if self.is_always_null {
            details.push("only nulls".to_owned());
        }
        if self.annotation != ConvertedType::NONE {
            details.push(self.annotation.to_string());
        }
        write!(f, "{}", self.physical)?;
        if !details.is_empty() {
            write!(f, " ({})", details.join(", "))?;
        }
        Ok(())
    }
}
