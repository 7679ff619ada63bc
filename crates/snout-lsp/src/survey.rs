//! Hands `snout-ide` the scripts in the open folders and in the editor.

use snout_analysis::{Database, Script, SourceFile};
use snout_ide::{Project, ProjectError, ProjectScript};
use snout_project::{Buffers, Context, FoundScript, discover, load, read_source};
use tower_lsp::jsonrpc::Error;

use crate::session::Session;

pub(crate) struct Survey<'a> {
    session: &'a Session,
}

/// A script that need not be open, with the text that the user sees. None of its code is run.
pub(crate) struct SurveyedScript<'a> {
    buffers: &'a Buffers,
    context: Context,
    pub db: &'a mut Database,
    pub source: SourceFile,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(session: &'a Session) -> Survey<'a> {
        Survey { session }
    }

    /// Walks the open folders, and adds the open scripts. The result is sorted by path.
    pub(crate) fn find_scripts(&self) -> Vec<FoundScript> {
        let workspace = &self.session.workspace;
        let (mut scripts, _) = discover(workspace, &workspace.options().open_folders);
        for document in self.session.documents() {
            if document.is_file && document.is_script {
                scripts.push(FoundScript { path: document.context.script.to_path_buf(), walked: false });
            }
        }
        scripts.sort();
        scripts.dedup_by(|later, earlier| later.path == earlier.path);
        tracing::debug!(scripts = scripts.len(), "found the project's scripts");
        scripts
    }

    /// Looks at scripts on all cores. It skips a script that cannot be read, and all scripts after a cancellation.
    pub(crate) fn look_at<T: Send>(
        &self,
        scripts: &[FoundScript],
        look: impl Fn(SurveyedScript<'_>) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError> {
        let Session { workspace, buffers, interrupt, .. } = self.session;
        let found = workspace.survey(scripts, |db, context| {
            if interrupt.is_fired() {
                return None;
            }
            let text = match buffers.get(&context.script) {
                Some(text) => text.clone(),
                None => read_source(&context.script).ok()?,
            };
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
        self.look_at(&self.find_scripts(), |mut script| look(&mut script))
    }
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
