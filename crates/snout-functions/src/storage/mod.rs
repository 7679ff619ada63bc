//! The loaders and storers that snout knows: their signatures, their arguments and the facts of a call.

pub mod avro;
mod catalogue;
mod facts;
pub mod options;

use std::fmt;
use std::hash::{Hash, Hasher};

use snout_data::{Field, Schema, Type};

pub use self::catalogue::{
    AVRO_STORAGE, BIN_STORAGE, CSV_EXCEL_STORAGE, Format, JSON_LOADER, PARQUET_LOADER, PIG_STORAGE, PIG_STREAMING,
};
pub use self::facts::{Layout, StorageFacts, Target};
use crate::Refusal;
use crate::catalogue::{is_named, shortest_name, simple_name};

/// One of Pig's loader or storer classes. Two are equal when their classes are.
#[derive(Clone, Copy)]
pub struct Storage {
    /// The full Java name.
    pub class: &'static str,
    /// One line for each constructor, such as `PigStorage(delimiter, options)`.
    pub signatures: &'static [&'static str],
    /// Markdown.
    pub documentation: &'static str,
    pub loads: bool,
    pub stores: bool,
    /// Whether it turns rows into a STREAM command's input and its output into rows.
    pub streams: bool,
    /// Whether the class comes with Pig or piggybank. One that does not needs a jar that `--strict` cannot assume.
    pub bundled: bool,
    /// The code in `snout-storage` that runs the class. Without a format, snout cannot run the class itself.
    pub format: Option<Format>,
    /// Whether snout reads a local sample in another format in place of the class's input.
    pub reads_sample: bool,
    /// Whether a STORE runs the Java class, because only that writes the index that goes with its rows.
    stores_in_java: bool,
    /// Checks the values of the constructor's arguments. Their number has been checked against the signatures.
    check_options: fn(&[String]) -> Result<(), String>,
    own_schema: fn(&[String]) -> OwnSchema,
    facts: fn(&[String]) -> StorageFacts<'_>,
}

/// Where a loader gets a schema of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OwnSchema {
    None,
    Fixed(Schema),
    /// An argument spells it in Pig Latin.
    Written(String),
    /// A `.pig_schema` beside the data, or BinStorage's first row, may give one; without it there is none.
    BesideData,
    /// The data, its `.pig_schema` or a table holds it, so it is unseen where that cannot be read. Pig refuses the
    /// LOAD if it is absent.
    InData,
}

/// Finds a loader or storer as Pig does: by its class name, which may leave out the default packages.
pub fn storage(name: &str) -> Option<&'static Storage> {
    storages().find(|storage| is_named(storage.class, name))
}

/// The class that has the same name as a user's class, apart from the package. The user's is probably a fork of it.
pub fn namesake(user_class: &str) -> Option<&'static Storage> {
    storages().find(|storage| storage.simple_name() == simple_name(user_class))
}

pub fn storages() -> impl Iterator<Item = &'static Storage> {
    catalogue::STORAGES.iter()
}

impl Storage {
    /// The shortest name that finds it in a script.
    pub fn name(&self) -> &'static str {
        shortest_name(self.class)
    }

    /// The name without its package.
    pub fn simple_name(&self) -> &'static str {
        simple_name(self.class)
    }

    /// What a call with these arguments does. An argument that is not valid counts as absent, except for a delimiter.
    pub fn facts<'a>(&self, options: &'a [String]) -> StorageFacts<'a> {
        (self.facts)(options)
    }

    pub fn own_schema(&self, options: &[String]) -> OwnSchema {
        (self.own_schema)(options)
    }

    /// Checks the constructor's arguments.
    pub fn check(&self, options: &[String]) -> Result<(), Refusal> {
        let refusal = |message| Refusal { message, pig_error: None };
        self.check_count(options.len()).map_err(refusal)?;
        (self.check_options)(options).map_err(refusal)
    }

    fn check_count(&self, count: usize) -> Result<(), String> {
        if self.signatures.iter().any(|signature| accepts_count(signature, count)) {
            return Ok(());
        }
        let name = self.simple_name();
        let plural = if count == 1 { "" } else { "s" };
        Err(format!("{name} does not take {count} argument{plural}; write `{}`", self.signatures.join("` or `")))
    }

    /// The columns that options such as `-tagFile` put before a schema that was found beside the data.
    pub fn tag_columns(&self, options: &[String]) -> Schema {
        match self.facts(options).tag_column {
            Some(name) => Schema::from(vec![Field::named(name, Type::Chararray)]),
            None => Schema::default(),
        }
    }

    /// Whether a STORE runs the Java class, because only that writes the index that goes with its rows.
    pub fn stores_in_java(&self) -> bool {
        self.stores_in_java
    }
}

fn accepts_count(signature: &str, count: usize) -> bool {
    if signature.ends_with("...)") {
        return true;
    }
    let parameters = if signature.ends_with("()") { 0 } else { signature.matches(',').count() + 1 };
    count == parameters
}

impl PartialEq for Storage {
    fn eq(&self, other: &Storage) -> bool {
        self.class == other.class
    }
}

impl Eq for Storage {}

impl Hash for Storage {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.class.hash(state);
    }
}

impl fmt::Debug for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
