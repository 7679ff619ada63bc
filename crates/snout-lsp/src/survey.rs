//! Looks through all the scripts in the open folders and in the editor.

use std::sync::Arc;

use snout_analysis::{Database, Script};
use snout_project::{Buffers, Context, FoundScript, Workspace, discover, load, read_source};
use tower_lsp::jsonrpc::{Error, Result};

use crate::session::Session;
use crate::worker::Interrupt;

/// The part of a session that other threads may share.
pub(crate) struct Survey<'a> {
    workspace: &'a Workspace,
    buffers: &'a Buffers,
    interrupt: &'a Interrupt,
    /// In the order of their paths.
    pub scripts: Vec<FoundScript>,
}

/// A script that need not be open, with the text that the user sees. None of its code is run.
pub(crate) struct Surveyed<'a> {
    buffers: &'a Buffers,
    pub db: &'a mut Database,
    pub context: Context,
    pub text: Arc<str>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(session: &'a Session) -> Survey<'a> {
        let Session { workspace, buffers, interrupt, .. } = session;
        let (mut scripts, _) = discover(workspace, &workspace.options().open_folders);
        let open = session.documents().filter(|document| document.is_file && document.is_script);
        scripts.extend(open.map(|document| FoundScript { path: document.context.script.to_path_buf(), walked: false }));
        scripts.sort();
        scripts.dedup_by(|later, earlier| later.path == earlier.path);
        Survey { workspace, buffers, interrupt, scripts }
    }

    pub(crate) fn all<T: Send>(&self, look: impl Fn(Surveyed<'_>) -> Option<T> + Sync) -> Result<Vec<T>> {
        self.some(&self.scripts, look)
    }

    /// Works on all cores. It passes over a script that cannot be read, and over all once the request is cancelled.
    pub(crate) fn some<T: Send>(
        &self,
        scripts: &[FoundScript],
        look: impl Fn(Surveyed<'_>) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let Survey { workspace, buffers, interrupt, .. } = self;
        let found = workspace.survey(scripts, |db, context| {
            let read = || buffers.get(&context.script).cloned().or_else(|| read_source(&context.script).ok());
            let text = (!interrupt.is_fired()).then(read)??;
            look(Surveyed { buffers, db, context: Context { trust: false, ..context }, text })
        });
        interrupt.unwind_if_fired();
        found.map_err(|crash| Error { message: crash.to_string().into(), ..Error::internal_error() })
    }
}

impl Surveyed<'_> {
    pub(crate) fn analysed(&mut self) -> Script {
        self.load(false)
    }

    /// Its analysis knows which files it reads, and nothing else.
    pub(crate) fn skimmed(&mut self) -> Script {
        self.load(true)
    }

    fn load(&mut self, only_finds_files: bool) -> Script {
        (self.context.settings.lints, self.context.settings.only_finds_files) = (false, only_finds_files);
        load(self.db, &self.context, self.text.clone(), self.buffers)
    }
}
