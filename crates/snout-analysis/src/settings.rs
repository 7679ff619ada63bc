//! What the user has said about a script, on the command line or in `snout.toml`.

use std::collections::{BTreeMap, BTreeSet};

use snout_data::{Name, Release, Schema};
use snout_syntax::Severity;

use crate::SourceFile;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The release of Pig that the script will run on.
    pub release: Release,
    /// Another release. Each place where the script would behave differently on it gets a warning.
    pub upgrade_to: Option<Release>,
    /// The script will run with only what is on this machine. An unset parameter, an absent import or an unknown
    /// function is then an error.
    pub strict: bool,
    /// Whether loaders and storers that snout knows, such as HCatalog's, count as present without their jars.
    pub known_storage_is_present: bool,
    /// Sources of parameters. Of two that set one name, the later wins.
    pub parameters: Vec<ParameterSource>,
    /// The placeholders in a launcher's values. The launcher fills them in, so they are no error under `strict`.
    pub launcher_placeholders: BTreeSet<Name>,
    /// Pig's properties at start-up, such as `udf.import.list`.
    pub properties: BTreeMap<String, String>,
    pub declared: Declared,
    pub replaced: Replaced,
    /// In a shell, the statements that came before the script. Each has run to its end.
    pub earlier: Vec<SourceFile>,
    /// The configuration names a class path, which then is read even if the script uses nothing on it yet.
    pub has_class_path: bool,
    /// Whether lint rules run too. They look at data, which a run or a DESCRIBE has no need to.
    pub lints: bool,
    /// Only the statements that decide which files are read are looked at, which is many times quicker.
    pub only_finds_files: bool,
    /// The severities that the user has given to lint rules and warnings, by name. `None` switches one off.
    pub levels: BTreeMap<String, Option<Severity>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParameterSource {
    /// `NAME=value`, read as Pig reads `-p`.
    Flag(String),
    /// The path of a file, read as Pig reads `-m`.
    File(String),
    /// A name and its value, taken as they are.
    Value(String, String),
}

/// Schemas, in Pig Latin, for what cannot be seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// By the path or table name in a LOAD.
    pub tables: BTreeMap<String, String>,
    /// By the loader's class.
    pub loaders: BTreeMap<String, String>,
    /// The one result field, by the function's class or `namespace.name`.
    pub functions: BTreeMap<String, String>,
    /// By a loader's or storer's name, the options that only the user's patched Pig has.
    pub storage_options: BTreeMap<String, Vec<String>>,
}

/// What a test puts in the place of parts of a script, or around it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replaced {
    /// Statements that are read before the script.
    pub before: Option<SourceFile>,
    pub after: Option<SourceFile>,
    /// By an alias, the statement that is read in place of each that defines it alone.
    pub statements: BTreeMap<Name, SourceFile>,
    /// By an alias and which of its definitions it is, counted from 0. That relation then reads nothing.
    pub schemas: BTreeMap<(Name, usize), Schema>,
    /// Definitions such as `b = a;`, named in the same way, that get a node of their own which reads nothing.
    pub copies: Vec<(Name, usize)>,
    /// By the name of a DEFINE or a class, another class with its arguments, in Pig Latin.
    pub classes: BTreeMap<Name, String>,
    /// By the name of a DEFINE or a class, the result field of a function that then goes by that name.
    pub results: BTreeMap<Name, String>,
}

impl Settings {
    /// The jars that properties register before the first statement.
    pub fn additional_jars(&self) -> Vec<snout_plan::Registration> {
        let listed = |key: &str| self.properties.get(key).map_or("", String::as_str).split(',');
        let mut paths = Vec::new();
        for path in listed("pig.additional.jars").flat_map(std::env::split_paths) {
            paths.push(path.display().to_string());
        }
        paths.extend(listed("pig.additional.jars.uris").map(str::to_owned));
        let mut jars = Vec::new();
        for path in paths {
            if !path.is_empty() {
                jars.push(snout_plan::Registration { path, language: None, namespace: None });
            }
        }
        jars
    }
}
