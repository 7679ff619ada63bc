//! The `snout.fingerprint` command, by which an editor learns that the results on screen are out of date.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::PoisonError;

use serde_json::{Value, json};
use snout_project::CONFIG_FILE;

use super::job::RunJob;

pub(super) const COMMAND: &str = "snout.fingerprint";

pub(super) fn answer(job: &RunJob) -> Value {
    let context = match job.context() {
        Ok(context) => context,
        // Nothing runs until the configuration is mended.
        Err(error) => return json!({ "configuration": error.message, "files": {} }),
    };
    let buffers = &job.preview.buffers;
    let mut fingerprinter = job.fingerprinter.lock().unwrap_or_else(PoisonError::into_inner);
    let mut found = fingerprinter.fingerprint(&context, job.text.clone(), buffers, job.preview.answers.clone());
    // Only unsaved edits count here. The configuration's own digest covers what is saved.
    if job.unsaved.is_ignored(&context.root.join(CONFIG_FILE), false, buffers) {
        found.code.insert(context.root.join(CONFIG_FILE), 0);
    }

    let name = |path: &Path| path.strip_prefix(&context.root).unwrap_or(path).display().to_string();
    let mut files = BTreeMap::<String, String>::new();
    for (is_source, digests) in [(true, found.sources), (false, found.code)] {
        for (path, digest) in digests {
            let mark = if job.unsaved.is_ignored(&path, is_source, buffers) { " unsaved" } else { "" };
            *files.entry(name(&path)).or_default() += &format!("{digest:x}{mark}");
        }
    }
    for (path, digest) in found.inputs {
        *files.entry(path).or_default() += &format!("{digest:x}");
    }
    json!({ "configuration": format!("{:x}", found.configuration), "files": files })
}
