//! One open script, and its analysis.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use salsa::Setter;
use snout_analysis::{Analysis, Answer, Answers, Database, Need, Script, analyze};
use snout_lint::Report;
use snout_project::{
    Buffers, ConfigError, Context, Finding, MAX_SOURCE_BYTES, Workspace, has_script_name, outdated, read_source,
    record, settle, unanswered,
};
use snout_run::Fingerprinter;
use tower_lsp::lsp_types::{TextDocumentItem, Url};

use crate::lines::{Encoding, Lines};
use crate::profile::local_path;

/// How many answers that are no longer needed are kept, so that undoing an edit does not ask again.
const SPARE_ANSWERS: usize = 32;

pub(crate) struct Document {
    pub lines: Lines,
    pub version: i32,
    pub context: Context,
    pub config_error: Option<ConfigError>,
    /// Whether the path is a file's, rather than made up for an untitled buffer.
    pub is_file: bool,
    /// A client may also open the files that scripts read, so that the server sees their unsaved text.
    pub is_script: bool,
    pub is_fixture: bool,
    /// What the last check of a fixture found.
    pub fixture_findings: Vec<Finding>,
    /// Something outside the text may have changed since the needs were answered.
    pub is_outdated: bool,
    /// The other files that the last analysis read.
    pub reads: Vec<Arc<Path>>,
    /// Another thread is running the script's own code to answer needs.
    pub is_running_code: bool,
    /// Salsa never reclaims an input, so each document has a database that is dropped with it.
    pub db: Database,
    pub script: Script,
    pub fingerprinter: Arc<Mutex<Fingerprinter>>,
}

impl Document {
    pub(crate) fn new(item: TextDocumentItem, encoding: Encoding, workspace: &Workspace) -> Document {
        let file = local_path(&item.uri);
        let path = match &file {
            Some(path) => path.clone(),
            None => untitled_path(&item.uri, workspace),
        };
        let is_fixture = file.is_some() && snout_fixture::is_fixture(&path);
        let (context, config_error) = configure(workspace, &path);
        let mut lines = Lines::new(String::new(), encoding);
        lines.edit(None, &item.text);
        let (db, text) = (Database::default(), lines.text().into());
        Document {
            script: Script::new(&db, context.script.clone(), text, context.settings.clone(), Answers::default()),
            db,
            lines,
            version: item.version,
            context,
            config_error,
            is_file: file.is_some(),
            is_script: !is_fixture
                && (has_script_name(&path) || file.is_none() || item.language_id.to_ascii_lowercase().contains("pig")),
            is_fixture,
            fixture_findings: Vec::new(),
            is_outdated: is_fixture,
            reads: Vec::new(),
            is_running_code: false,
            fingerprinter: Arc::default(),
        }
    }

    pub(crate) fn text(&self) -> &Arc<str> {
        self.script.text(&self.db)
    }

    /// Editors drop a byte order mark and even out line ends as they read a file, so neither counts.
    pub(crate) fn differs_from_disk(&self) -> bool {
        fn lines(text: &str) -> impl Iterator<Item = &str> {
            text.trim_start_matches('\u{feff}').split(['\r', '\n']).filter(|line| !line.is_empty())
        }
        let Ok(saved) = read_source(&self.context.script) else { return true };
        lines(&saved).ne(lines(self.text()))
    }

    pub(crate) fn is_too_large(&self) -> bool {
        self.lines.text().len() as u64 > MAX_SOURCE_BYTES
    }

    pub(crate) fn is_analysable(&self) -> bool {
        self.is_script && !self.is_too_large()
    }

    /// Whether the document gets diagnostics.
    pub(crate) fn is_checked(&self) -> bool {
        (self.is_script || self.is_fixture) && !self.is_too_large()
    }

    /// Gives the database the text, after any number of edits to `lines`.
    pub(crate) fn commit(&mut self) {
        self.script.set_text(&mut self.db).to(self.lines.text().into());
    }

