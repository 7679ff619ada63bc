//! The Java half of the host. Its source is part of the binary, and is compiled into the cache on first use.

use std::ffi::OsStr;
use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustc_hash::FxBuildHasher;
use snout_storage::private_temp_dir_in;

use super::locate::{INSTALL_JAVA, cache_folder, cannot_write};
use crate::Error;

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../java/", $path)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "log4j.properties",
    "pigudf.rb",
    "snout-site.xml",
    "snout/Call.java",
    "snout/Cast.java",
    "snout/Evaluator.java",
    "snout/Facts.java",
    "snout/Failures.java",
    "snout/Health.java",
    "snout/Host.java",
    "snout/Invocation.java",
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
pub(super) fn classes(java: &Path, class_path: &OsStr) -> Result<PathBuf, Error> {
    // On Windows the standard library would give a `\\?\` path, which Java's launcher may not understand.
    let java = dunce::canonicalize(java).unwrap_or_else(|_| java.to_owned());
    let cache = cache_folder()?;
    let folder = cache.join(format!("bridge-{:016x}", FxBuildHasher.hash_one((FILES, &java))));
    if folder.is_dir() {
        return Ok(folder);
    }
    let stage = || {
        fs::create_dir_all(&cache)?;
        let staging = private_temp_dir_in("staging-", &cache)?;
        fs::create_dir(staging.path().join("snout"))?;
        FILES.iter().try_for_each(|(path, text)| fs::write(staging.path().join(path), text)).map(|()| staging)
    };
    let staging = stage().map_err(cannot_write(&cache))?;
    let output = compiler(&java, class_path)?
        .args(["-nowarn", "-proc:none", "-g", "-encoding", "UTF-8", "-d", "."])
        .args(FILES.iter().map(|(path, _)| path).filter(|path| path.ends_with(".java")))
        .env("CLASSPATH", class_path)
        .current_dir(staging.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .output()
        .map_err(|error| Error::unavailable(format!("cannot start the Java compiler: {error}")))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let said: Vec<_> = said.lines().take(4).collect();
        return Err(Error::unavailable(format!(
            "the class path does not hold Pig 0.17 and Hadoop's client jars; `snout setup java` fetches them\n{}",
            said.join("\n")
        )));
    }
    // Another snout may have been quicker.
    match fs::rename(staging.path(), &folder) {
        Err(error) if !folder.is_dir() => Err(cannot_write(&cache)(error)),
        _ => Ok(folder),
    }
}

/// The JDK's own compiler, or for a JRE the one that `snout setup java` fetches.
fn compiler(java: &Path, class_path: &OsStr) -> Result<Command, Error> {
    // Java 8 keeps `java` in `jre/bin` as well as in `bin`.
    let homes =
        java.ancestors().skip(2).take(if java.parent().is_some_and(|bin| bin.ends_with("jre/bin")) { 2 } else { 1 });
    if let Some(javac) = homes.filter_map(|home| which::which(home.join("bin").join("javac")).ok()).next() {
        let mut command = Command::new(javac);
        command.arg("-J-XX:TieredStopAtLevel=1");
        return Ok(command);
    }
    let fetched = super::install::installed_folder()?.join("ecj-3.26.0.jar");
    if !fetched.is_file() {
        return Err(Error::unavailable(format!(
            "this Java has no compiler; run `snout setup java`, or {INSTALL_JAVA}"
        )));
    }
    let mut command = Command::new(java);
    command.arg("-jar").arg(fetched).args(["-8", "-classpath"]).arg(class_path);
    Ok(command)
}
