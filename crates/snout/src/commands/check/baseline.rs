//! The file that lists old findings, so that only new ones are reported.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use snout_project::{Checked, Finding, ReadError, absolute, read_text, relative_to, write_file};

use crate::exit::Stop;
use crate::render::with_slashes;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct BaselineFile<Findings> {
    version: u32,
    findings: Findings,
}

#[derive(Deserialize, Serialize)]
struct CountedFinding {
    #[serde(flatten)]
    key: FindingKey,
    count: usize,
}

/// A key holds no line number and no message, so it outlives moved lines and reworded diagnostics.
#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct FindingKey {
    /// The path is relative to the baseline's folder.
    path: String,
    code: String,
    text: String,
}

pub(super) struct Baseline {
    path: PathBuf,
    counts: BTreeMap<FindingKey, usize>,
}

/// Why a file cannot be used as a baseline.
enum Unusable {
    Unreadable(ReadError),
    Malformed(serde_json::Error),
    OtherVersion(u32),
}

impl Unusable {
    fn at(self, path: &Path) -> Stop {
        let cause = match self {
            Unusable::Unreadable(error @ ReadError::Absent) => format!("{error}; --write-baseline makes one"),
            Unusable::Unreadable(error) => error.to_string(),
            Unusable::Malformed(error) => format!("is malformed: {error}"),
            Unusable::OtherVersion(version) => {
                format!("has version {version}, and this snout reads only version {VERSION}")
            }
        };
        Stop::usage(format!("the baseline `{}` {cause}", path.display()))
    }
}

impl Baseline {
    pub(super) fn read(path: &Path) -> Result<Baseline, Stop> {
        match read_counts(path) {
            Ok(counts) => Ok(Baseline { path: absolute(path), counts }),
            Err(unusable) => Err(unusable.at(path)),
        }
    }

    /// Lists the findings of a check, and keeps the old entries of files that exist but that the check did not read.
    /// Returns the number of findings that were kept.
    pub(super) fn write(path: &Path, checked: &Checked) -> Result<usize, Stop> {
        let mut counts = match read_counts(path) {
            Ok(counts) => counts,
            Err(newer @ Unusable::OtherVersion(version)) if version > VERSION => return Err(newer.at(path)),
            Err(_) => BTreeMap::new(),
        };
        let full_path = absolute(path);
        counts.retain(|key, _| {
            let file = absolute(&folder_of(&full_path).join(&key.path));
            !checked.files.contains(&*file) && file.is_file()
        });
        let kept = counts.values().sum();
        // A finding may lie in a file that was not checked, and then it replaces the entry that was kept.
        let mut found = BTreeMap::new();
        for finding in &checked.findings {
            *found.entry(key(finding, &full_path)).or_default() += 1;
        }
        counts.extend(found);

        let findings: Vec<_> = counts.into_iter().map(|(key, count)| CountedFinding { key, count }).collect();
        let json =
            serde_json::to_string_pretty(&BaselineFile { version: VERSION, findings }).expect("it is plain data");
        match write_file(path, format!("{json}\n").as_bytes()) {
            Ok(()) => Ok(kept),
            Err(error) => Err(Stop::usage(format!("the baseline `{}` {error}", path.display()))),
        }
    }

    /// Removes the findings that the baseline lists, and returns their number. Of findings that look alike, the first
    /// are taken for the old ones.
    pub(super) fn remove_listed(mut self, findings: &mut Vec<Finding>, repeats: &[Finding]) -> usize {
        let mut is_known = Vec::new();
        for finding in findings.iter() {
            is_known.push(self.take(finding));
        }
        // A baseline may list a mistake in a macro at the calls that led to it.
        let mut known_at_calls = HashSet::new();
        let mut listed_calls = HashSet::new();
        for finding in findings.iter().chain(repeats) {
            let Some(at_call) = finding.at_importing_call() else { continue };
            // Mistakes with one message were a single finding at the call, and so have a single entry.
            let call = at_call.diagnostic.at;
            let entry = (at_call.file(call.file).path.clone(), call.range, &finding.diagnostic.message);
            if listed_calls.contains(&entry) || self.take(&at_call) {
                listed_calls.insert(entry);
                known_at_calls.insert(finding.position());
            }
        }
        let mut new = Vec::new();
        for (finding, is_known) in findings.iter().zip(is_known) {
            if !is_known && !known_at_calls.contains(&finding.position()) {
                new.push(finding.clone());
            }
        }
        let known = findings.len() - new.len();
        *findings = new;
        known
    }

    /// Uses up one entry for a finding, if any is left.
    fn take(&mut self, finding: &Finding) -> bool {
        match self.counts.get_mut(&key(finding, &self.path)) {
            Some(left) if *left > 0 => {
                *left -= 1;
                true
            }
            _ => false,
        }
    }
}

fn read_counts(path: &Path) -> Result<BTreeMap<FindingKey, usize>, Unusable> {
    let text = read_text(path).map_err(Unusable::Unreadable)?;
    // The version is read first, because another version may give the findings another form.
    let file: BaselineFile<Option<serde_json::Value>> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(Unusable::Malformed)?;
    if file.version != VERSION {
        return Err(Unusable::OtherVersion(file.version));
    }
    let entries: Vec<CountedFinding> =
        serde_json::from_value(file.findings.unwrap_or_default()).map_err(Unusable::Malformed)?;
    Ok(entries.into_iter().map(|entry| (entry.key, entry.count)).collect())
}

fn folder_of(baseline: &Path) -> &Path {
    baseline.parent().unwrap_or(baseline)
}

fn key(finding: &Finding, baseline: &Path) -> FindingKey {
    let path = relative_to(folder_of(baseline), &finding.file(finding.diagnostic.at.file).path);
    FindingKey {
        path: with_slashes(&path.to_string_lossy()),
        code: finding.diagnostic.code.to_string(),
        text: finding.gist(),
    }
}
