//! The values and types of literals.

use std::sync::Arc;

use snout_data::{Field, Tuple, Type, Value};
use snout_plan::ExprKind;
use snout_syntax::ast::Constant;
use snout_syntax::{Code, Diagnostic, TextRange};

use super::coercion::common;
use super::{Checker, Typed};
use crate::wording::a_type;

impl Checker<'_> {
    pub(super) fn constant(&mut self, constant: &Constant, range: TextRange) -> Typed {
        let message = match (value_of(constant), type_of(constant)) {
            (Some(value), Ok(ty)) => return Typed::unnamed(ExprKind::Constant(value), ty, range),
            (None, _) => format!("{} is not a constant that Pig can read", self.quote(range)),
            (_, Err(clash)) => {
                format!("the tuples of this bag have {} and {} in one column", a_type(&clash.0), a_type(&clash.1))
            }
        };
        self.fault(Diagnostic::error(Code::BadConstant, range, message).pig_error(1125));
        Typed::mistake(range)
    }
}

fn value_of(constant: &Constant) -> Option<Value> {
    Some(match constant {
        Constant::Null => Value::Null,
        Constant::Boolean(value) => Value::Boolean(*value),
        Constant::Int(value) => Value::Int(*value),
        Constant::Long(value) => Value::Long(*value),
        Constant::Float(digits) => Value::Float(digits.parse().ok()?),
        Constant::Double(digits) => Value::Double(digits.parse().ok()?),
        Constant::BigInteger(digits) => Value::BigInteger(Arc::new(digits.parse().ok()?)),
        Constant::BigDecimal(digits) => Value::BigDecimal(Arc::new(digits.parse().ok()?)),
        Constant::Text(text) => Value::Chararray(text.as_str().into()),
        Constant::Tuple(items) => Value::Tuple(tuple_of(items)?),
        Constant::Bag(rows) => Value::Bag(rows.iter().map(row_of).collect::<Option<_>>()?),
        Constant::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| Some((key.as_str().into(), value_of(value)?)));
            Value::Map(entries.collect::<Option<_>>()?)
        }
    })
}

fn tuple_of(items: &[Constant]) -> Option<Tuple> {
    items.iter().map(value_of).collect()
}

/// A bag holds only tuples.
fn row_of(constant: &Constant) -> Option<Tuple> {
    let Constant::Tuple(items) = constant else { return None };
    tuple_of(items)
}

/// Two types that one column of a bag cannot have together.
struct Clash(Type, Type);

fn type_of(constant: &Constant) -> Result<Type, Box<Clash>> {
    Ok(match constant {
        Constant::Null => Type::Bytearray,
        Constant::Boolean(_) => Type::Boolean,
        Constant::Int(_) => Type::Int,
        Constant::Long(_) => Type::Long,
        Constant::Float(_) => Type::Float,
        Constant::Double(_) => Type::Double,
        Constant::BigInteger(_) => Type::BigInteger,
        Constant::BigDecimal(_) => Type::BigDecimal,
        Constant::Text(_) => Type::Chararray,
        // See the conformance case schemas/foreach-map-constants-of-mixed-values.
        Constant::Map(_) => Type::Map(None),
        Constant::Tuple(items) if items.is_empty() => Type::Tuple(None),
        Constant::Tuple(items) => {
            let mut fields = Vec::with_capacity(items.len());
            for item in items {
                fields.push(Field::unnamed(type_of(item)?));
            }
            Type::Tuple(Some(fields.into()))
        }
        Constant::Bag(rows) => type_of_bag(rows)?,
    })
}

/// Numbers are widened across the tuples, and tuples of different sizes lose the schema.
/// See the conformance case schemas/foreach-bag-constants-of-mixed-tuples.
fn type_of_bag(rows: &[Constant]) -> Result<Type, Box<Clash>> {
    let rows = rows.iter().map(type_of).collect::<Result<Vec<_>, _>>()?;
    let Some((first, rest)) = rows.split_first() else { return Ok(Type::Bag(None)) };
    if rest.iter().any(|row| width(row) != width(first)) {
        return Ok(Type::bag_of(None));
    }
    let mut widened = first.clone();
    for row in rest {
        widened = widen(&widened, row)?;
    }
    Ok(Type::Bag(Some(Arc::new(Field::unnamed(widened)))))
}

fn width(row: &Type) -> Option<usize> {
    Some(row.fields()?.len())
}

fn widen(left: &Type, right: &Type) -> Result<Type, Box<Clash>> {
    match (left, right) {
        (Type::Tuple(Some(left)), Type::Tuple(Some(right))) if left.len() == right.len() => {
            let mut fields = Vec::with_capacity(left.len());
            for (left, right) in left.iter().zip(right.iter()) {
                fields.push(Field::unnamed(widen(&left.ty, &right.ty)?));
            }
            Ok(Type::Tuple(Some(fields.into())))
        }
        (Type::Tuple(Some(_)), Type::Tuple(Some(_))) => Err(Box::new(Clash(left.clone(), right.clone()))),
        (Type::Bag(Some(left)), Type::Bag(Some(right))) => {
            Ok(Type::Bag(Some(Arc::new(Field::unnamed(widen(&left.ty, &right.ty)?)))))
        }
        _ => common(left, right).cloned().ok_or_else(|| Box::new(Clash(left.clone(), right.clone()))),
    }
}
