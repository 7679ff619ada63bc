//! The columns of a relation or tuple.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::{Hidden, Type};

pub type Name = smol_str::SmolStr;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum FieldName {
    #[default]
    Unnamed,
    Named(Name),
    /// The column may have any name, as the result of a function that we cannot see does.
    Hidden(Arc<Hidden>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: FieldName,
    pub ty: Type,
}

impl Field {
    pub fn named(name: impl Into<Name>, ty: Type) -> Field {
        Field { name: FieldName::Named(name.into()), ty }
    }

    pub fn unnamed(ty: Type) -> Field {
        Field { name: FieldName::Unnamed, ty }
    }

    /// One column of which neither name nor type can be seen.
    pub fn opaque(cause: Arc<Hidden>) -> Field {
        Field { name: FieldName::Hidden(cause.clone()), ty: Type::Opaque(cause) }
    }

    pub fn uncounted(cause: Arc<Hidden>) -> Field {
        Field { name: FieldName::Hidden(cause.clone()), ty: Type::Uncounted(cause) }
    }

    pub fn name(&self) -> Option<&Name> {
        match &self.name {
            FieldName::Named(name) => Some(name),
            FieldName::Unnamed | FieldName::Hidden(_) => None,
        }
    }

    pub fn with_type(&self, ty: Type) -> Field {
        Field { name: self.name.clone(), ty }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "{name}: {}", self.ty),
            None => self.ty.fmt(f),
        }
    }
}

/// A list of fields, cheap to clone. Pig's own "Schema unknown" is `None` in an `Option<Schema>`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schema(Arc<[Field]>);

impl Schema {
    /// A schema of which nothing can be seen.
    pub fn opaque(cause: Arc<Hidden>) -> Schema {
        Schema::from_iter([Field::uncounted(cause)])
    }

    /// What keeps us from counting the columns, if anything does.
    pub fn uncounted(&self) -> Option<&Arc<Hidden>> {
        self.iter().find_map(|field| match &field.ty {
            Type::Uncounted(cause) => Some(cause),
            _ => None,
        })
    }

    /// The fields between commas, without brackets.
    pub fn columns(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            for (index, field) in self.iter().enumerate() {
                write!(f, "{}{field}", if index == 0 { "" } else { "," })?;
            }
            Ok(())
        })
    }
}

impl Deref for Schema {
    type Target = [Field];

    fn deref(&self) -> &[Field] {
        &self.0
    }
}

impl FromIterator<Field> for Schema {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Schema {
        Schema(fields.into_iter().collect())
    }
}

impl From<Vec<Field>> for Schema {
    fn from(fields: Vec<Field>) -> Schema {
        Schema(fields.into())
    }
}

/// Spells the schema as Pig's DESCRIBE does.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}", self.columns())
    }
}
