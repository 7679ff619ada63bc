//! Logs the needs that were answered.
//!
//! A data path or a command may hold a parameter's value, and an answer may hold rows. So the log names only their
//! kinds, and the files of code that were read.

use std::path::Path;

use snout_analysis::{Answer, Need};

pub(crate) fn log_answer(script: &Path, need: &Need, answer: &Answer) {
    tracing::debug!(script = %script.display(), need = need_kind(need), answer = outcome(answer), "answered a need");
}

fn need_kind(need: &Need) -> &'static str {
    match need {
        Need::File { .. } => "file",
        Need::Command(_) => "backtick command",
        Need::Computed { .. } => "question to the user's code",
        Need::StoredSchema { .. } => "stored schema",
        Need::FirstLines { .. } => "first lines",
        Need::Presence { .. } => "presence of a path",
        Need::Resource { .. } => "file in a jar",
        Need::Encoding(_) => "encoding",
        Need::Jars { .. } => "registered jars",
        Need::ClassPath => "class path",
        Need::Class { .. } => "class",
        Need::Functions { .. } => "script functions",
        Need::Stamp { .. } => "data stamp",
    }
}

fn outcome(answer: &Answer) -> String {
    match answer {
        Answer::File(file) => format!("read {}", file.path.display()),
        Answer::Functions { file, .. } => format!("read {}", file.source.path.display()),
        Answer::Class(class) => format!("read {}", class.name),
        Answer::Jars(jars) => format!("found {}", jars.len()),
        Answer::Absent => "absent".into(),
        Answer::Withheld => "withheld".into(),
        Answer::Failed(_) => "failed".into(),
        _ => "found".into(),
    }
}
