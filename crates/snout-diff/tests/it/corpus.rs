//! The scripts on which the comparison is measured.

use std::path::{Path, PathBuf};

use snout_diff::Version;
use snout_project::{Buffers, STACK_BYTES, Workspace, discover, read_source};

/// The folders in `SNOUT_SCRIPTS`, which is a list like `PATH`, or else the project's examples.
pub(crate) fn scripts() -> Vec<Version> {
    let folders: Vec<PathBuf> = match std::env::var_os("SNOUT_SCRIPTS") {
        Some(list) => std::env::split_paths(&list).collect(),
        None => vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")],
    };
    let workspace = Workspace::new(Default::default());
    let mut versions = Vec::new();
    for script in discover(&workspace, &folders).0 {
        if let (Ok(context), Ok(text)) = (workspace.context(&script.path), read_source(&script.path)) {
            versions.push(without_data(Version { context, text, buffers: Buffers::default() }));
        }
    }
    versions
}

pub(crate) fn is_own() -> bool {
    std::env::var_os("SNOUT_SCRIPTS").is_none()
}

/// The script still finds its imports, but no input.
pub(crate) fn without_data(mut version: Version) -> Version {
    let context = &mut version.context;
    let folders: Vec<_> = context.data_folders().map(Path::to_owned).collect();
    context.import_paths.extend(folders);
    context.root = context.root.join("no such folder");
    context.working_folder = context.root.clone();
    context.mappings.clear();
    version
}

pub(crate) fn with_text(version: &Version, text: &str) -> Version {
    Version { text: text.into(), ..version.clone() }
}

pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap();
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
