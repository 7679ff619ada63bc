//! The file that lists old findings, so that only new ones are reported.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use snout_project::{Finding, ReadError, absolute, read_text, write_file};

use crate::exit::Stop;
use crate::render::with_slashes;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct File<Findings> {
    version: u32,
    findings: Findings,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

/// It holds no line number and no message, so it outlives moved lines and reworded diagnostics.
#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// From the baseline's folder.
    path: String,
    code: String,
    text: String,
}

pub(super) struct Baseline {
    path: PathBuf,
    counts: BTreeMap<Key, usize>,
}

impl Baseline {
    pub(super) fn read(path: &Path) -> Result<Baseline, Stop> {
        let bad = |cause: String| Stop::usage(format!("the baseline `{}` {cause}", path.display()));
        let malformed = |error: serde_json::Error| bad(format!("is malformed: {error}"));
        let text = read_text(path).map_err(|error| match error {
            ReadError::Absent => bad(format!("{error}; --write-baseline makes one")),
            _ => bad(error.to_string()),
        })?;
        let file: File<Option<serde_json::Value>> =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(malformed)?;
        if file.version != VERSION {
            return Err(bad(format!("has version {}, and this snout reads only version {VERSION}", file.version)));
        }
        let entries: Vec<Entry> = serde_json::from_value(file.findings.unwrap_or_default()).map_err(malformed)?;
        Ok(Baseline {
            path: absolute(path),
            counts: entries.into_iter().map(|entry| (entry.key, entry.count)).collect(),
        })
    }

    pub(super) fn write(path: &Path, findings: &[Finding]) -> Result<(), Stop> {
        let (mut counts, full_path) = (BTreeMap::<Key, usize>::new(), absolute(path));
        findings.iter().for_each(|finding| *counts.entry(key(finding, &full_path)).or_default() += 1);
        let findings: Vec<_> = counts.into_iter().map(|(key, count)| Entry { key, count }).collect();
        let text = format!(
            "{}\n",
            serde_json::to_string_pretty(&File { version: VERSION, findings }).expect("it is plain data")
        );
        write_file(path, text.as_bytes())
            .map_err(|error| Stop::usage(format!("the baseline `{}` {error}", path.display())))
    }

    /// Gives their number. Of findings that look alike, the first are taken for the old ones.
    pub(super) fn remove_known(mut self, findings: &mut Vec<Finding>) -> usize {
        let is_known = |finding: &mut Finding| {
            let left = self.counts.get_mut(&key(finding, &self.path)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_some()
        };
        findings.extract_if(.., is_known).count()
    }
}

fn key(finding: &Finding, baseline: &Path) -> Key {
    let (file, folder) = (&finding.file(finding.diagnostic.at.file).path, baseline.parent().unwrap_or(baseline));
    let shared = file.components().zip(folder.components()).take_while(|(own, other)| own == other).count();
    let up = folder.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(file.components().skip(shared)).collect();
    Key { path: with_slashes(&path.to_string_lossy()), code: finding.diagnostic.code.to_string(), text: finding.gist() }
}
