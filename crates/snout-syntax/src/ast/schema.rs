//! Schemas and types as they are written.

use smol_str::SmolStr;
use snout_data::Type;
use text_size::TextRange;

use super::Name;

/// The fields after a LOAD's or STREAM's AS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaClause {
    pub fields: Vec<FieldDefinition>,
    pub range: TextRange,
}

/// A name, a type, or both. A lone placeholder is a name without a type, and may stand for any number of fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldDefinition {
    pub name: Option<Name>,
    pub ty: Option<TypeName>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeName {
    pub kind: TypeKind,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// One of [`Type::SIMPLE`].
    Simple(Type),
    Tuple(Vec<FieldDefinition>),
    /// The field is the bag's tuple.
    Bag(Option<Box<FieldDefinition>>),
    Map(Option<Box<FieldDefinition>>),
    Placeholder(SmolStr),
}
