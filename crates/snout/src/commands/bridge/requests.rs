//! What the Python package asks for.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde::Deserialize;
use snout_project::{Buffers, DiscoveryError, absolute, read_source_from};

use crate::arguments::read_script;
use crate::exit::Stop;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    /// The parameters are taken as they are, where `-p` would expand `$` and run backticks.
    Start {
        task: Task,
        params: BTreeMap<String, String>,
    },
    Enter {
        text: String,
        table: Option<TableSize>,
    },
    Fetch {
        alias: String,
    },
    /// Stops the request that is under way. Its answer is the event `cancelled`.
    Cancel,
    Quit,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Task {
    Check(Source),
    Describe(Source),
    Translate(Source),
    Run(Source),
    RunGiven { source: Source, fixture: String },
    Shell,
}

#[derive(Deserialize)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    /// Stands in for the file's contents.
    pub(super) text: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct TableSize {
    pub(super) rows: usize,
    pub(super) width: usize,
}

pub(super) struct Requests {
    received: Receiver<serde_json::Result<Request>>,
    cancel: Arc<AtomicBool>,
}

impl Requests {
    /// Reads on a thread of its own, so that `cancel` or the end of Python's process stops a running job.
    pub(super) fn listen(cancel: Arc<AtomicBool>) -> Requests {
        let (sender, received) = mpsc::channel();
        let flag = cancel.clone();
        thread::spawn(move || {
            for line in io::stdin().lock().lines().map_while(Result::ok) {
                let request = serde_json::from_str(&line);
                match request {
                    Ok(Request::Cancel) => flag.store(true, Ordering::Relaxed),
                    Ok(Request::Quit) => break,
                    _ => {}
                }
                _ = sender.send(request);
            }
            flag.store(true, Ordering::Relaxed);
        });
        // Ctrl-C reaches Python's children too, but only Python knows which of them it was meant for.
        _ = ctrlc::set_handler(|| {});
        Requests { received, cancel }
    }

    pub(super) fn next(&self) -> Result<Option<Request>, Stop> {
        let Ok(request) = self.received.recv() else { return Ok(None) };
        let request = request.map_err(|error| Stop::usage(format!("cannot read a request: {error}")))?;
        if let Request::Cancel = request {
            self.cancel.store(false, Ordering::Relaxed);
        }
        Ok(Some(request))
    }
}

impl Source {
    pub(super) fn read(&self) -> Result<(PathBuf, Arc<str>), Stop> {
        match &self.text {
            Some(text) => match read_source_from(text.as_bytes()) {
                Ok(text) => Ok((absolute(&self.path), text)),
                Err(error) => Err(DiscoveryError::Unreadable(self.path.clone(), error).into()),
            },
            None => read_script(&absolute(&self.path)),
        }
    }

    pub(super) fn buffers(&self) -> Result<Buffers, Stop> {
        let (path, text) = self.read()?;
        Ok(Buffers::from_iter([(path.into(), text)]))
    }
}
