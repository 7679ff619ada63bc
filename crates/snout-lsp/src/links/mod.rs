//! Keeps the links between the project's scripts current. Another thread finds them, and requests use the newest.

mod features;
mod findings;
mod scanner;

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use snout_lineage::Folder;
use tower_lsp::lsp_types::Url;

pub(crate) use self::features::{actions, add_to_hover, with_references};
pub(crate) use self::findings::{findings, pulled_diagnostics};
use self::scanner::{Latest, Linked, Scan};
use crate::document::Document;
use crate::session::Session;
use crate::worker::{self, Worker};

/// How often a request that waits for the links looks whether it has been cancelled.
const POLL: Duration = Duration::from_millis(10);

pub(crate) struct Links {
    scans: mpsc::Sender<Scan>,
    latest: Arc<Latest>,
    /// The result that the documents' diagnostics were last compared with.
    reported: Arc<Linked>,
    revision: u64,
    /// The last revision that the thread has been given.
    sent: u64,
    /// The last revision in which anything but a text may have changed.
    files_revision: u64,
    /// The document that is being typed in, and the last revision in which anything else changed.
    typing: Option<(Url, u64)>,
}

impl Links {
    pub(crate) fn new(worker: Worker) -> Links {
        let (scans, received) = mpsc::channel();
        let latest = Arc::<Latest>::default();
        let shared = latest.clone();
        let serve = move || scanner::serve(&received, &shared, || worker.change(report_changes));
        if let Err(cause) = worker::spawn("links", serve) {
            tracing::error!(%cause, "cannot link the project's scripts");
        }
        Links { scans, latest, reported: Arc::default(), revision: 0, sent: 0, files_revision: 0, typing: None }
    }

    pub(crate) fn text_changed(&mut self, uri: &Url) {
        if self.typing.as_ref().is_none_or(|(typed, _)| typed != uri) {
            self.typing = Some((uri.clone(), self.revision));
        }
        self.revision += 1;
    }

    pub(crate) fn files_changed(&mut self) {
        self.revision += 1;
        self.files_revision = self.revision;
        self.typing = None;
    }

    fn is_current(&self) -> bool {
        self.latest.get().revision == self.revision
    }

    /// The project of an open script, as it was last linked.
    fn project_of(&self, script: &Path) -> Option<Arc<Folder>> {
        Some(self.latest.get().open_scripts.get(script)?.project.clone())
    }
}

/// Has the scripts linked again if anything has changed. This is called when the analysis thread has nothing to do.
pub(crate) fn refresh(session: &mut Session) {
    if session.links.sent < session.links.revision {
        send_scan(session, false);
        session.links.sent = session.links.revision;
    }
}

/// Returns whether the thread is there to do the scan.
fn send_scan(session: &Session, is_awaited: bool) -> bool {
    let links = &session.links;
    let mut scan = Scan {
        revision: links.revision,
        options: session.profile.options.clone(),
        buffers: session.buffers.clone(),
        open_scripts: Vec::new(),
        have_files_changed: links.files_revision > links.latest.get().revision,
        is_awaited,
    };
    for document in session.documents().filter(|document| document.is_analysable()) {
        scan.open_scripts.push(document.context.script.clone());
        // An untitled script has no buffer.
        scan.buffers.insert(document.context.script.clone(), document.text().clone());
    }
    links.scans.send(scan).is_ok()
}

/// Waits for the links, for a request that the user has made and whose answer would be incomplete without them.
fn current_project(session: &Session, document: &Document) -> Option<Arc<Folder>> {
    let links = &session.links;
    if !links.is_current() && send_scan(session, true) {
        while !links.latest.wait_for(links.revision, POLL) {
            session.interrupt.unwind_if_fired();
        }
    }
    links.project_of(&document.context.script)
}

/// Has each document reported again whose mismatches differ from those of the scan before.
fn report_changes(session: &mut Session) {
    let latest = session.links.latest.get();
    let before = std::mem::replace(&mut session.links.reported, latest.clone());
    for script in latest.open_scripts.keys() {
        if before.mismatches(script) != latest.mismatches(script) {
            session.report_again(script);
        }
    }
}
