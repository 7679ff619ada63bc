//! The properties that change Pig's results in ways that snout cannot follow. `check` warns of them, and `run` refuses.
//!
//! Any other property of Pig's `PigConfiguration` or of Hadoop's input and output formats is honoured, or changes only
//! how fast Pig is and where it runs. docs/properties.md lists those that are honoured.

use super::{UMASK, current_name, parse_umask};

/// What a property makes Pig do that snout would not. The words go on from the property's name.
pub fn unsupported_effect(key: &str, value: &str) -> Option<&'static str> {
    if value.trim().is_empty() {
        return None;
    }
    let is = |word: &str| value.trim().eq_ignore_ascii_case(word);
    let effect = match current_name(key) {
        "mapreduce.input.pathFilter.class" => "lets a Java class choose the files that a LOAD reads",
        "pig.blacklist" | "pig.whitelist" => "makes Pig refuse some operators and commands",
        "mapreduce.job.cache.archives" => "unpacks archives for the script's functions",
        "pig.data.bag.factory.name" => "replaces Pig's bags with those of a Java class",
        "pig.data.tuple.factory.name" => "replaces Pig's tuples with those of a Java class",
        "parquet.read.filter" | "parquet.private.read.filter.predicate" => "makes ParquetLoader leave out rows",
        "parquet.pig.elephantbird.compatible" if is("true") => "makes ParquetLoader give 0 for a null number",
        "parquet.strict.typing" if is("false") => "makes ParquetLoader convert columns to the requested types",
        "parquet.crypto.factory.class" => "encrypts Parquet files",
        key if key.starts_with("parquet.encryption.") => "encrypts Parquet files",
        "mapreduce.output.basename" if value.contains('/') => "puts part files in another folder than the output",
        UMASK if parse_umask(value).is_none() => "sets the permissions of outputs with a mask that is not octal",
        _ => return None,
    };
    Some(effect)
}
