//! Reads what a fixture says as values of their columns' types.

use std::sync::Arc;

use jiff::tz::TimeZone;
use snout_analysis::wording::{a_type, count, excerpt};
use snout_data::{DateTime, Field, Type, Value, parse_big_decimal, parse_big_integer, parse_boolean};
use snout_syntax::{Code, TextRange};

use super::{Row, column_name, columns, filled, pig_text, string, type_at, value_type};
use crate::format::suggesting;
use crate::{Kind, Literal, Mistake, Word};

/// In a row file, a null in a row that would otherwise be blank.
pub(crate) const NULL_CELL: &str = "\\N";
/// In a row file, what comes before a cell that is spelled in TOML.
pub(crate) const TOML_CELL: &str = "\\=";

pub(crate) struct Reader {
    /// That of a datetime which names none.
    pub zone: TimeZone,
}

impl Reader {
    pub(crate) fn row(&self, row: &Literal, columns: Option<&[Field]>) -> Result<Row, Mistake> {
        let only = if let Some([only]) = columns { Some(only) } else { None };
        if let Some(("tuple", cells)) = tagged(row) {
            return self.row(cells, None);
        }
        match &row.kind {
            Kind::Array(cells) => self.cells(cells, columns, row.at),
            Kind::Table(cells) if cells.is_empty() => Ok(vec![Some(Value::Null); columns.map_or(1, <[_]>::len)]),
            Kind::Table(cells) if tagged(row).is_none() => self.named_cells(cells, columns),
            // A line as PigUnit takes it: as DUMP prints it, or with tabs between its cells.
            Kind::String(line) if only.is_none_or(|only| only.ty.is_number() && line.starts_with('(')) => {
                let cells = line.split('\t').map(|cell| Literal { kind: Kind::Cell(cell.into()), at: row.at });
                match pig_text::nested(line, &Type::Tuple(None), row.at).filter(|_| !line.contains('\t')) {
                    Some(tuple) => self.row(&tuple, columns),
                    None => self.cells(&cells.collect::<Vec<_>>(), columns, row.at),
                }
            }
            _ => self.cells(std::slice::from_ref(row), columns, row.at),
        }
    }

    /// As much of a row that does not fit as can be shown. A cell that is not of its type is taken to have none.
    pub(crate) fn misfit_row(&self, row: &Literal, columns: Option<&[Field]>) -> Row {
        let cell = |index: usize, cell| {
            self.value(cell, type_at(columns, index))
                .or_else(|_| self.value(cell, &Type::Bytearray))
                .unwrap_or_default()
        };
        match (&row.kind, columns) {
            (Kind::Array(cells), _) => cells.iter().enumerate().map(|(index, own)| Some(cell(index, own))).collect(),
            (Kind::Table(cells), Some(columns)) => {
                let named = |index| cells.iter().find(|(name, _)| column_of(columns, &name.value) == Some(index));
                (0..columns.len()).map(|index| Some(cell(index, &named(index)?.1))).collect()
            }
            _ => self.row(row, None).unwrap_or_default(),
        }
    }

    fn cells(&self, cells: &[Literal], columns: Option<&[Field]>, at: TextRange) -> Result<Row, Mistake> {
        if let Some(wanted) = columns.filter(|columns| columns.len() != cells.len()) {
            let names: Vec<_> = (0..wanted.len()).map(|index| column_name(columns, index)).collect();
            let (has, wants) = (count(cells.len(), "cell"), count(wanted.len(), "column"));
            return Err(misfit(at, format!("this has {has}, for {wants} ({})", excerpt(&names.join(", ")))));
        }
        cells.iter().enumerate().map(|(index, cell)| self.cell(cell, columns, index).map(Some)).collect()
    }

