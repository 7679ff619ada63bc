//! Pig's values in Avro's binary encoding. A value that would not be the same when it is read back is refused.

use snout_data::{Bag, Map, Type, Value};
use snout_functions::storage::avro::{AvroField, AvroOptions, AvroSchema, AvroType, Slot, TypeId};

use super::container::{write_bytes, write_long};
use crate::formats::lossless::{number_as, require_no_more_than};

pub(super) struct Encoder {
    pub(super) options: AvroOptions,
    pub(super) schema: AvroSchema,
}

impl Encoder {
    pub(super) fn row(&self, row: &[Value], out: &mut Vec<u8>) -> Result<(), String> {
        let root = self.schema.root();
        match (row, &self.schema[root]) {
            ([only], _) if self.options.piggybank => self.value(only, root, Slot::Field, out),
            (_, AvroType::Record { fields, .. }) => self.record(row, fields, out),
            _ if self.options.piggybank => self.value(&Value::Tuple(row.into()), root, Slot::Field, out),
            _ => Err("the Avro schema is not a record".into()),
        }
    }

    /// Fields go by position. As in Pig, a schema that the script gives may leave out the last ones.
    fn record(&self, cells: &[Value], fields: &[AvroField], out: &mut Vec<u8>) -> Result<(), String> {
        if cells.len() < fields.len() {
            return Err(format!("the Avro record has {} fields, but a tuple has only {}", fields.len(), cells.len()));
        }
        if self.options.schema.is_none() {
            require_no_more_than(fields.len(), cells)?;
        }
        for (cell, field) in cells.iter().zip(fields) {
            self.value(cell, field.ty, Slot::Field, out).map_err(|cause| format!("in `{}`: {cause}", field.name))?;
        }
        Ok(())
    }

    fn value(&self, value: &Value, ty: TypeId, slot: Slot, out: &mut Vec<u8>) -> Result<(), String> {
        if let AvroType::Union(branches) = &self.schema[ty] {
            return self.union(value, ty, branches, slot, out);
        }
        match self.accepted(value, ty, slot) {
            Some(value) => self.contents(value, ty, out),
            None => Err(self.misfit(value, ty)),
        }
    }

    /// The value, or the only field of a tuple that stands for it, if it can be stored as a type that is no union.
    fn accepted<'v>(&self, value: &'v Value, ty: TypeId, slot: Slot) -> Option<&'v Value> {
        match value {
            Value::Null => (self.schema[ty] == AvroType::Null).then_some(value),
            _ if self.options.can_store(&outward_type(value), &self.schema[ty], slot) => Some(value),
            Value::Tuple(cells) if cells.len() == 1 && self.schema[ty] != AvroType::Null => {
                self.accepted(&cells[0], ty, self.options.slot_inside_tuple(slot)?)
            }
            _ => None,
        }
    }

    /// Takes the first branch that keeps the value.
    fn union(
        &self,
        value: &Value,
        ty: TypeId,
        branches: &[TypeId],
        slot: Slot,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        let value = match value {
            Value::Tuple(cells) if slot == Slot::Item && !self.options.piggybank && cells.len() == 1 => &cells[0],
            _ => value,
        };
        let (slot, start, mut first_refusal) = (AvroOptions::slot_of_branches(&self.schema, ty, slot), out.len(), None);
        for (index, branch) in (0..).zip(branches) {
            let Some(value) = self.accepted(value, *branch, slot) else { continue };
            write_long(index, out);
            let Err(refusal) = self.contents(value, *branch, out) else { return Ok(()) };
            out.truncate(start);
            first_refusal.get_or_insert(refusal);
        }
        Err(first_refusal.unwrap_or_else(|| self.misfit(value, ty)))
    }

    fn contents(&self, value: &Value, ty: TypeId, out: &mut Vec<u8>) -> Result<(), String> {
        match (&self.schema[ty], value) {
            (AvroType::Record { fields, .. }, Value::Tuple(cells)) => self.record(cells, fields, out),
            (AvroType::Array(item), Value::Bag(bag)) => self.array(bag, *item, out),
            (AvroType::Map(inner), Value::Map(map)) => self.map(map, *inner, out),
            (simple, _) => write_simple(value, simple, out).ok_or_else(|| self.misfit(value, ty)),
        }
    }

    fn array(&self, bag: &Bag, item: TypeId, out: &mut Vec<u8>) -> Result<(), String> {
        if !bag.is_empty() {
            write_long(bag.len() as i64, out);
        }
        for cells in bag.rows() {
            self.value(&Value::Tuple(cells.into()), item, Slot::Item, out)?;
        }
        write_long(0, out);
        Ok(())
    }

    fn map(&self, map: &Map, inner: TypeId, out: &mut Vec<u8>) -> Result<(), String> {
        if !map.is_empty() {
            write_long(map.len() as i64, out);
        }
        for (key, value) in map.entries() {
            write_bytes(key.as_bytes(), out);
            self.value(value, inner, Slot::Field, out)?;
        }
        write_long(0, out);
        Ok(())
    }

    fn misfit(&self, value: &Value, ty: TypeId) -> String {
        let avro = self.schema.describe(ty);
        match value {
            Value::Null => format!("the Avro type {avro} does not allow a null"),
            _ => format!("the {} `{value}` does not fit the Avro type {avro}", value.type_name()),
        }
    }
}

