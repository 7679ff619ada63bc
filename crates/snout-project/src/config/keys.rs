//! The keys of `snout.toml`. Their comments become the descriptions in the JSON schema.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::format::Format;
use super::levels::{Level, RuleName};
use super::values::{ParameterValue, Patterns, PigVersion, Scalar, SchemaText};

/// Declares the keys that the top level and an override share. Serde's `flatten` would lose the places of errors.
macro_rules! with_script_keys {
    ($(#[$about:meta])* struct $name:ident { $($own:tt)* }) => {
        $(#[$about])*
        #[derive(Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub(super) struct $name {
            $($own)*
            /// The release of Pig that the scripts run on. The default is "0.17".
            pig_version: Option<PigVersion>,
            /// The folder that Pig is started in, where a script's relative paths begin.
            working_folder: Option<PathBuf>,
            /// Parameters, as for `-p`. A value is taken as it is: nothing in it is expanded or run.
            /// `{ file = "PATH" }` gives a file's content.
            #[serde(default)]
            params: BTreeMap<String, ParameterValue>,
            /// Parameter files, as for `-m`. A later file wins, and `params` wins over all of them.
            #[serde(default)]
            param_files: Vec<PathBuf>,
            /// Pig's properties at start-up, as for `-D`. Put a name that has dots in quotes.
            #[serde(default)]
            properties: BTreeMap<String, Scalar>,
            /// Folders in which IMPORT looks, after those of `pig.import.search.path`.
            #[serde(default)]
            import_paths: Vec<PathBuf>,
            /// Jars and folders of classes that are there without a REGISTER.
            #[serde(default)]
            class_path: Vec<PathBuf>,
            /// Local samples that stand for remote data: a path as scripts write it, and the file or folder to use.
            #[serde(default)]
            mappings: BTreeMap<String, PathBuf>,
            /// Schemas for what snout cannot see.
            #[serde(default)]
            schemas: Schemas,
            /// By a loader's name, the options that only your patched Pig has.
            #[serde(default)]
            loader_options: BTreeMap<String, Vec<String>>,
            /// The levels of lint rules and warnings, by name. `all` stands for every rule that is not named.
            #[serde(default)]
            #[schemars(with = "BTreeMap<String, Level>")]
            rules: BTreeMap<RuleName, Level>,
            /// How `snout fmt` and the editor lay scripts out.
            #[serde(default)]
            format: Format,
        }

        impl $name {
            pub(super) fn take_keys(&mut self) -> ScriptKeys {
                use std::mem::take;
                ScriptKeys {
                    pig_version: take(&mut self.pig_version),
                    working_folder: take(&mut self.working_folder),
                    params: take(&mut self.params),
                    param_files: take(&mut self.param_files),
                    properties: take(&mut self.properties),
                    import_paths: take(&mut self.import_paths),
                    class_path: take(&mut self.class_path),
                    mappings: take(&mut self.mappings),
                    schemas: take(&mut self.schemas),
                    loader_options: take(&mut self.loader_options),
                    rules: take(&mut self.rules),
                    format: take(&mut self.format),
                }
            }
        }
    };
}

with_script_keys! {
    /// Settings for the Pig scripts in and below this file's folder. Relative paths begin in that folder.
    struct TopLevel {
        /// Globs for the files and folders that are passed over when a folder is searched for scripts.
        #[serde(default)]
        pub(super) exclude: Patterns,
        /// Settings for some scripts only. Each one that matches is applied in turn, on top of the top level.
        #[serde(default, rename = "override")]
        pub(super) overrides: Vec<Override>,
        /// The Oozie jobs and shell scripts that start Pig: files, folders or globs. They are read, and never run.
        #[serde(default)]
        pub(super) launchers: Patterns,
    }
}

with_script_keys! {
    /// Settings for the scripts that match.
    struct Override {
        /// Globs for the scripts, or their folders, to which these settings apply.
        pub(super) scripts: Patterns,
    }
}

/// What the top level, or one override, says about a script.
#[derive(Debug)]
pub(crate) struct ScriptKeys {
    pub(crate) pig_version: Option<PigVersion>,
    pub(crate) working_folder: Option<PathBuf>,
    pub(crate) params: BTreeMap<String, ParameterValue>,
    pub(crate) param_files: Vec<PathBuf>,
    pub(crate) properties: BTreeMap<String, Scalar>,
    pub(crate) import_paths: Vec<PathBuf>,
    pub(crate) class_path: Vec<PathBuf>,
    pub(crate) mappings: BTreeMap<String, PathBuf>,
    pub(crate) schemas: Schemas,
    pub(crate) loader_options: BTreeMap<String, Vec<String>>,
    pub(crate) rules: BTreeMap<RuleName, Level>,
    pub(crate) format: Format,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Schemas {
    /// The columns of a table or path, by its name in a LOAD.
    #[serde(default)]
    pub(crate) tables: BTreeMap<String, SchemaText>,
    /// The columns that a loader gives, by its class.
    #[serde(default)]
    pub(crate) loaders: BTreeMap<String, SchemaText>,
    /// The one field that a function returns, by its class or `namespace.name`.
    #[serde(default)]
    pub(crate) functions: BTreeMap<String, SchemaText>,
}
