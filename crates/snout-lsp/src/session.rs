//! The open documents, and what must be looked at again when one of them or a file changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::Need;
use snout_project::{Buffers, CONFIG_FILE, Workspace};
use tokio::runtime::Handle;
use tower_lsp::Client;
use tower_lsp::lsp_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, Request, SemanticTokensRefresh, WorkspaceDiagnosticRefresh,
};
use tower_lsp::lsp_types::{
    Diagnostic, DidChangeTextDocumentParams, TextDocumentItem, Url, WorkspaceFoldersChangeEvent,
};

use crate::document::Document;
use crate::links::{self, Links};
use crate::profile::{Profile, local_path};
use crate::symbol_search::Outlines;
use crate::user_functions::{self, Problems};
use crate::worker::{self, Interrupt, Worker};
use crate::{configuration, diagnostics, fixtures, macro_findings};

pub(crate) struct Session {
    pub profile: Profile,
    pub buffers: Buffers,
    /// The interrupt of the job that is running.
    pub interrupt: Interrupt,
    pub workspace: Workspace,
    /// The file that last showed a script after its parameters and macros. Dropping it deletes it.
    pub expansion: Option<tempfile::TempPath>,
    pub outlines: Outlines,
    pub links: Links,
    documents: FxHashMap<Url, Document>,
    /// The client's own spelling of each open file.
    uris: FxHashMap<Arc<Path>, Url>,
    /// The files whose buffers have edits that are not saved.
    unsaved: FxHashSet<Arc<Path>>,
    /// The documents whose diagnostics may have changed since they were last reported.
    unreported: BTreeSet<Url>,
    /// What each script has found in the files that it registers, and in the macros that it imports.
    registered_problems: BTreeMap<Url, Problems>,
    /// An analysis has changed without an edit to its script, so the client does not know that it should ask again.
    wants_refresh: bool,
    client: Client,
    tasks: Handle,
    worker: Worker,
}

impl Session {
    pub(crate) fn new(profile: Profile, client: Client, tasks: Handle, worker: Worker) -> Session {
        Session {
            workspace: Workspace::new(profile.options.clone()),
            profile,
            expansion: None,
            buffers: Buffers::default(),
            interrupt: Interrupt::default(),
            outlines: Outlines::default(),
            links: Links::new(worker.clone()),
            documents: FxHashMap::default(),
            uris: FxHashMap::default(),
            unsaved: FxHashSet::default(),
            unreported: BTreeSet::new(),
            registered_problems: BTreeMap::new(),
            wants_refresh: false,
            client,
            tasks,
            worker,
        }
    }

    pub(crate) fn open(&mut self, item: TextDocumentItem) {
        self.files_changed();
        let uri = item.uri.clone();
        let document = Document::new(item, self.profile.encoding, &self.workspace);
        if document.is_file {
            self.buffers.insert(document.context.script.clone(), document.text().clone());
            self.uris.insert(document.context.script.clone(), uri.clone());
            // An editor restores unsaved edits from its last session, and opens them like any other text.
            if document.differs_from_disk() {
                self.unsaved.insert(document.context.script.clone());
            }
        }
        tracing::debug!(
            %uri,
            bytes = document.text().len(),
            is_script = document.is_script,
            is_fixture = document.is_fixture,
            has_valid_configuration = document.config_error.is_none(),
            "opened a document"
        );
        // From now on the client pulls what was pushed for the closed file.
        if document.is_script && self.profile.client.pulls_diagnostics && !self.problems_in(&uri).is_empty() {
            self.publish(uri.clone(), Vec::new(), None);
        }
        self.documents.insert(uri.clone(), document);
        self.unreported.insert(uri);
    }