fn write_simple(value: &Value, ty: &AvroType, out: &mut Vec<u8>) -> Option<()> {
    let number_type = match ty {
        AvroType::Int => Some(Type::Int),
        AvroType::Float => Some(Type::Float),
        AvroType::Double => Some(Type::Double),
        _ => None,
    };
    let number = match number_type {
        Some(to) => Some(number_as(value, &to)?),
        None => None,
    };
    match (ty, number.as_ref().unwrap_or(value)) {
        (AvroType::Null, _) => {}
        (AvroType::Enum { symbols, .. }, _) => {
            let text = value.to_string();
            write_long(symbols.iter().position(|symbol| *symbol == text)? as i64, out);
        }
        (AvroType::Boolean, Value::Boolean(truth)) => out.push((*truth).into()),
        (AvroType::Boolean, Value::Int(bit @ (0 | 1))) => out.push(*bit as u8),
        (AvroType::Int | AvroType::Long, Value::Int(number)) => write_long((*number).into(), out),
        (AvroType::Long, Value::Long(number)) => write_long(*number, out),
        (AvroType::Long, Value::DateTime(instant)) => write_long(instant.millis, out),
        (AvroType::Float, Value::Float(number)) => out.extend(number.to_le_bytes()),
        (AvroType::Double, Value::Double(number)) => out.extend(number.to_le_bytes()),
        (AvroType::String, Value::Chararray(text)) => write_bytes(text.as_bytes(), out),
        (AvroType::Bytes, Value::Bytearray(bytes)) => write_bytes(bytes, out),
        (AvroType::Fixed { size, .. }, Value::Bytearray(bytes)) if bytes.len() == *size => out.extend_from_slice(bytes),
        _ => return None,
    }
    Some(())
}

fn outward_type(value: &Value) -> Type {
    match value {
        Value::Null => Type::Unset,
        Value::Boolean(_) => Type::Boolean,
        Value::Int(_) => Type::Int,
        Value::Long(_) => Type::Long,
        Value::Float(_) => Type::Float,
        Value::Double(_) => Type::Double,
        Value::BigInteger(_) => Type::BigInteger,
        Value::BigDecimal(_) => Type::BigDecimal,
        Value::DateTime(_) => Type::DateTime,
        Value::Chararray(_) => Type::Chararray,
        Value::Bytearray(_) => Type::Bytearray,
        Value::Tuple(_) => Type::Tuple(None),
        Value::Bag(_) => Type::Bag(None),
        Value::Map(_) => Type::Map(None),
    }
}
