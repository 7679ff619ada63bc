//! Reads what a fixture says as values of their columns' types.

use std::sync::Arc;

use jiff::tz::TimeZone;
use snout_analysis::wording::{a_type, count, excerpt};
use snout_data::{DateTime, Field, Type, Value, parse_big_decimal, parse_big_integer, parse_boolean};
use snout_syntax::{Code, TextRange};

use super::{Row, column_name, column_of, columns, filled, pig_text, string, type_at, value_type};
use crate::format::suggesting;
use crate::{Literal, LiteralKind, Mistake, Word};

/// In a row file, a null in a row that would otherwise be blank.
pub(crate) const NULL_CELL: &str = "\\N";
/// In a row file, what comes before a cell that is spelled in TOML.
pub(crate) const TOML_CELL: &str = "\\=";

pub(crate) struct ValueReader {
    /// The zone of a datetime that names none.
    pub zone: TimeZone,
}

impl ValueReader {
    pub(crate) fn row(&self, row: &Literal, columns: Option<&[Field]>) -> Result<Row, Mistake> {
        match (tagged(row), &row.kind) {
            (Some(("tuple", cells)), _) => self.row(cells, None),
            (_, LiteralKind::Array(cells)) => self.cells(cells, columns, row.at),
            _ if row.is_null() => Ok(vec![Some(Value::Null); columns.map_or(1, <[_]>::len)]),
            (None, LiteralKind::Table(cells)) => self.named_cells(cells, columns),
            (_, LiteralKind::String(line)) if is_whole_line(line, columns) => self.line(line, columns, row.at),
            _ => self.cells(std::slice::from_ref(row), columns, row.at),
        }
    }

    /// Reads a line as PigUnit takes it: as DUMP prints it, or with tabs between its cells.
    fn line(&self, line: &str, columns: Option<&[Field]>, at: TextRange) -> Result<Row, Mistake> {
        if !line.contains('\t')
            && let Some(tuple) = pig_text::nested(line, &Type::Tuple(None), at)
        {
            return self.row(&tuple, columns);
        }
        let cells: Vec<_> = line.split('\t').map(|cell| pig_text::cell(cell, at)).collect();
        self.cells(&cells, columns, at)
    }

    /// As much as can be shown of a row that does not fit its columns.
    pub(crate) fn misfit_row(&self, row: &Literal, columns: Option<&[Field]>) -> Row {
        match (&row.kind, columns) {
            (LiteralKind::Array(cells), _) => cells
                .iter()
                .enumerate()
                .map(|(index, cell)| Some(self.misfit_cell(cell, type_at(columns, index))))
                .collect(),
            (LiteralKind::Table(cells), Some(columns)) => {
                let mut row = vec![None; columns.len()];
                for (name, cell) in cells {
                    if let Some(index) = column_of(columns, &name.value) {
                        row[index].get_or_insert(self.misfit_cell(cell, &columns[index].ty));
                    }
                }
                row
            }
            _ => self.row(row, None).unwrap_or_default(),
        }
    }

    /// A cell that is not of its column's type is read as a bytearray.
    fn misfit_cell(&self, cell: &Literal, ty: &Type) -> Value {
        match self.value(cell, ty) {
            Ok(value) => value,
            Err(_) => self.value(cell, &Type::Bytearray).unwrap_or_default(),
        }
    }

    fn cells(&self, cells: &[Literal], columns: Option<&[Field]>, at: TextRange) -> Result<Row, Mistake> {
        if let Some(wanted) = columns
            && wanted.len() != cells.len()
        {
            let (has, wants) = (count(cells.len(), "cell"), count(wanted.len(), "column"));
            return Err(misfit(
                at,
                format!("this has {has}, for {wants} ({})", excerpt(&column_names(wanted).join(", "))),
            ));
        }
        let mut row = Vec::with_capacity(cells.len());
        for (index, cell) in cells.iter().enumerate() {
            row.push(Some(self.cell(cell, columns, index)?));
        }
        Ok(row)
    }

