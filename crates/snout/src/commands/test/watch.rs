//! `snout test --watch`. It looks at the files again and again, which works on any file system.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use snout_project::CONFIG_FILE;

use super::{Arguments, once, workspace};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

const LEAST_PAUSE: Duration = Duration::from_millis(150);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

pub(super) fn watch(arguments: &Arguments, cancel: &Arc<AtomicBool>) -> Outcome {
    let fixtures = || arguments.choice.paths(&workspace()).map(|paths| paths.into_keys().collect::<BTreeSet<_>>());
    let mut reads = fixtures()?;
    loop {
        if io::stdout().is_terminal() {
            _ = write!(render::stdout(), "{CLEAR_SCREEN}");
        }
        let (known, started) = (fixtures().ok(), SystemTime::now());
        reads.extend(known.iter().flatten().cloned());
        match once(arguments, cancel, &mut reads) {
            Err(stop @ Stop::Message(Status::INTERRUPTED, _)) => return Err(stop),
            outcome => _ = outcome.map_err(Stop::report),
        }
        let configurations: BTreeSet<_> =
            reads.iter().flat_map(|path| path.ancestors().skip(1)).map(|folder| folder.join(CONFIG_FILE)).collect();
        let stamps = || reads.iter().chain(&configurations).map(|path| stamp(path)).collect::<Vec<_>>();
        let (before, ended) = (stamps(), SystemTime::now());
        // A file may have been saved while the tests ran.
        let mut has_changed = before.iter().flatten().any(|(modified, _)| (started..=ended).contains(modified));
        render::aside("Waiting for changes. Ctrl-C stops.");
        let mut pause = LEAST_PAUSE;
        while !has_changed {
            std::thread::sleep(pause);
            if cancel.load(Ordering::Relaxed) {
                return Ok(Status::INTERRUPTED);
            }
            let looking = Instant::now();
            has_changed = stamps() != before || fixtures().ok() != known;
            // In a large tree, looking must not keep a core busy.
            pause = LEAST_PAUSE.max(looking.elapsed() * 10);
        }
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
