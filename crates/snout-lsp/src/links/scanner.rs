//! The thread that links the scripts of the open documents' projects, so that no keystroke waits for a project.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use snout_lineage::{Folder, Mismatch};
use snout_project::{Buffers, Options, ProjectLinks, Workspace};

use crate::worker::panic_error;

/// How long typing, or changes to files, must pause before the scripts are linked. It also lets the first requests
/// after opening a script have the processor to themselves.
const PAUSE: Duration = Duration::from_millis(100);

/// The state of the editor that is to be linked.
pub(super) struct Scan {
    /// It grows with each change.
    pub revision: u64,
    pub options: Options,
    pub buffers: Buffers,
    pub open_scripts: Vec<Arc<Path>>,
    /// Something other than the texts in the buffers may have changed.
    pub have_files_changed: bool,
    pub is_awaited: bool,
}

/// The result of a scan.
#[derive(Default)]
pub(super) struct Linked {
    pub revision: u64,
    pub open_scripts: FxHashMap<Arc<Path>, LinkedScript>,
}

pub(super) struct LinkedScript {
    pub project: Arc<Folder>,
    pub mismatches: Vec<Mismatch>,
}

/// The newest result, which any thread can read or wait for.
#[derive(Default)]
pub(super) struct Latest {
    linked: Mutex<Arc<Linked>>,
    has_changed: Condvar,
}

impl Latest {
    pub(super) fn get(&self) -> Arc<Linked> {
        self.linked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns whether the revision was linked in time.
    pub(super) fn wait_for(&self, revision: u64, patience: Duration) -> bool {
        let linked = self.linked.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.has_changed.wait_timeout_while(linked, patience, |linked| linked.revision < revision);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    fn set(&self, linked: Linked) {
        *self.linked.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(linked);
        self.has_changed.notify_all();
    }
}

#[derive(Default)]
struct Scanner {
    workspace: Option<Workspace>,
    projects: BTreeMap<PathBuf, ProjectLinks>,
}

/// Does scans until the session is gone, and calls `announce` after each.
pub(super) fn serve(scans: &Receiver<Scan>, latest: &Latest, announce: impl Fn()) {
    let mut scanner = Scanner::default();
    while let Ok(first) = scans.recv() {
        let scan = newest(first, scans);
        if scan.revision <= latest.get().revision {
            continue;
        }
        let started = Instant::now();
        let open_scripts = catch_unwind(AssertUnwindSafe(|| scanner.scan(&scan))).unwrap_or_else(|panic| {
            panic_error(&*panic);
            scanner = Scanner::default();
            FxHashMap::default()
        });
        tracing::debug!(elapsed = ?started.elapsed(), "linked the project's scripts");
        latest.set(Linked { revision: scan.revision, open_scripts });
        announce();
    }
}

/// A later scan replaces an earlier one that has not started.
fn newest(mut scan: Scan, scans: &Receiver<Scan>) -> Scan {
    loop {
        let pause = if scan.is_awaited { Duration::ZERO } else { PAUSE };
        let Ok(later) = scans.recv_timeout(pause) else { return scan };
        scan = Scan {
            have_files_changed: scan.have_files_changed || later.have_files_changed,
            is_awaited: scan.is_awaited || later.is_awaited,
            ..later
        };
    }
}

impl Scanner {
    fn scan(&mut self, scan: &Scan) -> FxHashMap<Arc<Path>, LinkedScript> {
        if scan.have_files_changed {
            self.workspace = None;
        }
        let workspace = self.workspace.get_or_insert_with(|| Workspace::new(scan.options.clone()));
        let mut by_project = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
        for script in &scan.open_scripts {
            let context = workspace.context_or_unconfigured(script);
            by_project.entry(context.project_folder().to_owned()).or_default().push(script.to_path_buf());
        }
        // Users often close their last script and open another, which should not cost a new analysis of the project.
        if !by_project.is_empty() {
            self.projects.retain(|folder, _| by_project.contains_key(folder));
        }
        let mut linked = FxHashMap::default();
        for (folder, scripts) in by_project {
            let links = self.projects.entry(folder.clone()).or_insert_with(|| ProjectLinks::new(folder.clone()));
            if scan.have_files_changed {
                links.follow_files(workspace, &scan.buffers);
            } else {
                links.follow_edits(&scan.buffers);
            }
            let project = Arc::new(links.link(workspace, &scan.buffers, &scripts));
            for script in scripts {
                let mismatches = project.mismatches_in(&script, &folder);
                linked.insert(script.into(), LinkedScript { project: project.clone(), mismatches });
            }
        }
        linked
    }
}
