//! `snout test --watch`. It polls the files, which works on any file system.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use snout_project::CONFIG_FILE;
use snout_udf::FileStamp;

use super::{Arguments, once, workspace};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

const LEAST_PAUSE: Duration = Duration::from_millis(150);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

pub(super) fn watch(arguments: &Arguments, cancel: &Arc<AtomicBool>) -> Outcome {
    let mut reads = fixtures(arguments)?;
    loop {
        if io::stdout().is_terminal() {
            _ = write!(render::stdout(), "{CLEAR_SCREEN}");
        }
        let (known, started) = (fixtures(arguments).ok(), SystemTime::now());
        reads.extend(known.iter().flatten().cloned());
        match once(arguments, cancel, &mut reads) {
            Err(stop @ Stop::Message(Status::INTERRUPTED, _)) => return Err(stop),
            Err(stop) => _ = stop.report(),
            Ok(_) => {}
        }
        let watched = with_configurations(&reads);
        let (before, ended) = (stamps(&watched), SystemTime::now());
        // A file may have been saved while the tests ran.
        let mut has_changed = before
            .iter()
            .flatten()
            .any(|stamp| matches!(stamp.modified, Some(time) if (started..=ended).contains(&time)));
        render::aside("Waiting for changes. Ctrl-C stops.");
        let mut pause = LEAST_PAUSE;
        while !has_changed {
            std::thread::sleep(pause);
            if cancel.load(Ordering::Relaxed) {
                return Ok(Status::INTERRUPTED);
            }
            let looking = Instant::now();
            has_changed = stamps(&watched) != before || fixtures(arguments).ok() != known;
            // In a large tree, looking must not keep a core busy.
            pause = LEAST_PAUSE.max(looking.elapsed() * 10);
        }
    }
}

fn fixtures(arguments: &Arguments) -> Result<BTreeSet<PathBuf>, Stop> {
    Ok(arguments.choice.paths(&workspace(arguments))?.into_keys().collect())
}

/// The files, and each path above them at which a `snout.toml` could be.
fn with_configurations(files: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut paths = files.clone();
    for file in files {
        for folder in file.ancestors().skip(1) {
            paths.insert(folder.join(CONFIG_FILE));
        }
    }
    paths
}

fn stamps(paths: &BTreeSet<PathBuf>) -> Vec<Option<FileStamp>> {
    paths.iter().map(|path| FileStamp::of(path)).collect()
}