    fn named_cells(&self, cells: &[(Word, Literal)], columns: Option<&[Field]>) -> Result<Row, Mistake> {
        let known = columns.unwrap_or_default();
        let mut row = vec![None; known.len()];
        for (name, cell) in cells {
            let Some(index) = column_of(known, &name.value) else {
                let names: Vec<_> = (0..known.len()).map(|index| column_name(columns, index)).collect();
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
        let form = if *ty == Type::DateTime { " in ISO 8601, such as 2024-03-01T09:30:00Z" } else { "" };
        let unreadable = |text: &str| misfit(at, format!("`{}` is not {}{form}", excerpt(text), a_type(ty)));
        match (&literal.kind, ty) {
            _ if literal.is_null() => Ok(Value::Null),
            (Kind::Cell(text), _) if text.is_empty() || text == NULL_CELL => Ok(Value::Null),
            (Kind::Cell(text), _) if let Some(toml) = text.strip_prefix(TOML_CELL) => {
                let value = self.value(&Literal::parse(toml).ok_or_else(|| unreadable(text))?, ty);
                value.map_err(|mistake| misfit(at, mistake.message))
            }
            (Kind::Cell(text) | Kind::String(text), _) if ty.is_complex() => {
                self.nested(&pig_text::nested(text, ty, at).ok_or_else(|| unreadable(text))?, ty)
            }
            (Kind::Array(_) | Kind::Table(_), _) => self.nested(literal, ty),
            _ => {
                let text = literal.text().unwrap_or_default();
                let value = self.simple(text, ty);
                if may_spell(&literal.kind, ty) {
                    return value.ok_or_else(|| unreadable(text));
                }
                let mistake = misfit(at, format!("{} stands where {} is wanted", literal.noun(), a_type(ty)));
                Err(match value {
                    Some(Value::Chararray(_)) => mistake.fix("put it in quotes", at, string(text)),
                    Some(_) if matches!(literal.kind, Kind::String(_)) => mistake.fix("remove the quotes", at, text),
                    _ => unreadable(text),
                })
            }
        }
    }

    /// What may be any value has the bytes of its text, as it has when a LOAD gives it no type.
    fn simple(&self, text: &str, ty: &Type) -> Option<Value> {
        let trimmed = text.trim();
        // A spreadsheet may have saved a whole number with a fraction of nothing.
        let whole = trimmed.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
        let whole = whole.map_or(trimmed, |(whole, _)| whole);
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
        let is_array = |item: &Literal| matches!(item.kind, Kind::Array(_));
        match &literal.kind {
            Kind::Table(entries) if is_untyped || matches!(ty, Type::Map(_)) => {
                let entry = |(key, value): &(Word, Literal)| {
                    Ok((key.value.as_str().into(), self.value(value, value_type(ty))?))
                };
                Ok(Value::Map(entries.iter().map(entry).collect::<Result<_, _>>()?))
            }
            Kind::Array(rows) if matches!(ty, Type::Bag(_)) || is_untyped && rows.iter().all(is_array) => {
                Ok(Value::Bag(rows.iter().map(|row| self.row(row, fields).map(filled)).collect::<Result<_, _>>()?))
            }
            Kind::Array(_) | Kind::Table(_) if is_untyped || matches!(ty, Type::Tuple(_)) => {
                Ok(Value::Tuple(filled(self.row(literal, fields)?)))
            }
            _ => Err(misfit(literal.at, format!("{} stands where {} is wanted", literal.noun(), a_type(ty)))),
        }
    }

    fn tagged(&self, tag: &str, value: &Literal, column: &Type) -> Result<Value, Mistake> {
        match tag {
            "hex" => {
                let digits = value.text().unwrap_or("?").as_bytes().chunks(2);
                let digit = |digit: Option<&u8>| char::from(*digit?).to_digit(16);
                let bytes: Option<Vec<u8>> =
                    digits.map(|pair| Some((digit(pair.first())? * 16 + digit(pair.get(1))?) as u8)).collect();
                let bytes = bytes.ok_or_else(|| misfit(value.at, "each byte needs two hexadecimal digits"))?;
                Ok(Value::Bytearray(bytes[..].into()))
            }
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

fn may_spell(kind: &Kind, ty: &Type) -> bool {
    match kind {
        _ if ty.is_untyped() => true,
        Kind::String(_) => matches!(ty, Type::Chararray | Type::BigInteger | Type::BigDecimal | Type::DateTime),
        Kind::Integer(_) | Kind::Float(_) => ty.is_number(),
        Kind::Boolean(_) => *ty == Type::Boolean,
        Kind::Datetime(_) => *ty == Type::DateTime,
        _ => true,
    }
}

/// The parts of `{ as = "long", value = 1 }`.
fn tagged(literal: &Literal) -> Option<(&str, &Literal)> {
    let Kind::Table(entries) = &literal.kind else { return None };
    let get = |name: &str| entries.iter().find(|(key, _)| key.value == name).map(|(_, value)| value);
    (entries.len() == 2).then_some(())?;
    get("as")?.text().zip(get("value"))
}

/// The column that a name or a position such as `$0` means, if just one.
pub(crate) fn column_of(columns: &[Field], name: &str) -> Option<usize> {
    let position = name.strip_prefix('$').and_then(|digits| digits.parse().ok()).filter(|index| *index < columns.len());
    let names = || columns.iter().enumerate().filter_map(|(index, field)| Some((index, field.name()?)));
    let mut ending = names().filter(|(_, own)| own.strip_suffix(name).is_some_and(|prefix| prefix.ends_with("::")));
    let named = names().find(|(_, own)| *own == name).or_else(|| ending.next().filter(|_| ending.next().is_none()));
    position.or(named.map(|(index, _)| index))
}

fn misfit(at: TextRange, message: impl Into<String>) -> Mistake {
    Mistake::error(Code::BadRow, at, message)
}