    pub(crate) fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.documents.get_mut(&params.text_document.uri) else { return };
        for change in &params.content_changes {
            document.lines.edit(change.range, &change.text);
        }
        document.version = params.text_document.version;
        document.commit();
        self.links.text_changed(&params.text_document.uri);
        self.unreported.insert(params.text_document.uri);
        if !document.is_file {
            return;
        }
        let (path, is_script) = (document.context.script.clone(), document.is_script);
        self.buffers.insert(path.clone(), document.text().clone());
        for other in self.documents.values_mut() {
            if !is_script || other.has_text_of(&path) {
                other.is_outdated = true;
            }
        }
        self.unsaved.insert(path);
    }

    pub(crate) fn save(&mut self, uri: &Url) {
        if let Some(path) = local_path(uri) {
            self.unsaved.remove(&*path);
        }
        self.unreported.insert(uri.clone());
        self.files_changed();
    }

    pub(crate) fn close(&mut self, uri: Url) {
        let Some(document) = self.documents.remove(&uri) else { return };
        if document.is_file {
            self.buffers.remove(&document.context.script);
            self.uris.remove(&document.context.script);
            self.unsaved.remove(&document.context.script);
        }
        self.unreported.remove(&uri);
        self.files_changed();
        self.report_registered_files(&uri, Problems::new());
        let from_others = self.problems_in(&uri);
        if !from_others.is_empty()
            || !self.profile.client.pulls_diagnostics && (document.is_script || document.is_fixture)
        {
            self.publish(uri, from_others, None);
        }
    }

    pub(crate) fn change_folders(&mut self, change: WorkspaceFoldersChangeEvent) {
        let folders = &mut self.profile.options.open_folders;
        for removed in &change.removed {
            let path = local_path(&removed.uri);
            folders.retain(|open| Some(open) != path.as_ref());
        }
        for added in &change.added {
            folders.extend(local_path(&added.uri));
        }
        tracing::info!(?folders, "the open folders changed");
        self.files_changed();
    }

    /// Any file may have changed. Files are read again only when needed, so that a burst of events costs no more than one.
    pub(crate) fn files_changed(&mut self) {
        self.links.files_changed();
        self.workspace = Workspace::new(self.profile.options.clone());
        for (uri, document) in &mut self.documents {
            document.is_outdated = true;
            // Nothing else has an open configuration reported again, since it is neither a script nor a fixture.
            if document.context.script.ends_with(CONFIG_FILE) {
                self.unreported.insert(uri.clone());
            }
        }
    }

    /// A document as it is, without analysing it.
    pub(crate) fn document(&self, uri: &Url) -> Option<&Document> {
        self.documents.get(uri)
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    /// A document whose analysis is up to date. `None` if it is not open, is too large, or is not a script.
    pub(crate) fn analysed(&mut self, uri: &Url) -> Option<(&Session, &Document)> {
        let document = self.documents.get_mut(uri)?;
        if !document.is_analysable() {
            return None;
        }
        self.interrupt.watch(&document.db);
        if std::mem::take(&mut document.is_outdated) && document.look_again(&self.workspace, &self.buffers) {
            self.wants_refresh = true;
            self.unreported.insert(uri.clone());
        }
        let waiting = document.settle(&self.buffers);
        // A command that is being typed must not run: `rm -r /tmp/x` passes through `rm -r /`.
        if is_saved(document, &self.unsaved) {
            run_code(&self.worker, uri, document, waiting);
        }
        Some((self, &self.documents[uri]))
    }

    /// A script or fixture whose findings are up to date. `None` if it is not open, is too large, or is neither.
    pub(crate) fn checked(&mut self, uri: &Url) -> Option<(&Session, &Document)> {
        let document = self.documents.get_mut(uri)?;
        if !document.is_checked() {
            return None;
        }
        if !document.is_fixture {
            return self.analysed(uri);
        }
        if std::mem::take(&mut document.is_outdated) && fixtures::check(document, &self.profile.options, &self.buffers)
        {
            // A client that pulls knows of the document's own edits.
            self.wants_refresh |= self.unreported.insert(uri.clone());
        }
        Some((self, &self.documents[uri]))
    }

    pub(crate) fn is_saved(&self, document: &Document) -> bool {
        is_saved(document, &self.unsaved)
    }

    /// The client's own spelling, where the file is open.
    pub(crate) fn uri_of(&self, path: &Path) -> Option<Url> {
        self.uris.get(path).cloned().or_else(|| Url::from_file_path(path).ok())
    }

    /// A document whose diagnostics have changed, or else one for which that is still to be found out.
    pub(crate) fn next_unreported(&self, is_wanted: impl Fn(&Url) -> bool) -> Option<Url> {
        if let Some(uri) = self.unreported.iter().find(|uri| is_wanted(uri)) {
            return Some(uri.clone());
        }
        for (uri, document) in &self.documents {
            if document.is_outdated && document.is_checked() && is_wanted(uri) {
                return Some(uri.clone());
            }
        }
        None
    }

    /// Has a script reported again whose findings have changed although its text has not.
    pub(crate) fn report_again(&mut self, script: &Path) {
        for (uri, document) in &self.documents {
            if *document.context.script == *script {
                self.unreported.insert(uri.clone());
                self.wants_refresh = true;
            }
        }
    }

    pub(crate) fn mark_reported(&mut self, uri: &Url) {
        self.unreported.remove(uri);
    }

    /// Pushes a document's diagnostics, or gets them ready for a client that pulls.
    pub(crate) fn report(&mut self, uri: &Url) {
        let mut problems = match self.analysed(uri) {
            Some((session, script)) => {
                let mut problems = user_functions::problems(session, script);
                problems.extend(diagnostics::in_macro_files(session, uri, script));
                problems
            }
            None => Problems::new(),
        };
        problems.extend(configuration::problems(self, uri));
        self.report_registered_files(uri, problems);
        let Some(&Document { is_script, is_fixture, version, .. }) = self.document(uri) else { return };
        if is_fixture {
            self.checked(uri);
        }
        if (is_script || is_fixture) && self.unreported.contains(uri) && !self.profile.client.pulls_diagnostics {
            let diagnostics = diagnostics::of(self, uri);
            self.publish(uri.clone(), diagnostics, Some(version));
        }
    }

    /// These diagnostics are pushed to every client, because no client would ask about a Python file or a closed one.
    fn report_registered_files(&mut self, script: &Url, problems: Problems) {
        let before = self.registered_problems.remove(script).unwrap_or_default();
        let mut changed: BTreeSet<Url> = before.keys().chain(problems.keys()).cloned().collect();
        changed.retain(|file| before.get(file) != problems.get(file));
        if !problems.is_empty() {
            self.registered_problems.insert(script.clone(), problems);
        }
        for file in changed {
            if self.document(&file).is_some_and(|open| open.is_script) {
                self.unreported.insert(file);
                self.wants_refresh = true;
            } else {
                self.publish(file.clone(), self.problems_in(&file), None);
            }
        }
    }

    /// What the open scripts have found in another file.
    fn problems_in(&self, file: &Url) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for problems in self.registered_problems.values() {
            macro_findings::add_once(&mut all, problems.get(file).cloned().unwrap_or_default());
        }
        all
    }

    fn publish(&self, uri: Url, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        let client = self.client.clone();
        self.tasks.spawn(async move { client.publish_diagnostics(uri, diagnostics, version).await });
    }

    pub(crate) fn ask_for_refresh(&mut self) {
        links::refresh(self);
        if !std::mem::take(&mut self.wants_refresh) {
            return;
        }
        let refreshes = self.profile.client.refreshes;
        if refreshes.diagnostics {
            self.refresh::<WorkspaceDiagnosticRefresh>();
        }
        if refreshes.inlay_hints {
            self.refresh::<InlayHintRefreshRequest>();
        }
        if refreshes.semantic_tokens {
            self.refresh::<SemanticTokensRefresh>();
        }
        if refreshes.code_lenses {
            self.refresh::<CodeLensRefresh>();
        }
    }

    fn refresh<R: Request<Params = (), Result = ()> + 'static>(&self) {
        let client = self.client.clone();
        self.tasks.spawn(async move { client.send_request::<R>(()).await });
    }
}

/// Whether a script and all that it reads are as they are on disk.
fn is_saved(document: &Document, unsaved: &FxHashSet<Arc<Path>>) -> bool {
    document.is_file && !document.reads.iter().chain([&document.context.script]).any(|path| unsaved.contains(path))
}

/// Answers needs on another thread, one after the other, and has the document reported again then.
fn run_code(worker: &Worker, uri: &Url, document: &mut Document, needs: Vec<Need>) {
    if needs.is_empty() || document.is_running_code {
        return;
    }
    let (worker, uri, context) = (worker.clone(), uri.clone(), document.context.clone());
    let started = worker::spawn("user code", move || {
        let mut answers = Vec::new();
        for need in needs {
            let answer = context.answer(&need, &Buffers::default());
            answers.push((need, answer));
        }
        worker.change(move |session| {
            if let Some(document) = session.documents.get_mut(&uri) {
                document.finish_running_code(answers);
                session.unreported.insert(uri);
                session.wants_refresh = true;
            }
        });
    });
    document.is_running_code = started.is_ok();
}
