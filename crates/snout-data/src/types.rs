//! The type of one column.

use std::fmt;
use std::sync::Arc;

use crate::{Field, Name, Schema};

/// A Pig type. The `None` inside a tuple, bag or map is Pig's own "no schema".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bytearray,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    BigInteger,
    BigDecimal,
    DateTime,
    Chararray,
    Tuple(Option<Schema>),
    /// The field is the bag's tuple. Pig prints `{}` without it, and `{()}` for a tuple with no schema.
    Bag(Option<Arc<Field>>),
    /// The field describes the values.
    Map(Option<Arc<Field>>),
    /// No type was given. Pig prints it as `NULL`.
    Unset,
    /// One column, whose type Pig would know and we cannot see.
    Unseen(Arc<Unseen>),
    /// Any number of columns that Pig would know and we cannot see.
    UnseenColumns(Arc<Unseen>),
}

/// What keeps a part of a script from view.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unseen {
    Parameter(Name),
    /// An Oozie or Jinja expression, filled in before Pig sees the script.
    Template,
    /// A backtick command, which runs only with trust.
    Command(Name),
    Function(Name),
    Loader(Name),
    /// The code of a function or loader, which gives its schema only when it is run.
    Code(Name),
    /// The data, or table, that holds a LOAD's schema.
    Data(Name),
    /// A file named by IMPORT, `run` or `exec`.
    File(Name),
    Macro(Name),
    /// A mistake that is reported elsewhere.
    Mistake,
}

impl Type {
    pub const SIMPLE: [Type; 10] = [
        Type::Boolean,
        Type::Int,
        Type::Long,
        Type::Float,
        Type::Double,
        Type::BigInteger,
        Type::BigDecimal,
        Type::DateTime,
        Type::Chararray,
        Type::Bytearray,
    ];

    pub fn bag_of(row: Option<Schema>) -> Type {
        Type::Bag(Some(Arc::new(Field::unnamed(Type::Tuple(row)))))
    }

    pub fn map_of(value: Type) -> Type {
        Type::Map(Some(Arc::new(Field::unnamed(value))))
    }

    /// The word for the type in a script, without what is inside it.
    pub fn keyword(&self) -> &'static str {
        match self {
            Type::Bytearray => "bytearray",
            Type::Boolean => "boolean",
            Type::Int => "int",
            Type::Long => "long",
            Type::Float => "float",
            Type::Double => "double",
            Type::BigInteger => "biginteger",
            Type::BigDecimal => "bigdecimal",
            Type::DateTime => "datetime",
            Type::Chararray => "chararray",
            Type::Tuple(_) => "tuple",
            Type::Bag(_) => "bag",
            Type::Map(_) => "map",
            Type::Unset => "NULL",
            Type::Unseen(_) => "?",
            Type::UnseenColumns(_) => "...",
        }
    }

    /// Whether the types are the same but for what is inside a tuple, bag or map.
    pub fn same_kind(&self, other: &Type) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// A number's place in the order of widening, from int to bigdecimal.
    pub fn numeric_rank(&self) -> Option<u8> {
        match self {
            Type::Int => Some(0),
            Type::Long => Some(1),
            Type::Float => Some(2),
            Type::Double => Some(3),
            Type::BigInteger => Some(4),
            Type::BigDecimal => Some(5),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        self.numeric_rank().is_some()
    }

    /// Whether a column of this type may hold any value.
    pub fn is_untyped(&self) -> bool {
        matches!(self, Type::Bytearray | Type::Unset | Type::Unseen(_) | Type::UnseenColumns(_))
    }

    pub fn is_complex(&self) -> bool {
        matches!(self, Type::Tuple(_) | Type::Bag(_) | Type::Map(_))
    }

    /// The fields of a tuple, or of a bag's tuples.
    pub fn fields(&self) -> Option<&Schema> {
        match self {
            Type::Tuple(schema) => schema.as_ref(),
            Type::Bag(tuple) => tuple.as_ref()?.ty.fields(),
            _ => None,
        }
    }

    /// Why snout cannot see this type, if it cannot.
    pub fn unseen_cause(&self) -> Option<&Arc<Unseen>> {
        match self {
            Type::Unseen(cause) | Type::UnseenColumns(cause) => Some(cause),
            _ => None,
        }
    }

    /// Why snout cannot see this type, or the first unseen part inside it.
    pub fn unseen_within(&self) -> Option<&Arc<Unseen>> {
        match self {
            Type::Tuple(Some(schema)) => schema.iter().find_map(|field| field.ty.unseen_within()),
            Type::Bag(Some(inner)) | Type::Map(Some(inner)) => inner.ty.unseen_within(),
            _ => self.unseen_cause(),
        }
    }
}

/// Spells the type as Pig's DESCRIBE does.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Tuple(Some(schema)) => write!(f, "({})", schema.columns()),
            Type::Tuple(None) => f.write_str("()"),
            Type::Bag(Some(tuple)) => write!(f, "{{{tuple}}}"),
            Type::Bag(None) => f.write_str("{}"),
            Type::Map(Some(value)) => write!(f, "map[{value}]"),
            Type::Map(None) => f.write_str("map[]"),
            _ => f.write_str(self.keyword()),
        }
    }
}
