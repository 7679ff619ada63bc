//! Finds classes by name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{Function, builtin, piggybank, storage};

/// The packages that Pig tries before a name.
const IMPORTS: [&str; 2] = ["org.apache.pig.builtin.", "org.apache.pig.impl.builtin."];

/// The classes that are neither a function nor a loader or storer, but can stand in a script or be mistaken for one.
const OTHER_CLASSES: &[&str] = &[
    "org.apache.pig.builtin.Base",
    "org.apache.pig.builtin.BuildBloomBase",
    "org.apache.pig.builtin.DoubleBase",
    "org.apache.pig.builtin.GenericInvoker",
    "org.apache.pig.builtin.Invoker",
    "org.apache.pig.builtin.JsonMetadata",
    "org.apache.pig.builtin.RoundRobinPartitioner",
    "org.apache.pig.builtin.Utf8StorageConverter",
    "org.apache.pig.impl.builtin.DefaultIndexableLoader",
    "org.apache.pig.impl.builtin.PoissonSampleLoader",
    "org.apache.pig.impl.builtin.RandomSampleLoader",
    "org.apache.pig.piggybank.evaluation.datetime.truncate.ISOHelper",
    "org.apache.pig.piggybank.evaluation.math.Base",
    "org.apache.pig.piggybank.evaluation.math.DoubleBase",
    "org.apache.pig.piggybank.evaluation.math.DoubleDoubleBase",
    "org.apache.pig.piggybank.evaluation.math.Util",
    "org.apache.pig.piggybank.storage.JsonMetadata",
    "org.apache.pig.piggybank.storage.RegExLoader",
];

/// Functions that are declared and documented together.
pub(crate) struct Family {
    pub(crate) title: &'static str,
    pub(crate) functions: &'static [Function],
}

pub(crate) fn families() -> impl Iterator<Item = &'static Family> {
    builtin::FAMILIES.iter().chain(piggybank::FAMILIES).copied()
}

pub fn functions() -> impl Iterator<Item = &'static Function> {
    families().flat_map(|family| family.functions)
}

/// Finds a function as Pig does: by its class name, which may leave out the default packages.
pub fn function(name: &str) -> Option<&'static Function> {
    // Analysis looks up every call in a script on every edit.
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
        let mut by_name = FxHashMap::default();
        for function in functions() {
            by_name.entry(function.class).or_insert(function);
            by_name.entry(function.name()).or_insert(function);
        }
        by_name
    });
    BY_NAME.get(name).copied()
}

/// Whether a class of this name comes with Pig or piggybank, be it a function or not.
pub fn is_bundled_class(name: &str) -> bool {
    OTHER_CLASSES.iter().any(|class| is_named(class, name))
        || function(name).is_some()
        || storage::storage(name).is_some()
}

pub(crate) fn is_named(class: &str, name: &str) -> bool {
    class.strip_suffix(name).is_some_and(|package| package.is_empty() || IMPORTS.contains(&package))
}

pub(crate) fn shortest_name(class: &str) -> &str {
    IMPORTS.iter().find_map(|package| class.strip_prefix(package)).unwrap_or(class)
}

pub(crate) fn simple_name(class: &str) -> &str {
    &class[class.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
}

/// Whether a class is in piggybank's package, whether or not the catalogue knows it.
pub fn is_in_piggybank(class: &str) -> bool {
    class.starts_with("org.apache.pig.piggybank.")
}
