//! Starts JVMs, and keeps idle ones warm for as long as the files that they have read stay the same.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashMap;
use snout_data::Value;

use super::{bridge, locate};
use crate::mirror::{Mirror, MirroredFiles};
use crate::wire::{Channel, Request};
use crate::{Echo, Error, FileStamp, Registration, Setup};

const MOST_IDLE: usize = 3;
const MOST_WATCHED_IN_FOLDER: usize = 5000;

/// The warm JVMs. The most recently used comes last.
static IDLE: Mutex<Vec<Jvm>> = Mutex::new(Vec::new());

/// Libraries that were written for Java 8 use reflection on these packages.
const OPENED: [&str; 5] = ["java.io", "java.lang", "java.lang.reflect", "java.util", "sun.nio.ch"];

/// These spare Jython a search of every jar, and of its site packages.
const QUICK_START: [&str; 2] = ["-Dpython.cachedir.skip=true", "-Dpython.import.site=false"];

/// A JVM that takes longer than this to close a session is not worth keeping.
const PATIENCE_AT_CLOSE: Duration = Duration::from_secs(5);

pub(super) struct Jvm {
    pub(super) channel: Channel,
    pub(super) class_path: Vec<PathBuf>,
    working_folder: PathBuf,
    /// The folder in which the JVM runs instead of the working folder, if any.
    /// A process cannot be moved once it has started.
    mirror: Option<Mirror>,
    /// Pig's script engines are static, so what they have run stays with the JVM.
    scripts: Vec<Registration>,
    /// The files that it has read, as they were then.
    watched: FxHashMap<PathBuf, Option<FileStamp>>,
}

impl Jvm {
    pub(super) fn take(setup: &Setup, scripts: Vec<Registration>, links: &MirroredFiles) -> Result<Jvm, Error> {
        let java = locate::java()?;
        let class_path = locate::pig_class_path(setup.release, &setup.class_path)?;
        let needs_mirror = Mirror::is_needed(setup, links);
        let warm = {
            let mut idle = idle_jvms();
            idle.retain_mut(Jvm::is_current);
            let suitable = idle.iter().rposition(|jvm| {
                jvm.class_path == class_path
                    && jvm.runs_in(&setup.working_folder, needs_mirror)
                    && jvm.agrees_with(&scripts)
            });
            suitable.map(|index| idle.remove(index))
        };
        let mut jvm = match warm {
            Some(mut jvm) => {
                tracing::debug!("reusing a warm JVM");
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

    fn runs_in(&self, working_folder: &Path, in_mirror: bool) -> bool {
        self.working_folder == working_folder && self.mirror.is_some() == in_mirror
    }

    /// Whether the scripts that have run and those that are wanted are the same, as far as both lists go.
    fn agrees_with(&self, scripts: &[Registration]) -> bool {
        self.scripts.iter().zip(scripts).all(|(ran, wanted)| ran == wanted)
    }

    /// Ends its session, and keeps it for the next unless the user's code has left threads or memory behind.
    pub(super) fn release(mut self, echo: Echo) {
        let closing = Setup { echo, patience: Some(PATIENCE_AT_CLOSE), ..Setup::default() };
        let health = self.channel.ask(Request::new("close"), &closing);
        if !matches!(health.as_deref(), Ok([Value::Boolean(true)])) {
            tracing::debug!("the JVM is not fit to be kept warm");
            return;
        }
        if let Some(mirror) = &mut self.mirror
            && mirror.empty().is_err()
        {
            return;
        }
        let mut idle = idle_jvms();
        idle.push(self);
        if idle.len() > MOST_IDLE {
            idle.remove(0);
        }
    }

    fn start(java: &Path, class_path: Vec<PathBuf>, setup: &Setup, mirror: Option<Mirror>) -> Result<Jvm, Error> {
        let bridge = bridge::classes(java, &join_class_path(&class_path)?, &setup.cancel)?;
        tracing::debug!(java = %java.display(), ?class_path, "found Java and Pig");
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
            .env("CLASSPATH", join_class_path(&[&[bridge][..], &class_path].concat())?);
        let channel = Channel::open("the JVM", command, setup)?;
        let working_folder = setup.working_folder.clone();
        let mut jvm =
            Jvm { channel, class_path: vec![], working_folder, mirror, scripts: vec![], watched: FxHashMap::default() };
        for entry in &class_path {
            jvm.watch(entry);
        }
        Ok(Jvm { class_path, ..jvm })
    }

    /// Notes a file, or a folder of classes, whose change makes this JVM useless.
    pub(super) fn watch(&mut self, path: &Path) {
        let files = if path.is_dir() { class_files_in(path) } else { vec![path.to_owned()] };
        for file in files {
            self.watched.entry(file).or_insert_with_key(|file| FileStamp::of(file));
        }
    }

    fn is_current(&mut self) -> bool {
        self.channel.is_alive() && self.watched.iter().all(|(file, seen)| FileStamp::of(file) == *seen)
    }
}

fn idle_jvms() -> MutexGuard<'static, Vec<Jvm>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn join_class_path(entries: &[PathBuf]) -> Result<OsString, Error> {
    env::join_paths(entries).map_err(|error| Error::unavailable(format!("bad class path: {error}")))
}

fn class_files_in(folder: &Path) -> Vec<PathBuf> {
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join("**").join("*.class");
    let Ok(files) = glob::glob(&pattern.to_string_lossy()) else { return Vec::new() };
    files.flatten().take(MOST_WATCHED_IN_FOLDER).collect()
}

/// Ends the JVMs that are kept warm and deletes their temporary folders, which the end of the process would not.
pub fn stop_idle_jvms() {
    idle_jvms().clear();
}

/// A JVM refuses to start with two garbage collectors.
fn names_a_collector() -> bool {
    let variables = ["PIG_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];
    variables.iter().any(|name| env::var(name).is_ok_and(|options| options.contains("GC")))
}