    /// Whether the script reads a file, or has kept that file's text, which an undo would bring back into use.
    pub(crate) fn has_text_of(&self, path: &Arc<Path>) -> bool {
        let is_it = |answer: &Answer| matches!(answer, Answer::File(file) if file.path == *path);
        self.reads.contains(path) || self.script.answers(&self.db).values().any(is_it)
    }

    /// Looks at the configuration and the other files again, and says whether any of it has changed.
    pub(crate) fn look_again(&mut self, workspace: &Workspace, buffers: &Buffers) -> bool {
        let (context, config_error) = configure(workspace, &self.context.script);
        let is_reconfigured = context != self.context || config_error != self.config_error;
        if is_reconfigured {
            let is_valid = config_error.is_none();
            tracing::info!(script = %context.script.display(), is_valid, "reloaded the configuration");
        }
        if context.settings != self.context.settings {
            self.script.set_settings(&mut self.db).to(context.settings.clone());
        }
        (self.context, self.config_error) = (context, config_error);
        let news = outdated(self.script.answers(&self.db), |need| self.context.answer(need, buffers));
        record(&mut self.db, self.script, news) || is_reconfigured
    }

    /// Answers the needs, except those that run trusted code, which may take any time. Returns those needs.
    pub(crate) fn settle(&mut self, buffers: &Buffers) -> Vec<Need> {
        settle(&mut self.db, self.script, |need| {
            if self.context.trust && need.runs_code() { None } else { Some(self.context.answer(need, buffers)) }
        });
        self.forget_stale_answers();
        self.reads = self.analysis().files[1..].iter().map(|file| file.path.clone()).collect();
        if self.context.trust { unanswered(&self.db, self.script) } else { Vec::new() }
    }

    /// Typing a path raises a new need with each letter.
    fn forget_stale_answers(&mut self) {
        let (answers, needs) = (self.script.answers(&self.db), &self.analysis().needs);
        if answers.len() <= needs.len() + self.report().needs.len() + SPARE_ANSWERS {
            return;
        }
        let mut kept = Answers::default();
        for need in needs.iter().chain(&self.report().needs) {
            if let Some(answer) = answers.get(need) {
                kept.insert(need.clone(), answer.clone());
            }
        }
        self.script.set_answers(&mut self.db).to(kept);
    }

    pub(crate) fn finish_running_code(&mut self, answers: Vec<(Need, Answer)>) {
        self.is_running_code = false;
        record(&mut self.db, self.script, answers);
    }

    pub(crate) fn analysis(&self) -> &Analysis {
        analyze(&self.db, self.script)
    }

    /// The analysis's diagnostics and those of the lints.
    pub(crate) fn report(&self) -> &Report {
        snout_lint::check(&self.db, self.script)
    }
}

/// An untitled buffer is taken to lie in the first open folder.
fn untitled_path(uri: &Url, workspace: &Workspace) -> PathBuf {
    let folder = workspace.options().open_folders.first().cloned().unwrap_or_default();
    match uri.path().rsplit('/').next() {
        None | Some("") => folder.join("untitled"),
        Some(name) => folder.join(name),
    }
}

fn configure(workspace: &Workspace, script: &Path) -> (Context, Option<ConfigError>) {
    match workspace.context(script) {
        Ok(context) => (context, None),
        Err(error) => (workspace.unconfigured_context(script), Some(error)),
    }
}

#[cfg(test)]
mod tests {
    use snout_project::Options;

    use super::*;

    #[test]
    fn the_answers_for_paths_that_were_typed_on_the_way_are_dropped() {
        let item = TextDocumentItem::new("untitled:job".parse().unwrap(), "pig".into(), 0, String::new());
        let mut document = Document::new(item, Encoding::Utf8, &Workspace::new(Options::default()));
        for number in 0..10 * SPARE_ANSWERS {
            document.lines.edit(None, &format!("IMPORT 'absent{number}.pig'; a = LOAD 'absent{number}';"));
            document.commit();
            document.settle(&Buffers::default());
            let needed = document.analysis().needs.len() + document.report().needs.len();
            assert!((needed..=needed + SPARE_ANSWERS).contains(&document.script.answers(&document.db).len()));
        }
    }
}
