//! The signatures of loaders and storers.

use snout_data::Schema;

use crate::Refusal;

/// One of Pig's loader or storer classes. Two are equal when their classes are.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Storage {
    /// The full Java name.
    pub class: &'static str,
    pub signatures: &'static [&'static str],
    /// Markdown.
    pub documentation: &'static str,
    pub loads: bool,
    pub stores: bool,
}

/// Where a loader gets a schema of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OwnSchema {
    None,
    Fixed(Schema),
    /// An argument spells it in Pig Latin.
    Written(String),
    /// A `.pig_schema` beside the data may give one; without it there is none.
    BesideData,
    /// The data or table holds it, so it is opaque where that cannot be read.
    InData,
}

/// Finds a loader or storer as Pig does: by its class name, which may leave out the default packages.
pub fn storage(_name: &str) -> Option<&'static Storage> {
    todo!()
}

pub fn storages() -> impl Iterator<Item = &'static Storage> {
    std::iter::empty()
}

impl Storage {
    /// The shortest name that finds it in a script.
    pub fn name(&self) -> &'static str {
        self.class.strip_prefix("org.apache.pig.builtin.").unwrap_or(self.class)
    }

    /// Checks the constructor's arguments.
    pub fn check(&self, _options: &[String]) -> Result<(), Refusal> {
        todo!()
    }

    pub fn own_schema(&self, _options: &[String]) -> OwnSchema {
        todo!()
    }

    /// The columns that options such as `-tagFile` put before a schema that was found beside the data.
    pub fn tag_columns(&self, _options: &[String]) -> Schema {
        todo!()
    }
}
