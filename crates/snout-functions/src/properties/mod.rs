//! The properties of Pig and Hadoop that change what a job gives.

mod unsupported;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use unsupported::unsupported_effect;

pub const TIME_ZONE: &str = "pig.datetime.default.tz";
/// The path of a file whose statements come before the script's.
pub const DEFAULT_STATEMENTS: &str = "pig.load.default.statements";

const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
const CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";
/// Pig's own names for the two above, which only PigStorage reads.
pub const PIG_COMPRESS: &str = "output.compression.enabled";
pub const PIG_CODEC: &str = "output.compression.codec";
const DEFAULT_CODEC: &str = "org.apache.hadoop.io.compress.DefaultCodec";
const UMASK: &str = "fs.permissions.umask-mode";

/// Hadoop 1's names, which Hadoop still reads, and today's.
const RENAMED: [(&str, &str); 7] = [
    ("mapred.output.compress", COMPRESS),
    ("mapred.output.compression.codec", CODEC),
    ("mapred.linerecordreader.maxlength", "mapreduce.input.linerecordreader.line.maxlength"),
    ("mapred.input.pathFilter.class", "mapreduce.input.pathFilter.class"),
    ("mapred.cache.files", "mapreduce.job.cache.files"),
    ("mapred.cache.archives", "mapreduce.job.cache.archives"),
    ("dfs.umaskmode", UMASK),
];

/// The name that Hadoop uses today for a key.
pub fn current_name(key: &str) -> &str {
    match RENAMED.iter().find(|(old, _)| *old == key) {
        Some((_, current)) => current,
        None => key,
    }
}

/// The properties of one job. Clones are cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Properties(Arc<BTreeMap<String, String>>);

impl<K: AsRef<str>, V: AsRef<str>> FromIterator<(K, V)> for Properties {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Properties {
        let mut properties = Properties::default();
        for (key, value) in pairs {
            properties.set(key.as_ref(), value.as_ref());
        }
        properties
    }
}

impl Properties {
    /// Of a key's old and new name, the one that is set later wins.
    pub fn set(&mut self, key: &str, value: &str) {
        Arc::make_mut(&mut self.0).insert(current_name(key).to_owned(), value.to_owned());
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(current_name(key)).map(String::as_str)
    }

    /// Each key by its current name, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Reads a switch as Hadoop's `Configuration.getBoolean` does, where anything but true or false is the default.
    pub fn switch(&self, key: &str, default: bool) -> bool {
        match self.get(key).map(str::trim) {
            Some(value) if value.eq_ignore_ascii_case("true") => true,
            Some(value) if value.eq_ignore_ascii_case("false") => false,
            _ => default,
        }
    }

    /// The class of the codec that text outputs are compressed with, if they are. See the case compress-switch-alone.
    pub fn output_codec(&self) -> Option<&str> {
        if self.get(COMPRESS) == Some("true") {
            return Some(self.get(CODEC).unwrap_or(DEFAULT_CODEC));
        }
        if self.get(PIG_COMPRESS) == Some("true") { self.get(PIG_CODEC) } else { None }
    }

    /// What the names of part files begin with, if not with `part`.
    pub fn output_base_name(&self) -> Option<&str> {
        self.get("mapreduce.output.basename")
    }

    /// Whether an output gets a `_SUCCESS` file.
    pub fn marks_success(&self) -> bool {
        self.switch("mapreduce.fileoutputcommitter.marksuccessfuljobs", true)
    }

    /// Whether an output without rows gets no part file.
    pub fn omits_empty_parts(&self) -> bool {
        self.switch("pig.output.lazy", false)
    }

    /// The permission bits that an output must not have.
    pub fn umask(&self) -> Option<u32> {
        parse_umask(self.get(UMASK)?)
    }

    /// Whether STOREs wait for a barrier and then run together.
    pub fn is_multiquery(&self) -> bool {
        self.get("opt.multiquery").is_none_or(|value| value.eq_ignore_ascii_case("true"))
    }
}

fn parse_umask(value: &str) -> Option<u32> {
    u32::from_str_radix(value.trim(), 8).ok().filter(|bits| *bits <= 0o777)
}