    fn named_cells(&self, cells: &[(Word, Literal)], columns: Option<&[Field]>) -> Result<Row, Mistake> {
        let known = columns.unwrap_or_default();
        let mut row = vec![None; known.len()];
        for (name, cell) in cells {
            let Some(index) = column_of(known, &name.value) else {
                let names = column_names(known);
                let mistake = misfit(name.at, format!("there is no column named `{}`", name.value));
                return Err(suggesting(mistake, name, &names.iter().map(String::as_str).collect::<Vec<_>>()));
            };
            row[index] = Some(self.cell(cell, columns, index)?);
        }
        Ok(row)
    }

    fn cell(&self, cell: &Literal, columns: Option<&[Field]>, index: usize) -> Result<Value, Mistake> {
        self.value(cell, type_at(columns, index)).map_err(|mistake| Mistake {
            message: format!("in `{}`, {}", column_name(columns, index), mistake.message),
            ..mistake
        })
    }

    pub(crate) fn value(&self, literal: &Literal, ty: &Type) -> Result<Value, Mistake> {
        if let Some((tag, value)) = tagged(literal) {
            return self.tagged(tag, value, ty);
        }
        let at = literal.at;
        match &literal.kind {
            _ if literal.is_null() => Ok(Value::Null),
            LiteralKind::Cell(text) if text.is_empty() || text == NULL_CELL => Ok(Value::Null),
            LiteralKind::Cell(text) if let Some(toml) = text.strip_prefix(TOML_CELL) => {
                let Some(parsed) = Literal::parse(toml) else { return Err(unreadable(at, text, ty)) };
                // The ranges of the parsed value are not in the fixture.
                self.value(&parsed, ty).map_err(|mistake| misfit(at, mistake.message))
            }
            LiteralKind::Cell(text) | LiteralKind::String(text) if ty.is_complex() => {
                let Some(parsed) = pig_text::nested(text, ty, at) else { return Err(unreadable(at, text, ty)) };
                self.nested(&parsed, ty)
            }
            LiteralKind::Array(_) | LiteralKind::Table(_) => self.nested(literal, ty),
            _ => self.scalar(literal, ty),
        }
    }

    fn scalar(&self, literal: &Literal, ty: &Type) -> Result<Value, Mistake> {
        let (at, text) = (literal.at, literal.text().unwrap_or_default());
        match self.parse_simple(text, ty) {
            Some(value) if may_spell(&literal.kind, ty) => Ok(value),
            Some(Value::Chararray(_)) => Err(wrong_kind(literal, ty).fix("put it in quotes", at, string(text))),
            Some(_) if matches!(literal.kind, LiteralKind::String(_)) => {
                Err(wrong_kind(literal, ty).fix("remove the quotes", at, text))
            }
            _ => Err(unreadable(at, text, ty)),
        }
    }

    /// An untyped value has the bytes of its text, as it has when a LOAD gives it no type.
    fn parse_simple(&self, text: &str, ty: &Type) -> Option<Value> {
        let trimmed = text.trim();
        // A spreadsheet may have saved the whole number 3 as `3.0`.
        let whole = match trimmed.split_once('.') {
            Some((whole, fraction)) if fraction.trim_matches('0').is_empty() => whole,
            _ => trimmed,
        };
        Some(match ty {
            Type::Chararray => Value::Chararray(text.into()),
            Type::Boolean => Value::Boolean(parse_boolean(trimmed.as_bytes())?),
            Type::Int => Value::Int(whole.parse().ok()?),
            Type::Long => Value::Long(whole.parse().ok()?),
            Type::Float => Value::Float(trimmed.parse().ok()?),
            Type::Double => Value::Double(trimmed.parse().ok()?),
            Type::BigInteger => Value::BigInteger(Arc::new(parse_big_integer(whole)?)),
            Type::BigDecimal => Value::BigDecimal(Arc::new(parse_big_decimal(trimmed)?)),
            // This is how a spreadsheet counts days, and Pig would take it for a year.
            Type::DateTime if trimmed.len() > 4 && trimmed.bytes().all(|byte| byte.is_ascii_digit()) => return None,
            Type::DateTime => Value::DateTime(DateTime::parse_iso(trimmed, &self.zone)?),
            _ if ty.is_complex() => return None,
            _ => Value::Bytearray(text.as_bytes().into()),
        })
    }

