//! Pig's properties, as SET changes and prints them.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use snout_data::{newer_zone_advice, with_pigs_rules, zone_by_id};
use snout_functions::properties::{self, TIME_ZONE, unsupported_effect};
use snout_project::Context;

use crate::stopped::Refusal;

/// A job takes the properties as they are when it runs, not as they were at its statements.
#[derive(Clone)]
pub(crate) struct Properties {
    /// By the names that the user wrote, as SET prints them.
    written: BTreeMap<String, String>,
    of_job: properties::Properties,
}

impl Properties {
    pub(crate) fn new(context: &Context) -> Properties {
        let mut properties = Properties { written: BTreeMap::new(), of_job: Default::default() };
        properties.set("debug", "off");
        properties.set("default_parallel", "-1");
        properties.set("job.name", &context.script.file_name().unwrap_or_default().to_string_lossy());
        properties.set("job.priority", "null");
        properties.set("stream.skippath", "/bin,/usr/bin,/usr/local/bin,/sbin,/usr/sbin,/usr/local/sbin");
        for (key, value) in &context.settings.properties {
            properties.written.insert(key.clone(), value.clone());
            properties.of_job.set(key, value);
        }
        properties
    }

    /// Pig's GruntParser rewrites the values of a few keys.
    pub(crate) fn set(&mut self, key: &str, value: &str) {
        let value = match (key, self.written.get(key)) {
            ("debug", _) => (value == "on").to_string(),
            ("job.name", _) => format!("PigLatin:{value}"),
            ("stream.skippath", Some(earlier)) => format!("{earlier},{value}"),
            _ => value.to_owned(),
        };
        self.of_job.set(key, &value);
        self.written.insert(key.to_owned(), value);
    }

    pub(crate) fn of_job(&self) -> &properties::Properties {
        &self.of_job
    }

    pub(crate) fn all(&self) -> &BTreeMap<String, String> {
        &self.written
    }

    /// The lines that SET prints for one key, or for all.
    pub(crate) fn show(&self, key: Option<&str>) -> Vec<String> {
        let Some(key) = key else { return self.written.iter().map(|(key, value)| format!("{key}={value}")).collect() };
        match self.written.get(key) {
            Some(value) => vec![format!("{key}={value}")],
            None => vec![format!("{key} is not defined")],
        }
    }

    pub(crate) fn is_on(&self, switch: &str) -> bool {
        self.written.get(switch).is_some_and(|value| value == "true")
    }

    pub(crate) fn zone(&self) -> Result<TimeZone, Refusal> {
        zone_named(self.written.get(TIME_ZONE).map(String::as_str))
    }

    /// Refuses a job that the properties would make give other results in Pig than here.
    pub(crate) fn require_supported(&self) -> Result<(), Refusal> {
        for (key, value) in &self.written {
            require_supported(key, value)?;
        }
        Ok(())
    }
}

pub(crate) fn require_supported(key: &str, value: &str) -> Result<(), Refusal> {
    match unsupported_effect(key, value) {
        Some(effect) => Err(Refusal::Unsupported(format!("snout cannot run with `{key}`, which {effect}"))),
        None => Ok(()),
    }
}

/// The zone that a value of the time zone property means. Without a value it is this machine's zone.
pub(crate) fn zone_named(name: Option<&str>) -> Result<TimeZone, Refusal> {
    let Some(name) = name else { return Ok(with_pigs_rules(TimeZone::system())) };
    if let Some(zone) = zone_by_id(name) {
        return Ok(zone);
    }
    let unknown = format!("{TIME_ZONE} is `{name}`, which is not a time zone such as `Europe/Paris` or `+02:00`");
    Err(Refusal::Failed(newer_zone_advice(name).unwrap_or(unknown)))
}
