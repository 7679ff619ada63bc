//! Hands `snout-ide` the scripts in the open folders and in the editor.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Answer, Database, ParameterSource, Script, SourceFile};
use snout_fixture::FixtureSearch;
use snout_ide::{FileEdits, FileRanges, Project, ProjectError, ProjectName, ProjectScript, Refusal};
use snout_project::{
    Buffers, CONFIG_FILE, Context, FoundScript, Workspace, buffer_or, discover, has_script_name, load, parameter_keys,
    read_source, read_text, real_path, settle,
};
use tower_lsp::jsonrpc::Error;

use crate::document::Document;
use crate::session::Session;
use crate::worker::Interrupt;

pub(crate) struct Survey<'a> {
    workspace: &'a Workspace,
    interrupt: &'a Interrupt,
    open_scripts: Vec<FoundScript>,
    /// The editor's texts, also under the real paths of their files.
    pub buffers: Buffers,
    real_paths: Mutex<FxHashMap<Arc<Path>, Arc<Path>>>,
}

/// A script that need not be open, with the text that the user sees. None of its code is run.
pub(crate) struct SurveyedScript<'a> {
    buffers: &'a Buffers,
    pub context: Context,
    pub db: &'a mut Database,
    pub source: SourceFile,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(session: &'a Session) -> Survey<'a> {
        let mut open_scripts = Vec::new();
        for document in session.documents().filter(|document| document.is_file && document.is_script) {
            open_scripts.push(FoundScript { path: document.context.script.to_path_buf(), walked: false });
        }
        let mut buffers = session.buffers.clone();
        for (path, text) in &session.buffers {
            buffers.entry(real_path(path).into()).or_insert(text.clone());
        }
        let Session { workspace, interrupt, .. } = session;
        Survey { workspace, interrupt, open_scripts, buffers, real_paths: Mutex::default() }
    }

    /// Walks the open folders, and adds the open scripts. The result is sorted by path.
    pub(crate) fn find_scripts(&self) -> Vec<FoundScript> {
        self.with_open_scripts(discover(self.workspace, &self.workspace.options().open_folders).0)
    }

    fn with_open_scripts(&self, mut scripts: Vec<FoundScript>) -> Vec<FoundScript> {
        scripts.extend_from_slice(&self.open_scripts);
        scripts.sort();
        scripts.dedup_by(|later, earlier| later.path == earlier.path);
        tracing::debug!(scripts = scripts.len(), "found the project's scripts");
        scripts
    }

    /// The wanted files that are open or in the open folders, each under one of its paths.
    pub(crate) fn find_files(&self, is_wanted: fn(&Path) -> bool) -> Vec<FoundScript> {
        let mut files = self.workspace.files_through_links(is_wanted);
        let open = self.buffers.keys().filter(|path| is_wanted(path));
        files.extend(open.map(|path| FoundScript { path: path.to_path_buf(), walked: false }));
        let mut seen = FxHashSet::default();
        files.retain(|file| seen.insert(real_path(&file.path)));
        files
    }

    /// A new analysis of a document, if its own has read the saved text of a file that is open under another path.
    pub(crate) fn reloaded(&self, document: &Document) -> Option<(Database, Script)> {
        let open_text = |file: &SourceFile| self.buffers.get(&self.real_path(&file.path));
        let is_stale = |file: &SourceFile| open_text(file).is_some_and(|open| *open != file.text);
        if !document.analysis().files[1..].iter().any(is_stale) {
            return None;
        }
        let mut answers = document.script.answers(&document.db).clone();
        answers.retain(|_, answer| !matches!(answer, Answer::File(_)));
        let (mut db, context) = (Database::default(), Context { trust: false, ..document.context.clone() });
        let script =
            Script::new(&db, context.script.clone(), document.text().clone(), context.settings.clone(), answers);
        settle(&mut db, script, |need| Some(context.answer(need, &self.buffers)));
        Some((db, script))
    }

    pub(crate) fn look_at_paths<T: Send>(
        &self,
        paths: &[Arc<Path>],
        look: impl Fn(SurveyedScript<'_>) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError> {
        let scripts = paths.iter().map(|path| FoundScript { path: path.to_path_buf(), walked: true });
        self.look_at(&Vec::from_iter(scripts), look)
    }

    fn fixtures(&self) -> FixtureSearch<'_> {
        let fixtures = self.find_files(snout_fixture::is_fixture);
        FixtureSearch { workspace: self.workspace, buffers: &self.buffers, fixtures }
    }

    /// Looks at scripts on all cores. It skips a script that cannot be read, and all scripts after a cancellation.
    pub(crate) fn look_at<T: Send>(
        &self,
        scripts: &[FoundScript],
        look: impl Fn(SurveyedScript<'_>) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError> {
        let Survey { workspace, buffers, interrupt, .. } = self;
        let found = workspace.survey(scripts, |db, context| {
            if interrupt.is_fired() {
                return None;
            }
            let text = buffer_or(buffers, &context.script, read_source).ok()?;
            let source = SourceFile { path: context.script.clone(), text };
            look(SurveyedScript { buffers, db, context: Context { trust: false, ..context }, source })
        });
        interrupt.unwind_if_fired();
        found.map_err(|crash| ProjectError(crash.to_string()))
    }
}

impl Project for Survey<'_> {
    fn each_script<T: Send>(
        &self,
        look: impl Fn(&mut dyn ProjectScript) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError> {
        let scripts = self.with_open_scripts(self.workspace.files_through_links(may_hold_pig_latin));
        self.look_at(&scripts, |mut script| look(&mut script))
    }

    fn these_scripts<T: Send>(
        &self,
        paths: &[Arc<Path>],
        look: impl Fn(&mut dyn ProjectScript) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError> {
        self.look_at_paths(paths, |mut script| look(&mut script))
    }

    fn real_path(&self, path: &Arc<Path>) -> Arc<Path> {
        let mut known = self.real_paths.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(path.clone()).or_insert_with(|| real_path(path).into()).clone()
    }

    fn parameter_keys(&self, script: &Path, name: &str) -> Option<FileRanges> {
        let is_it = |source: &ParameterSource| matches!(source, ParameterSource::Value(given, _) if given == name);
        // This context has the parameters of the configuration, and not those of a launcher.
        let context = self.workspace.context_for_running(script).ok()?;
        if !context.settings.parameters.iter().any(is_it) {
            return None;
        }
        let path = context.root.join(CONFIG_FILE);
        let text = buffer_or(&self.buffers, &path, read_text).ok()?;
        let ranges = parameter_keys(&text, name);
        (!ranges.is_empty()).then(|| FileRanges { file: SourceFile { path: path.into(), text }, ranges })
    }

    fn parameter_in_launchers(&self, script: &Path, name: &str) -> Result<Vec<FileRanges>, Refusal> {
        let found = self.workspace.parameter_in_launchers(script, name, &self.buffers).map_err(Refusal)?;
        Ok(found.into_iter().map(|(file, ranges)| FileRanges { file, ranges }).collect())
    }

    fn uses_in_tests(&self, name: &ProjectName) -> Vec<FileRanges> {
        self.fixtures().uses(name)
    }

    fn rename_in_tests(&self, name: &ProjectName, new: &str) -> Result<Vec<FileEdits>, Refusal> {
        self.fixtures().rename(name, new)
    }
}

/// A file of macros that no script imports yet must follow a rename too.
fn may_hold_pig_latin(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    has_script_name(path) || ["macro", "macros"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

impl SurveyedScript<'_> {
    fn load_with(&mut self, only_finds_files: bool) -> (&Database, Script) {
        self.context.settings.lints = false;
        self.context.settings.only_finds_files = only_finds_files;
        let script = load(self.db, &self.context, self.source.text.clone(), self.buffers);
        (self.db, script)
    }
}

impl ProjectScript for SurveyedScript<'_> {
    fn source(&self) -> &SourceFile {
        &self.source
    }

    fn load(&mut self) -> (&Database, Script) {
        self.load_with(false)
    }

    fn load_files_only(&mut self) -> (&Database, Script) {
        self.load_with(true)
    }
}

/// A survey fails only if the work on a script panics.
pub(crate) fn crashed(ProjectError(message): ProjectError) -> Error {
    tracing::error!(cause = message, "panicked in a search across scripts");
    Error { message: message.into(), ..Error::internal_error() }
}
