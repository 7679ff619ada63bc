//! `snout setup java`: has Maven fetch Pig's jars into the cache.

use std::fs;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxBuildHasher;
use snout_storage::private_temp_dir_in;

use super::locate::{cache_folder, cannot_write, java};
use crate::{ChildProcess, Error};

const POM: &str = include_str!("../../java/pom.xml");
const GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies";

/// Another list of jars gets another folder.
pub(super) fn installed_folder() -> Result<PathBuf, Error> {
    Ok(cache_folder()?.join(format!("pig-0.17.0-{:08x}", FxBuildHasher.hash_one(POM) as u32)))
}

/// Gives the folder of the jars, which appears whole or not at all. `on_fetch` is called unless it is there already.
pub fn install_pig(on_fetch: impl FnOnce()) -> Result<PathBuf, Error> {
    java()?;
    let folder = installed_folder()?;
    if folder.is_dir() {
        return Ok(folder);
    }
    let maven = which::which("mvn").map_err(|_| {
        Error::unavailable(
            "it needs Maven to fetch the jars; install it (`apt install maven`, `brew install maven` or \
             `choco install maven`), or set PIG_HOME to a Pig 0.17 that you have",
        )
    })?;
    on_fetch();
    let cache = cache_folder()?;
    tracing::info!(maven = %maven.display(), folder = %folder.display(), "fetching Pig's jars");
    fs::create_dir_all(&cache).map_err(cannot_write(&cache))?;
    let staging = private_temp_dir_in("staging-", &cache).map_err(cannot_write(&cache))?;
    fs::write(staging.path().join("pom.xml"), POM).map_err(cannot_write(&cache))?;
    let mut command = Command::new(&maven);
    command.args(["--batch-mode", "--quiet", "-Dstyle.color=never", "-DoutputDirectory=jars", GOAL]);
    // Nothing cancels Maven but the end of snout.
    let output = ChildProcess::output(command.current_dir(staging.path()), &AtomicBool::new(false))
        .map_err(|error| Error::unavailable(format!("cannot start `{}`: {error}", maven.display())))?
        .ok_or_else(Error::cancelled)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let cause = said.lines().find(|line| line.contains("ERROR")).unwrap_or(said.trim());
        return Err(Error::failed(format!("Maven could not fetch the jars: {cause}")));
    }
    match fs::rename(staging.path().join("jars"), &folder) {
        Err(error) if !folder.is_dir() => Err(cannot_write(&cache)(error)),
        _ => Ok(folder),
    }
}
