//! What the generator knows of types, columns and relations.

use super::listed;

/// Stands in a name for the prefix that FLATTEN gives it.
pub(super) const UNKNOWN_PREFIX: &str = "?";

/// The numbers come first, from the narrowest to the widest.
#[derive(Clone, PartialEq, PartialOrd)]
pub(super) enum Ty {
    Int,
    Long,
    Float,
    Double,
    BigInteger,
    BigDecimal,
    Boolean,
    DateTime,
    Chararray,
    Bytearray,
    Tuple(Vec<Field>),
    Bag(Vec<Field>),
    Map(Box<Ty>),
}

#[derive(Clone, PartialEq, PartialOrd)]
pub(super) struct Field {
    /// `None` where it has none, or one that the generator does not follow.
    pub name: Option<String>,
    pub ty: Ty,
    /// Its values were loaded and not computed, so their sums are exact and equal ones print alike.
    pub is_plain: bool,
    pub is_nullable: bool,
    /// The order of a bag's tuples.
    pub order: Order,
    /// A guess at the number of a bag's tuples.
    pub tuples: f64,
}

/// Who promises the order of some rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Order {
    Nobody,
    Snout,
    Pig,
}

#[derive(Clone)]
pub(super) struct Relation {
    pub alias: String,
    /// Without a schema, these are the first few positions.
    pub fields: Vec<Field>,
    pub has_schema: bool,
    /// Rows may end early.
    pub is_ragged: bool,
    /// It has at most one row.
    pub is_scalar: bool,
    pub order: Order,
    /// A guess.
    pub rows: f64,
}

impl Ty {
    pub(super) fn is_number(&self) -> bool {
        *self <= Ty::BigDecimal
    }

    /// The numbers that Java has as primitives.
    pub(super) fn is_small_number(&self) -> bool {
        *self <= Ty::Double
    }

    pub(super) fn is_simple(&self) -> bool {
        *self <= Ty::Bytearray
    }

    /// The type to which both are brought where they are compared or united.
    pub(super) fn common(&self, other: &Ty) -> Option<Ty> {
        match (self, other) {
            _ if !self.is_simple() || !other.is_simple() => None,
            _ if self.is_small_number() && other.is_small_number() => Some(if self < other { other } else { self }),
            (Ty::Bytearray, ty) | (ty, Ty::Bytearray) if ty.is_small_number() || *ty == Ty::Chararray => Some(ty),
            _ => Some(self).filter(|_| self == other),
        }
        .cloned()
    }

    pub(super) fn spelled(&self) -> String {
        match self {
            Ty::Int => "int".into(),
            Ty::Long => "long".into(),
            Ty::Float => "float".into(),
            Ty::Double => "double".into(),
            Ty::BigInteger => "biginteger".into(),
            Ty::BigDecimal => "bigdecimal".into(),
            Ty::Boolean => "boolean".into(),
            Ty::DateTime => "datetime".into(),
            Ty::Chararray => "chararray".into(),
            Ty::Bytearray => "bytearray".into(),
            Ty::Tuple(fields) => format!("tuple({})", declared(fields)),
            Ty::Bag(fields) => format!("bag{{t:({})}}", declared(fields)),
            Ty::Map(value) if **value == Ty::Bytearray => "map[]".into(),
            Ty::Map(value) => format!("map[{}]", value.spelled()),
        }
    }
}

/// The fields as they are written after AS.
pub(super) fn declared(fields: &[Field]) -> String {
    let typed = |field: &Field| format!("{}:{}", field.short_name().unwrap(), field.ty.spelled());
    listed(fields.iter().map(|field| typed(field).replace(":bytearray", "")))
}

impl Field {
    pub(super) fn of(ty: Ty) -> Field {
        Field { name: None, ty, is_plain: false, is_nullable: true, order: Order::Pig, tuples: 2.0 }
    }

    pub(super) fn short_name(&self) -> Option<&str> {
        self.name.as_deref()?.rsplit("::").next()
    }

    pub(super) fn prefixed(&self, prefix: &str) -> Field {
        Field { name: self.name.as_ref().map(|name| format!("{prefix}::{name}")), ..self.clone() }
    }

    /// Whether it can be sorted or grouped by, with no choice left among equal values.
    pub(super) fn is_key(&self) -> bool {
        self.ty.is_simple() && (self.is_plain || self.ty != Ty::BigDecimal)
    }

    /// Whether DISTINCT has no choice among equal values.
    pub(super) fn is_comparable(&self) -> bool {
        if let Ty::Tuple(fields) = &self.ty { fields.iter().all(Field::is_comparable) } else { self.is_key() }
    }

    /// A column that has the values of both.
    pub(super) fn united(&self, other: &Field) -> Option<Field> {
        let ty = if self.ty == other.ty { self.ty.clone() } else { self.ty.common(&other.ty)? };
        Some(Field {
            name: self.name.clone().or(other.name.clone()),
            is_plain: self.is_plain && other.is_plain && self.ty == other.ty,
            is_nullable: self.is_nullable || other.is_nullable || self.ty != other.ty,
            order: self.order.min(other.order),
            tuples: self.tuples.max(other.tuples),
            ty,
        })
    }
}

/// A guess at the tuples that one row has, itself included.
pub(super) fn tuples_in(fields: &[Field]) -> f64 {
    let inside = |field: &Field| match &field.ty {
        Ty::Bag(fields) => field.tuples * tuples_in(fields),
        Ty::Tuple(fields) => tuples_in(fields),
        _ => 0.0,
    };
    1.0 + fields.iter().map(inside).sum::<f64>()
}