    fn nested(&self, literal: &Literal, ty: &Type) -> Result<Value, Mistake> {
        let (fields, is_untyped) = (columns(ty.fields()), ty.is_untyped());
        let is_array = |item: &Literal| matches!(item.kind, LiteralKind::Array(_));
        match &literal.kind {
            LiteralKind::Table(entries) if is_untyped || matches!(ty, Type::Map(_)) => {
                let mut pairs = Vec::new();
                for (key, value) in entries {
                    pairs.push((key.value.as_str().into(), self.value(value, value_type(ty))?));
                }
                Ok(Value::Map(pairs.into_iter().collect()))
            }
            LiteralKind::Array(rows) if matches!(ty, Type::Bag(_)) || is_untyped && rows.iter().all(is_array) => {
                let mut tuples = Vec::new();
                for row in rows {
                    tuples.push(filled(self.row(row, fields)?));
                }
                Ok(Value::Bag(tuples.into_iter().collect()))
            }
            LiteralKind::Array(_) | LiteralKind::Table(_) if is_untyped || matches!(ty, Type::Tuple(_)) => {
                Ok(Value::Tuple(filled(self.row(literal, fields)?)))
            }
            _ => Err(wrong_kind(literal, ty)),
        }
    }

    fn tagged(&self, tag: &str, value: &Literal, column: &Type) -> Result<Value, Mistake> {
        match tag {
            "hex" => match value.text().and_then(decode_hex) {
                Some(bytes) => Ok(Value::Bytearray(bytes[..].into())),
                None => Err(misfit(value.at, "each byte needs two hexadecimal digits")),
            },
            "map" => self.nested(value, if matches!(column, Type::Map(_)) { column } else { &Type::Map(None) }),
            "tuple" => self.value(value, &Type::Tuple(None)),
            "bag" => self.value(value, &Type::Bag(None)),
            _ => match Type::SIMPLE.iter().find(|ty| ty.keyword() == tag) {
                Some(ty) => self.value(value, ty),
                None => Err(misfit(value.at, format!("`as` must be one of Pig's types or `hex`, not `{tag}`"))),
            },
        }
    }
}

/// Whether a string is a line of cells. For a single column it is that column's value, unless it is a number in
/// parentheses.
fn is_whole_line(text: &str, columns: Option<&[Field]>) -> bool {
    match columns {
        Some([only]) => only.ty.is_number() && text.starts_with('('),
        _ => true,
    }
}

fn column_names(columns: &[Field]) -> Vec<String> {
    (0..columns.len()).map(|index| column_name(Some(columns), index)).collect()
}

fn decode_hex(digits: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for pair in digits.as_bytes().chunks(2) {
        let &[high, low] = pair else { return None };
        bytes.push((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8);
    }
    Some(bytes)
}

/// Whether a TOML value of this kind may stand for a value of this type.
fn may_spell(kind: &LiteralKind, ty: &Type) -> bool {
    match kind {
        _ if ty.is_untyped() => true,
        LiteralKind::String(_) => matches!(ty, Type::Chararray | Type::BigInteger | Type::BigDecimal | Type::DateTime),
        LiteralKind::Integer(_) | LiteralKind::Float(_) => ty.is_number(),
        LiteralKind::Boolean(_) => *ty == Type::Boolean,
        LiteralKind::Datetime(_) => *ty == Type::DateTime,
        _ => true,
    }
}

/// The parts of `{ as = "long", value = 1 }`.
fn tagged(literal: &Literal) -> Option<(&str, &Literal)> {
    let LiteralKind::Table(entries) = &literal.kind else { return None };
    let [(first_key, first), (second_key, second)] = &entries[..] else { return None };
    match (first_key.value.as_str(), second_key.value.as_str()) {
        ("as", "value") => Some((first.text()?, second)),
        ("value", "as") => Some((second.text()?, first)),
        _ => None,
    }
}

fn unreadable(at: TextRange, text: &str, ty: &Type) -> Mistake {
    let form = if *ty == Type::DateTime { " in ISO 8601, such as 2024-03-01T09:30:00Z" } else { "" };
    misfit(at, format!("`{}` is not {}{form}", excerpt(text), a_type(ty)))
}

fn wrong_kind(literal: &Literal, ty: &Type) -> Mistake {
    misfit(literal.at, format!("{} stands where {} is wanted", literal.noun(), a_type(ty)))
}

fn misfit(at: TextRange, message: impl Into<String>) -> Mistake {
    Mistake::error(Code::BadRow, at, message)
}
