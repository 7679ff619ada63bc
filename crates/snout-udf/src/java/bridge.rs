//! The Java half of the host. Its source is part of the binary, and is compiled into the cache on first use.

use std::ffi::OsStr;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::{fs, io};

use rustc_hash::FxBuildHasher;
use snout_storage::private_temp_dir_in;
use tempfile::TempDir;

use super::locate::{INSTALL_JAVA, cache_folder, cannot_write};
use crate::{ChildProcess, Error};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../java/", $path)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "log4j.properties",
    "pigudf.rb",
    "snout-site.xml",
    "snout/Call.java",
    "snout/Cast.java",
    "snout/ClassReach.java",
    "snout/Evaluator.java",
    "snout/Facts.java",
    "snout/Failures.java",
    "snout/Fingerprint.java",
    "snout/Health.java",
    "snout/Host.java",
    "snout/Invocation.java",
    "snout/JythonVariables.java",
    "snout/Load.java",
    "snout/RedirectedFiles.java",
    "snout/Redirections.java",
    "snout/Reply.java",
    "snout/Request.java",
    "snout/Schemas.java",
    "snout/Session.java",
    "snout/Sort.java",
    "snout/Store.java",
    "snout/StrayFiles.java",
    "snout/StreamCodec.java",
    "snout/Tag.java",
    "snout/Task.java",
    "snout/Variables.java",
    "snout/Warnings.java",
];

/// The folder of the compiled classes. Each Java has its own, since an older one cannot read a newer one's.
pub(super) fn classes(java: &Path, class_path: &OsStr, cancel: &AtomicBool) -> Result<PathBuf, Error> {
    // On Windows the standard library would give a `\\?\` path, which Java's launcher may not understand.
    let java = dunce::canonicalize(java).unwrap_or(java.to_owned());
    let cache = cache_folder()?;
    let folder = cache.join(format!("bridge-{:016x}", FxBuildHasher.hash_one((FILES, &java))));
    if folder.is_dir() {
        return Ok(folder);
    }
    tracing::info!(folder = %folder.display(), "compiling the Java bridge");
    let staging = write_sources(&cache).map_err(cannot_write(&cache))?;
    compile(&java, class_path, staging.path(), cancel)?;
    // Another snout may have been quicker.
    match fs::rename(staging.path(), &folder) {
        Err(error) if !folder.is_dir() => Err(cannot_write(&cache)(error)),
        _ => Ok(folder),
    }
}

fn write_sources(cache: &Path) -> io::Result<TempDir> {
    fs::create_dir_all(cache)?;
    let staging = private_temp_dir_in("staging-", cache)?;
    fs::create_dir(staging.path().join("snout"))?;
    for (path, text) in FILES {
        fs::write(staging.path().join(path), text)?;
    }
    Ok(staging)
}

fn compile(java: &Path, class_path: &OsStr, folder: &Path, cancel: &AtomicBool) -> Result<(), Error> {
    let mut command = compiler(java, class_path)?;
    command.args(["-nowarn", "-proc:none", "-g", "-encoding", "UTF-8", "-d", "."]);
    for (path, _) in FILES {
        if path.ends_with(".java") {
            command.arg(path);
        }
    }
    command.env("CLASSPATH", class_path).current_dir(folder);
    let output = match ChildProcess::output(&mut command, cancel) {
        Ok(Some(output)) => output,
        Ok(None) => return Err(Error::cancelled()),
        Err(error) => return Err(Error::unavailable(format!("cannot start the Java compiler: {error}"))),
    };
    if output.status.success() {
        return Ok(());
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let first_errors: Vec<_> = errors.lines().take(4).collect();
    Err(Error::unavailable(format!(
        "the class path does not hold Pig 0.16 or later and Hadoop's client jars; `snout setup java` fetches them\n{}",
        first_errors.join("\n")
    )))
}

/// The JDK's own compiler, or for a JRE the one that `snout setup java` fetches.
fn compiler(java: &Path, class_path: &OsStr) -> Result<Command, Error> {
    // Java 8 keeps `java` in `jre/bin` as well as in `bin`.
    let possible_homes = if java.parent().is_some_and(|bin| bin.ends_with("jre/bin")) { 2 } else { 1 };
    for home in java.ancestors().skip(2).take(possible_homes) {
        if let Ok(javac) = which::which(home.join("bin").join("javac")) {
            let mut command = Command::new(javac);
            command.arg("-J-XX:TieredStopAtLevel=1");
            return Ok(command);
        }
    }
    let Some(fetched) = super::install::installed_compiler() else {
        return Err(Error::unavailable(format!(
            "this Java has no compiler; run `snout setup java`, or {INSTALL_JAVA}"
        )));
    };
    let mut command = Command::new(java);
    command.arg("-jar").arg(fetched).args(["-8", "-classpath"]).arg(class_path);
    Ok(command)
}
