//! Checks many scripts on all cores.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Database, SourceFile, analyze};
use snout_data::Unseen;
use snout_syntax::{Code, Diagnostic, FileId, Fix, Span, TextRange, TextSize};

use crate::parallel::each_script;
use crate::{Buffers, ConfigError, DiscoveryError, FoundScript, Workspace, load, read_source};

const NOT_TEXT: Code = Code::NotText;

/// A diagnostic, with the files that its spans lie in.
#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub files: Arc<[SourceFile]>,
}

impl Finding {
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// The start of the text that it points at, without what formatting changes. It tells findings in one file apart.
    pub fn gist(&self) -> String {
        const LENGTH: usize = 100;
        let Span { file, range } = self.diagnostic.at;
        let text = self.file(file).text.get(range.start().into()..range.end().into()).unwrap_or_default();
        text.chars().filter(|it| !it.is_whitespace()).map(|it| it.to_ascii_lowercase()).take(LENGTH).collect()
    }

    /// The fix that needs no choice: the only one, if it is safe or need not be.
    pub fn automatic_fix(&self, may_be_unsafe: bool) -> Option<&Fix> {
        match &self.diagnostic.fixes[..] {
            [only] if only.is_safe || may_be_unsafe => Some(only),
            _ => None,
        }
    }

    pub fn new(analysis: &Analysis, diagnostic: Diagnostic) -> Finding {
        Finding { diagnostic, files: analysis.files.as_slice().into() }
    }

    pub fn errors(analysis: &Analysis) -> Vec<Finding> {
        Finding::of(analysis, analysis.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()))
    }

    /// Some of an analysis's diagnostics, made to outlive it.
    pub fn of<'a>(analysis: &Analysis, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Finding> {
        let files: Arc<[SourceFile]> = analysis.files.as_slice().into();
        let mut diagnostics: Vec<Diagnostic> = diagnostics.into_iter().cloned().collect();
        if let Some(cause) = diagnostics.iter().any(Diagnostic::is_error).then(|| not_text(&files[0].text)).flatten() {
            diagnostics = vec![cause];
        }
        diagnostics.into_iter().map(|diagnostic| Finding { diagnostic, files: files.clone() }).collect()
    }

    fn identity(&self) -> (&Path, TextSize, TextSize, &str, &str) {
        let Diagnostic { at, code, message, .. } = &self.diagnostic;
        (&self.file(at.file).path, at.range.start(), at.range.end(), code.name(), message)
    }
}

impl From<ConfigError> for Finding {
    fn from(error: ConfigError) -> Finding {
        Finding { diagnostic: *error.diagnostic, files: Arc::new([error.file]) }
    }
}

/// One error in place of the hundreds that a file gives which is not text at all.
fn not_text(text: &str) -> Option<Diagnostic> {
    let nuls = text.bytes().filter(|byte| *byte == 0).count();
    // Pig takes a stray NUL in a comment or string, so a few of them in a long text prove nothing.
    if nuls == 0 || nuls * 1000 < text.len() {
        return None;
    }
    let at = Span { file: FileId::SCRIPT, range: TextRange::default() };
    Some(match crate::source::looks_like_utf16(text.as_bytes()) {
        true => {
            Diagnostic::error(NOT_TEXT, at, "this file is in UTF-16, which Pig cannot read").note("save it as UTF-8")
        }
        false => Diagnostic::error(NOT_TEXT, at, "this file holds binary data, not a Pig script"),
    })
}

#[derive(Debug, Default)]
pub struct Checked {
    /// How many scripts were checked.
    pub scripts: usize,
    /// In the order of files and places. A mistake in a file that several scripts read is here once.
    pub findings: Vec<Finding>,
    pub unseen: BTreeSet<Arc<Unseen>>,
    /// The scripts that could not be checked.
    pub errors: Vec<DiscoveryError>,
}

struct Report {
    findings: Vec<Finding>,
    unseen: Vec<Arc<Unseen>>,
    /// The other files that the script imports or runs.
    includes: Vec<Arc<Path>>,
}

/// A single script is checked on the calling thread, which then needs a stack of [`STACK_BYTES`](crate::STACK_BYTES).
pub fn check(workspace: &Workspace, scripts: &[FoundScript], buffers: &Buffers) -> Checked {
    let reports = each_script(scripts, |db: &mut Database, path| report(db, workspace, path, buffers));
    let fragments = fragments(scripts, &reports);
    let mut checked = Checked::default();
    for (script, report) in scripts.iter().zip(reports) {
        match report {
            Ok(report) => {
                checked.scripts += 1;
                if !(script.walked && fragments.contains(&*script.path)) {
                    checked.findings.extend(report.findings);
                    checked.unseen.extend(report.unseen);
                }
            }
            Err(error) => checked.errors.push(error),
        }
    }
    checked.findings.sort_by(|a, b| a.identity().cmp(&b.identity()));
    checked.findings.dedup_by(|a, b| a.identity() == b.identity());
    checked
}

fn report(db: &mut Database, workspace: &Workspace, path: &Path, buffers: &Buffers) -> Result<Report, DiscoveryError> {
    let context = workspace.context(path)?;
    let text = match buffers.get(path) {
        Some(text) => text.clone(),
        None => read_source(path).map_err(|error| DiscoveryError::Unreadable(path.to_owned(), error))?,
    };
    let script = load(db, &context, text, buffers);
    let analysis = analyze(db, script);
    let findings = Finding::of(analysis, &snout_lint::check(db, script).diagnostics);
    let is_text = !findings.iter().any(|finding| finding.diagnostic.code == NOT_TEXT);
    Ok(Report {
        findings,
        unseen: analysis.unseen.iter().filter(|_| is_text).map(|(cause, _)| cause.clone()).collect(),
        includes: analysis.files.iter().map(|file| file.path.clone()).filter(|other| **other != *path).collect(),
    })
}

/// The files that are checked as a part of another script. Alone they may lack the aliases, macros or parameters that
/// it gives them. Files that only include each other do not count, or none of them would be reported.
fn fragments(scripts: &[FoundScript], reports: &[Result<Report, DiscoveryError>]) -> FxHashSet<Arc<Path>> {
    let readable = || scripts.iter().zip(reports).filter_map(|(script, report)| Some((script, report.as_ref().ok()?)));
    let included: FxHashSet<&Path> = readable().flat_map(|(_, report)| &report.includes).map(|path| &**path).collect();
    let outermost = readable().filter(|(script, _)| !included.contains(&*script.path));
    outermost.flat_map(|(_, report)| report.includes.iter().cloned()).collect()
}
