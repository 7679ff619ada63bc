//! Words a disagreement, and points at both of its ends.

use std::path::Path;
use std::sync::Arc;

use snout_analysis::SourceFile;
use snout_analysis::wording::{count, excerpt};
use snout_syntax::{Code, Diagnostic, FileId, Severity, Span};

use super::{Breach, Clause, Terms};
use crate::folder::EndpointId;
use crate::{Folder, Summary};

/// A diagnostic about a LOAD and a STORE, with the files that its spans lie in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub diagnostic: Diagnostic,
    /// The files of the script in which the diagnostic is shown come first.
    pub files: Arc<[SourceFile]>,
}

/// One end of a breach, and what the diagnostic says there.
struct End<'a> {
    summary: &'a Summary,
    terms: &'a Terms,
    at: Span,
    label: String,
}

impl Breach {
    /// `root` is the folder from which the message names the other script.
    pub(super) fn at_load(&self, folder: &Folder, root: &Path) -> Option<Mismatch> {
        let (load, store) = (self.load_end(folder)?, self.store_end(folder, *self.stores.first()?)?);
        let (written, read) =
            (store.summary.without_generated_names(&self.disagreement.written), &self.disagreement.read);
        let message = format!("the STORE at {} {written}, but this LOAD {read}", store.position(root));
        let mut mismatch = self.mismatch(message, &load, &store);
        if self.stores.len() > 1 {
            mismatch.diagnostic.notes.push(format!("{} that it reads do the same", count(self.stores.len(), "STORE")));
        }
        Some(mismatch)
    }

    pub(super) fn at_store(&self, folder: &Folder, store: EndpointId, root: &Path) -> Option<Mismatch> {
        let (load, store) = (self.load_end(folder)?, self.store_end(folder, store)?);
        let (written, read) =
            (store.summary.without_generated_names(&self.disagreement.written), &self.disagreement.read);
        let message = format!("this STORE {written}, but the LOAD at {} {read}", load.position(root));
        Some(self.mismatch(message, &store, &load))
    }

    fn load_end<'a>(&self, folder: &'a Folder) -> Option<End<'a>> {
        let terms = folder.input(self.load).terms.as_ref()?;
        let at = match self.disagreement.clause {
            Clause::Using => None,
            Clause::Field(position) => terms.fields.get(position).copied(),
            Clause::LastPosition => terms.last_position.map(|read| read.at),
        };
        let label = format!("the LOAD {}", self.disagreement.read);
        Some(End { summary: folder.summary(self.load.script), terms, at: at.unwrap_or(terms.class), label })
    }

    fn store_end<'a>(&self, folder: &'a Folder, store: EndpointId) -> Option<End<'a>> {
        let (summary, terms) = (folder.summary(store.script), folder.output(store).terms.as_ref()?);
        let label = match (&terms.rows.schema, self.disagreement.clause) {
            (Some(schema), Clause::Field(_) | Clause::LastPosition) => {
                let columns = summary.without_generated_names(&schema.columns().to_string());
                format!("the STORE writes `({})`", excerpt(&columns.replace(',', ", ")))
            }
            _ => format!("the STORE {}", summary.without_generated_names(&self.disagreement.written)),
        };
        Some(End { summary, terms, at: terms.operator, label })
    }

    fn mismatch(&self, message: String, here: &End<'_>, there: &End<'_>) -> Mismatch {
        let level = here.summary.settings.levels.get(Code::StoreLoadMismatch.name());
        let severity = level.copied().flatten().unwrap_or(Severity::Warning);
        // The path that links the two ends usually comes from the arguments of a call.
        let at = here.terms.macro_call.unwrap_or(here.at);
        let mut diagnostic = Diagnostic::new(severity, Code::StoreLoadMismatch, at, message);
        if here.terms.macro_call.is_some() {
            diagnostic = diagnostic.related(here.at, &here.label);
        }
        let mut files = here.summary.files.to_vec();
        diagnostic = diagnostic.related(among(&mut files, there.summary, there.at), &there.label);
        if let Some(call) = there.terms.macro_call {
            diagnostic = diagnostic.related(among(&mut files, there.summary, call), "in this call");
        }
        let note =
            here.summary.without_generated_names(&there.summary.without_generated_names(&self.disagreement.note));
        Mismatch { diagnostic: diagnostic.note(note), files: files.into() }
    }
}

impl End<'_> {
    /// Such as `jobs/daily.pig:5`. Some output formats show nothing but the message, so it has to name the other end.
    fn position(&self, root: &Path) -> String {
        let file = &self.summary.files[self.terms.operator.file.0 as usize].path;
        let relative = file.strip_prefix(root).unwrap_or(file).display().to_string();
        format!("{}:{}", relative.replace(std::path::MAIN_SEPARATOR, "/"), self.terms.line)
    }
}

/// A span of another script, renumbered for a list of files to which its file is added.
fn among(files: &mut Vec<SourceFile>, owner: &Summary, at: Span) -> Span {
    let file = &owner.files[at.file.0 as usize];
    let number = files.iter().position(|known| known == file).unwrap_or(files.len());
    if number == files.len() {
        files.push(file.clone());
    }
    Span { file: FileId(number as u32), range: at.range }
}
