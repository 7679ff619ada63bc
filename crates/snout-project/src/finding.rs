//! A diagnostic that outlives its analysis.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Analysis, SourceFile};
use snout_syntax::{Code, Diagnostic, FileId, Fix, Span, TextRange, TextSize};

use crate::ConfigError;
use crate::source::looks_like_utf16;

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

    /// The start of the text that the finding points at, in lower case and without blanks, so that formatting does not
    /// change it. It tells the findings in one file apart.
    pub fn gist(&self) -> String {
        const LENGTH: usize = 100;
        let Span { file, range } = self.diagnostic.at;
        let text = self.file(file).text.get(range.start().into()..range.end().into()).unwrap_or_default();
        text.chars().filter(|it| !it.is_whitespace()).map(|it| it.to_ascii_lowercase()).take(LENGTH).collect()
    }

    /// The fix that can be applied without asking: the only one, provided that it is safe or `may_be_unsafe` is set.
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
        if diagnostics.iter().any(Diagnostic::is_error)
            && let Some(cause) = not_text(&files[0].text)
        {
            diagnostics = vec![cause];
        }
        diagnostics.into_iter().map(|diagnostic| Finding { diagnostic, files: files.clone() }).collect()
    }

    /// For a mistake in the body of an imported macro, the same finding at the script's call of that macro.
    pub fn at_importing_call(&self) -> Option<Finding> {
        let diagnostic = Diagnostic { at: self.diagnostic.importing_call()?, ..self.diagnostic.clone() };
        Some(Finding { diagnostic, files: self.files.clone() })
    }

    /// Sorts findings by file and position, and leaves one for each mistake. Returns the others.
    pub fn remove_repeats(findings: &mut Vec<Finding>) -> Vec<Finding> {
        findings.sort_by(|a, b| a.identity().cmp(&b.identity()));
        let (mut kept, mut repeats) = (Vec::new(), Vec::new());
        for alike in findings.chunk_by(|a, b| a.position() == b.position()) {
            // Each call words a mistake in a macro with its own aliases, and the macro's file alone only warns of it.
            let is_in_macro = alike.iter().any(|finding| finding.diagnostic.is_in_imported_macro);
            for same in alike.chunk_by(|a, b| is_in_macro || a.diagnostic.message == b.diagnostic.message) {
                let mut same = same.to_vec();
                same.sort_by_key(|finding| Reverse(finding.diagnostic.severity));
                repeats.extend(same.drain(1..));
                kept.append(&mut same);
            }
        }
        *findings = kept;
        repeats
    }

    /// Two findings with the same identity are one mistake.
    pub(crate) fn identity(&self) -> ((&Path, TextSize, TextSize, &str), &str) {
        (self.position(), &self.diagnostic.message)
    }

    /// The file, the range and the code.
    pub fn position(&self) -> (&Path, TextSize, TextSize, &str) {
        let Diagnostic { at, code, .. } = &self.diagnostic;
        (&self.file(at.file).path, at.range.start(), at.range.end(), code.name())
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
    // Pig accepts a stray NUL in a comment or string, so a few of them in a long text prove nothing.
    if nuls == 0 || nuls * 1000 < text.len() {
        return None;
    }
    let at = Span { file: FileId::SCRIPT, range: TextRange::default() };
    if looks_like_utf16(text.as_bytes()) {
        let error = Diagnostic::error(Code::NotText, at, "this file is in UTF-16, which Pig cannot read");
        return Some(error.note("save it as UTF-8"));
    }
    Some(Diagnostic::error(Code::NotText, at, "this file holds binary data, not a Pig script"))
}
