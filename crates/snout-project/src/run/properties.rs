//! Pig's properties, as SET changes and prints them.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use snout_data::zone_by_id;
use snout_storage::Compression;

use super::stopped::Refusal;
use crate::Context;

const ZONE: &str = "pig.datetime.default.tz";

/// The three ways to ask for compressed output, the strongest first: a switch and the key of its codec.
const COMPRESSION: [(&str, &str); 3] = [
    ("mapreduce.output.fileoutputformat.compress", "mapreduce.output.fileoutputformat.compress.codec"),
    ("mapred.output.compress", "mapred.output.compression.codec"),
    ("output.compression.enabled", "output.compression.codec"),
];

/// A job takes them as they are when it runs, not as they were at its statements.
pub(super) struct Properties(BTreeMap<String, String>);

impl Properties {
    pub(super) fn new(context: &Context) -> Properties {
        let mut properties = Properties(BTreeMap::new());
        properties.set("debug", "off");
        properties.set("default_parallel", "-1");
        properties.set("job.name", &context.script.file_name().unwrap_or_default().to_string_lossy());
        properties.set("job.priority", "null");
        properties.set("stream.skippath", "/bin,/usr/bin,/usr/local/bin,/sbin,/usr/sbin,/usr/local/sbin");
        properties.0.extend(context.settings.properties.clone());
        properties
    }

    pub(super) fn set(&mut self, key: &str, value: &str) {
        let value = match (key, self.0.get(key)) {
            ("debug", _) => (value == "on").to_string(),
            ("job.name", _) => format!("PigLatin:{value}"),
            ("stream.skippath", Some(earlier)) => format!("{earlier},{value}"),
            _ => value.to_owned(),
        };
        self.0.insert(key.to_owned(), value);
    }

    pub(super) fn all(&self) -> &BTreeMap<String, String> {
        &self.0
    }

    /// The lines that SET prints for one key, or for all.
    pub(super) fn show(&self, key: Option<&str>) -> Vec<String> {
        let line = |key: &str| match self.0.get(key) {
            Some(value) => format!("{key}={value}"),
            None => format!("{key} is not defined"),
        };
        key.map_or_else(|| self.0.keys().map(|key| line(key)).collect(), |key| vec![line(key)])
    }

    pub(super) fn is_on(&self, switch: &str) -> bool {
        self.0.get(switch).is_some_and(|value| value == "true")
    }

    pub(super) fn zone(&self) -> Result<TimeZone, Refusal> {
        let Some(name) = self.0.get(ZONE) else { return Ok(TimeZone::system()) };
        zone_by_id(name).ok_or_else(|| {
            Refusal::Failed(format!("{ZONE} is `{name}`, which is not a time zone such as `Europe/Paris` or `+02:00`"))
        })
    }

    pub(super) fn compression(&self) -> Result<Option<Compression>, Refusal> {
        let Some((switch, key)) = COMPRESSION.into_iter().find(|(switch, _)| self.is_on(switch)) else {
            return Ok(None);
        };
        let codec = self.0.get(key).ok_or_else(|| Refusal::Failed(format!("{switch} is set, but {key} is not")))?;
        let unknown = || Refusal::Unsupported(format!("snout cannot compress with {codec}"));
        Compression::of_codec(codec).map(Some).ok_or_else(unknown)
    }
}
