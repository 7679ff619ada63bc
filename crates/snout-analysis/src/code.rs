//! The user's code, as the analysis and the project describe it to each other.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use snout_data::{Field, Name, Schema, Type};
use snout_functions::Refusal;
use snout_plan::StorageCall;
use snout_signatures::ClassNames;

/// A jar or a folder of classes. Two are compared by path and stamp, so that their size does not matter.
#[derive(Clone, Debug)]
pub struct Jar {
    pub path: Arc<Path>,
    /// It changes whenever the contents do.
    pub stamp: u64,
    pub contents: JarContents,
}

/// The text in a variant completes a sentence that starts with the jar's name.
#[derive(Clone, Debug)]
pub enum JarContents {
    Classes(Arc<ClassNames>),
    /// The jar cannot be read, so Java finds no class in it either.
    Corrupt(Arc<str>),
    /// The jar is past snout's limits, and may hold any class.
    Unread(Arc<str>),
}

impl Jar {
    pub fn classes(&self) -> Option<&ClassNames> {
        match &self.contents {
            JarContents::Classes(names) => Some(names),
            _ => None,
        }
    }
}

impl PartialEq for Jar {
    fn eq(&self, other: &Jar) -> bool {
        self.stamp == other.stamp && self.path == other.path
    }
}

impl Eq for Jar {}

impl Hash for Jar {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.stamp);
    }
}

/// All that a host loads. A change to any file makes it another value, so answers about it never go stale.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LoadedCode {
    pub class_path: Arc<[Jar]>,
    pub jars: Vec<Jar>,
    pub scripts: Vec<ScriptRegistration>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ScriptRegistration {
    pub path: Arc<Path>,
    pub language: Name,
    pub namespace: Option<Name>,
    pub stamp: u64,
}

/// What only running the user's code can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// Whether the last of the scripts can be loaded.
    Loading,
    Result(CallQuestion),
    /// What a loader's `getSchema` says of some data. The stamp is the data's, if it is there.
    Schema {
        loader: StorageCall,
        path: String,
        folder: Option<Arc<Path>>,
        stamp: Option<u64>,
        /// The LOAD's AS clause, which Pig shows to the loader.
        declared: Option<Schema>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallQuestion {
    pub function: Name,
    pub options: Vec<String>,
    /// `None` where Pig cannot count them.
    pub arguments: Option<Vec<Field>>,
}

/// A host's answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Computed {
    Loaded,
    /// `casts` has, for each argument, the type that it must be cast to first. It may be empty.
    Result {
        casts: Vec<Option<Type>>,
        field: Field,
    },
    Schema(Option<Schema>),
    /// Pig would refuse the script.
    Refused(Refusal),
    /// The host could not find out. The text gives the cause.
    Failed(Arc<str>),
}
