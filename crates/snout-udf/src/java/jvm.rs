//! Starts JVMs, and keeps idle ones warm for as long as the files that they have read stay the same.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use snout_data::Value;

use super::{bridge, locate};
use crate::mirror::{Entries, Mirror};
use crate::wire::{Channel, Request};
use crate::{Error, Registration, Setup};

const MOST_IDLE: usize = 3;
const MOST_WATCHED_IN_FOLDER: usize = 5000;

/// The most recently used comes last.
static IDLE: Mutex<Vec<Jvm>> = Mutex::new(Vec::new());

/// What was written for Java 8 reaches into these packages.
const OPENED: [&str; 5] = ["java.io", "java.lang", "java.lang.reflect", "java.util", "sun.nio.ch"];

/// These spare Jython a search of every jar, and of its site packages.
const QUICK_START: [&str; 2] = ["-Dpython.cachedir.skip=true", "-Dpython.import.site=false"];

/// A JVM that takes longer than this to close a session is not worth keeping.
const PATIENCE_AT_CLOSE: Duration = Duration::from_secs(5);

pub(super) struct Jvm {
    pub(super) channel: Channel,
    pub(super) class_path: Vec<PathBuf>,
    working_folder: PathBuf,
    /// Where it runs instead, if anywhere. A process cannot be moved once it has started.
    mirror: Option<Mirror>,
    /// Pig's script engines are static, so what they have run stays with the JVM.
    scripts: Vec<Registration>,
    watched: FxHashMap<PathBuf, Option<(SystemTime, u64)>>,
}

impl Jvm {
    pub(super) fn take(setup: &Setup, scripts: Vec<Registration>, links: &Entries) -> Result<Jvm, Error> {
        let java = locate::java()?;
        let class_path = locate::pig_class_path(&setup.class_path)?;
        let needs_mirror = Mirror::is_needed(setup, links);
        let suits = |jvm: &Jvm| {
            let agrees = jvm.scripts.iter().zip(&scripts).all(|(ran, wanted)| ran == wanted);
            let is_in_place = jvm.working_folder == setup.working_folder && jvm.mirror.is_some() == needs_mirror;
            agrees && is_in_place && jvm.class_path == class_path
        };
        let warm = {
            let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
            idle.retain_mut(Jvm::is_current);
            idle.iter().rposition(suits).map(|index| idle.remove(index))
        };
        let mut jvm = match warm {
            Some(mut jvm) => {
                if let Some(mirror) = &mut jvm.mirror {
                    mirror.fill(setup, links)?;
                }
                jvm
            }
            None => Jvm::start(&java, class_path, setup, Mirror::if_needed(setup, links)?)?,
        };
        jvm.scripts.extend(scripts.into_iter().skip(jvm.scripts.len()));
        Ok(jvm)
    }

    /// Ends its session, and keeps it for the next unless the user's code has left threads or memory behind.
    pub(super) fn release(mut self, echo: bool) {
        let closing = Setup { echo, patience: Some(PATIENCE_AT_CLOSE), ..Setup::default() };
        let health = self.channel.ask(Request::new("close"), &closing);
        if !matches!(health.as_deref(), Ok([Value::Boolean(true)])) {
            return;
        }
        if self.mirror.as_mut().is_some_and(|mirror| mirror.empty().is_err()) {
            return;
        }
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push(self);
        if idle.len() > MOST_IDLE {
            idle.remove(0);
        }
    }

    fn start(java: &Path, class_path: Vec<PathBuf>, setup: &Setup, mirror: Option<Mirror>) -> Result<Jvm, Error> {
        let join = |entries: &[PathBuf]| {
            env::join_paths(entries).map_err(|error| Error::unavailable(format!("bad class path: {error}")))
        };
        let bridge = bridge::classes(java, &join(&class_path)?)?;
        let mut command = Command::new(java);
        command
            .args(["-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UsePerfData", "-XX:-OmitStackTraceInFastThrow"])
            .args(["-Dfile.encoding=UTF-8", "-Djava.awt.headless=true", "-Dpython.console.encoding=UTF-8"])
            .args(QUICK_START)
            .args((!names_a_collector()).then_some("-XX:+UseSerialGC"))
            .args(OPENED.map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED")))
            .args(env::var("PIG_HEAPSIZE").map(|megabytes| format!("-Xmx{megabytes}m")))
            .args(env::var("PIG_OPTS").unwrap_or_default().split_whitespace())
            .arg("snout.Host")
            .current_dir(mirror.as_ref().map_or(setup.working_folder.clone(), Mirror::path))
            .env("CLASSPATH", join(&[&[bridge][..], &class_path].concat())?);
        let channel = Channel::open("the JVM", command, setup)?;
        let working_folder = setup.working_folder.clone();
        let mut jvm =
            Jvm { channel, class_path: vec![], working_folder, mirror, scripts: vec![], watched: FxHashMap::default() };
        class_path.iter().for_each(|entry| jvm.watch(entry));
        Ok(Jvm { class_path, ..jvm })
    }

    /// Notes a file, or a folder of classes, whose change makes this JVM useless.
    pub(super) fn watch(&mut self, path: &Path) {
        let classes = Path::new(&glob::Pattern::escape(&path.to_string_lossy())).join("**").join("*.class");
        let files = match path.is_dir() {
            true => glob::glob(&classes.to_string_lossy())
                .into_iter()
                .flatten()
                .flatten()
                .take(MOST_WATCHED_IN_FOLDER)
                .collect(),
            false => vec![path.to_owned()],
        };
        for file in files {
            self.watched.entry(file).or_insert_with_key(|file| stamp(file));
        }
    }

    fn is_current(&mut self) -> bool {
        self.channel.is_alive() && self.watched.iter().all(|(file, seen)| stamp(file) == *seen)
    }
}

/// Ends the JVMs that are kept warm and deletes their temporary folders, which the end of the process would not.
pub fn stop_idle_jvms() {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

/// A JVM refuses to start with two garbage collectors.
fn names_a_collector() -> bool {
    let variables = ["PIG_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];
    variables.iter().any(|name| env::var(name).is_ok_and(|options| options.contains("GC")))
}

fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
