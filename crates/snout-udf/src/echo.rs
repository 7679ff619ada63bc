//! Where the output of the user's code goes.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A function that prints for each row would otherwise fill the memory.
const KEPT_BYTES: usize = 20_000;

#[derive(Clone, Debug, Default)]
pub enum Echo {
    #[default]
    Nowhere,
    /// This process's standard output and standard error.
    Console,
    Into(Transcript),
}

impl Echo {
    pub(crate) fn print(&self, bytes: &[u8]) {
        match self {
            Echo::Nowhere => {}
            Echo::Console => _ = io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Echo::Into(transcript) => transcript.add(bytes),
        }
    }

    pub(crate) fn print_error(&self, bytes: &[u8]) {
        match self {
            Echo::Console => _ = io::stderr().write_all(bytes),
            _ => self.print(bytes),
        }
    }
}

/// The start of what the user's code has printed to either stream. Clones share the text.
#[derive(Clone, Debug, Default)]
pub struct Transcript(Arc<Mutex<Vec<u8>>>);

impl Transcript {
    /// One byte beyond the limit is kept, to tell that there was more.
    pub fn add(&self, bytes: &[u8]) {
        let mut kept = lock(&self.0);
        let room = KEPT_BYTES + 1 - kept.len();
        kept.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    pub fn text(&self) -> String {
        let kept = lock(&self.0);
        if kept.len() <= KEPT_BYTES {
            return String::from_utf8_lossy(&kept).into_owned();
        }
        format!(
            "{}\n(the output is cut short after {KEPT_BYTES} bytes)\n",
            String::from_utf8_lossy(&kept[..KEPT_BYTES])
        )
    }
}

/// The echo of a child process. It changes when a warm JVM passes from one run to the next.
#[derive(Clone)]
pub(crate) struct SharedEcho(Arc<Mutex<Echo>>);

impl SharedEcho {
    pub(crate) fn new(echo: &Echo) -> SharedEcho {
        SharedEcho(Arc::new(Mutex::new(echo.clone())))
    }

    pub(crate) fn get(&self) -> Echo {
        lock(&self.0).clone()
    }

    pub(crate) fn set(&self, echo: &Echo) {
        *lock(&self.0) = echo.clone();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
