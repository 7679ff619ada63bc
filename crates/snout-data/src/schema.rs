//! The columns of a relation or tuple.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use crate::{Type, Unseen};

pub type Name = smol_str::SmolStr;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum FieldName {
    #[default]
    Unnamed,
    Named(Name),
    /// Pig makes up a name from this stem, such as `org.apache.pig.builtin.upper`, and a counter that no script
    /// can know. It shows as no name, yet it is one to FLATTEN and UNION ONSCHEMA.
    Numbered(Name),
    /// The name that an overload gives its result. Pig picks overloads after it has resolved and compared names, so
    /// this one shows in a schema, but no script can use it and it clashes with nothing.
    Late(Name),
    /// The column may have any name, as the result of a function that we cannot see does.
    Unseen(Arc<Unseen>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: FieldName,
    pub ty: Type,
}

/// A name without its prefixes, such as `price` for `joined::sales::price`.
pub fn unprefixed(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// The names that fields have once Pig has printed their schema and parsed it again. An unnamed field becomes
/// `val_0`, `tuple_0` and so on. See the conformance case storage/jsonstorage-unnamed-column.
pub fn reread_names(fields: &[Field]) -> Vec<String> {
    let (mut tuples, mut bags, mut maps, mut others) = (0, 0, 0, 0);
    let mut names = Vec::with_capacity(fields.len());
    for field in fields {
        if let Some(name) = field.name() {
            names.push(name.to_string());
            continue;
        }
        let (count, word) = match field.ty {
            Type::Tuple(_) => (&mut tuples, "tuple"),
            Type::Bag(_) => (&mut bags, "bag"),
            Type::Map(_) => (&mut maps, "map"),
            _ => (&mut others, "val"),
        };
        names.push(format!("{word}_{count}"));
        *count += 1;
    }
    names
}

impl Field {
    pub fn named(name: impl Into<Name>, ty: Type) -> Field {
        Field { name: FieldName::Named(name.into()), ty }
    }

    pub fn unnamed(ty: Type) -> Field {
        Field { name: FieldName::Unnamed, ty }
    }

    /// One column of which neither name nor type can be seen.
    pub fn unseen(cause: Arc<Unseen>) -> Field {
        Field { name: FieldName::Unseen(cause.clone()), ty: Type::Unseen(cause) }
    }

    pub fn unseen_columns(cause: Arc<Unseen>) -> Field {
        Field { name: FieldName::Unseen(cause.clone()), ty: Type::UnseenColumns(cause) }
    }

    pub fn name(&self) -> Option<&Name> {
        match &self.name {
            FieldName::Named(name) => Some(name),
            FieldName::Unnamed | FieldName::Numbered(_) | FieldName::Late(_) | FieldName::Unseen(_) => None,
        }
    }

    pub fn with_type(&self, ty: Type) -> Field {
        Field { name: self.name.clone(), ty }
    }

    fn size_and_depth(&self) -> (u32, u32) {
        let own = self.name().map_or(0, |name| name.len()) + self.ty.keyword().len();
        let (size, depth) = match &self.ty {
            Type::Tuple(Some(inner)) => (inner.size, inner.depth),
            Type::Bag(Some(inner)) | Type::Map(Some(inner)) => inner.size_and_depth(),
            _ => (0, 0),
        };
        (size.saturating_add(u32::try_from(own).unwrap_or(u32::MAX)), depth + u32::from(self.ty.is_complex()))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            FieldName::Named(name) | FieldName::Late(name) => write!(f, "{name}: {}", self.ty),
            _ => self.ty.fmt(f),
        }
    }
}

/// A list of fields, cheap to clone. Pig's own "Schema unknown" is `None` in an `Option<Schema>`.
#[derive(Clone, Debug, Eq)]
pub struct Schema {
    fields: Arc<[Field]>,
    /// Schemas are hashed on every keystroke and share their parts, so these are worked out once.
    hash: u64,
    size: u32,
    depth: u32,
}

impl Schema {
    fn new(fields: Arc<[Field]>) -> Schema {
        let (mut size, mut depth) = (0u32, 0);
        for field in fields.iter() {
            let (field_size, field_depth) = field.size_and_depth();
            size = size.saturating_add(field_size);
            depth = depth.max(field_depth);
        }
        Schema { hash: FxBuildHasher.hash_one(&fields), fields, size, depth }
    }

    /// Roughly the length of the schema when it is printed.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// How deep tuples, bags and maps nest in it.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// A schema of which nothing can be seen.
    pub fn unseen(cause: Arc<Unseen>) -> Schema {
        Schema::from_iter([Field::unseen_columns(cause)])
    }

    /// What keeps us from counting the columns, if anything does.
    pub fn unseen_columns(&self) -> Option<&Arc<Unseen>> {
        self.iter().find_map(|field| match &field.ty {
            Type::UnseenColumns(cause) => Some(cause),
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
        &self.fields
    }
}

impl Default for Schema {
    fn default() -> Schema {
        Schema::new(Arc::default())
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Schema) -> bool {
        self.hash == other.hash && (Arc::ptr_eq(&self.fields, &other.fields) || self.fields == other.fields)
    }
}

impl Hash for Schema {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl FromIterator<Field> for Schema {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Schema {
        Schema::new(fields.into_iter().collect())
    }
}

impl From<Vec<Field>> for Schema {
    fn from(fields: Vec<Field>) -> Schema {
        Schema::new(fields.into())
    }
}

/// Spells the schema as Pig's DESCRIBE does.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}", self.columns())
    }
}
