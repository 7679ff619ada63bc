//! An Avro schema as Avro 1.7, the version in Pig, understands it.

use std::ops::Index;

use serde_json::Value as Json;

/// The types refer to each other by number, since a record may contain itself.
#[derive(Clone, Debug)]
pub struct AvroSchema {
    pub(super) types: Vec<(AvroType, Option<LogicalType>)>,
    pub(super) root: TypeId,
    pub(super) json: Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub(super) usize);

#[derive(Clone, Debug, PartialEq)]
pub enum AvroType {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Record { name: AvroName, fields: Vec<AvroField> },
    Enum { name: AvroName, symbols: Vec<String> },
    Fixed { name: AvroName, size: usize },
    Array(TypeId),
    Map(TypeId),
    Union(Vec<TypeId>),
}

/// The name of a record, enum or fixed type and its aliases, each with its namespace.
#[derive(Clone, Debug, PartialEq)]
pub struct AvroName {
    pub full: String,
    pub aliases: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AvroField {
    pub name: String,
    pub aliases: Vec<String>,
    pub ty: TypeId,
    /// Avro 1.7 checks it only when it is needed.
    pub default: Option<Json>,
}

/// An annotation such as `timestamp-millis`. Pig ignores it, and gives the type beneath.
#[derive(Clone, Debug, PartialEq)]
pub struct LogicalType {
    pub name: String,
    pub scale: i32,
}

impl Index<TypeId> for AvroSchema {
    type Output = AvroType;

    fn index(&self, id: TypeId) -> &AvroType {
        &self.types[id.0].0
    }
}

/// Two schemas are equal if they differ only in documentation and layout.
impl PartialEq for AvroSchema {
    fn eq(&self, other: &AvroSchema) -> bool {
        self.types == other.types
    }
}

impl AvroSchema {
    pub fn root(&self) -> TypeId {
        self.root
    }

    /// The schema as a file's header holds it.
    pub fn text(&self) -> String {
        self.json.to_string()
    }

    pub fn logical_type(&self, id: TypeId) -> Option<&LogicalType> {
        self.types[id.0].1.as_ref()
    }

    /// The one other type of a union with null. Any other type is its own answer.
    pub fn without_null(&self, id: TypeId) -> TypeId {
        let AvroType::Union(branches) = &self[id] else { return id };
        match branches[..] {
            [only] => only,
            [first, second] if self[first] == AvroType::Null => second,
            [first, second] if self[second] == AvroType::Null => first,
            _ => id,
        }
    }

    /// The first name of a type, field or symbol that Avro does not allow. Avro 1.7 checks no namespace.
    pub fn illegal_name(&self) -> Option<&str> {
        let mut names = Vec::new();
        for (ty, _) in &self.types {
            names.extend(ty.name().map(AvroName::simple));
            match ty {
                AvroType::Record { fields, .. } => names.extend(fields.iter().map(|field| field.name.as_str())),
                AvroType::Enum { symbols, .. } => names.extend(symbols.iter().map(String::as_str)),
                _ => {}
            }
        }
        names.into_iter().find(|name| !is_legal(name))
    }

    /// A type in words, for a message.
    pub fn describe(&self, id: TypeId) -> String {
        match &self[id] {
            AvroType::Union(branches) => {
                let words: Vec<_> = branches.iter().map(|branch| self.describe(*branch)).collect();
                format!("[{}]", words.join(", "))
            }
            AvroType::Fixed { name, size } => format!("fixed {} of {size} bytes", name.full),
            ty => match ty.name() {
                Some(name) => format!("{} {}", ty.keyword(), name.full),
                None => ty.keyword().to_owned(),
            },
        }
    }
}

fn is_legal(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

impl AvroType {
    pub fn name(&self) -> Option<&AvroName> {
        match self {
            AvroType::Record { name, .. } | AvroType::Enum { name, .. } | AvroType::Fixed { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            AvroType::Null => "null",
            AvroType::Boolean => "boolean",
            AvroType::Int => "int",
            AvroType::Long => "long",
            AvroType::Float => "float",
            AvroType::Double => "double",
            AvroType::Bytes => "bytes",
            AvroType::String => "string",
            AvroType::Record { .. } => "record",
            AvroType::Enum { .. } => "enum",
            AvroType::Fixed { .. } => "fixed",
            AvroType::Array(_) => "array",
            AvroType::Map(_) => "map",
            AvroType::Union(_) => "union",
        }
    }
}

impl AvroName {
    /// The name without its namespace.
    pub fn simple(&self) -> &str {
        self.full.rsplit_once('.').map_or(&self.full, |(_, simple)| simple)
    }

    /// Whether a reader's type of this name stands for a type that was written under another.
    pub fn stands_for(&self, written: &AvroName) -> bool {
        self.full == written.full || self.aliases.contains(&written.full)
    }
}
