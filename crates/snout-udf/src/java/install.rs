//! `snout setup java`: has Maven fetch Pig's jars into the cache.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxBuildHasher;
use snout_data::Release;
use snout_storage::private_temp_dir_in;

use super::locate::{cache_folder, cannot_write, java};
use crate::{ChildProcess, Error};

const POM: &str = include_str!("../../java/pom.xml");
const PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1";

/// The groups in the POM that differ from release to release.
const OWN_GROUPS: &str = "org.apache.pig,jline";

/// What a release has in place of the POM's jars of those groups. Piggybank 0.18.0 is not on Maven Central.
const OWN_JARS: [(Release, [&str; 3]); 2] = [
    (Release::V0_16, ["org.apache.pig:pig:0.16.0:jar:h2", "org.apache.pig:piggybank:0.16.0", "jline:jline:1.0"]),
    (Release::V0_18, ["org.apache.pig:pig:0.18.0", "org.apache.pig:piggybank:0.17.0", "jline:jline:2.11"]),
];

/// Another list of jars gets another folder.
pub(super) fn installed_folder(release: Release) -> Result<PathBuf, Error> {
    Ok(cache_folder()?.join(format!("pig-{}.0-{:08x}", release.modelled(), FxBuildHasher.hash_one(POM) as u32)))
}

/// The Java compiler that comes with the jars of every release.
pub(super) fn installed_compiler() -> Option<PathBuf> {
    for release in Release::ALL {
        let compiler = installed_folder(release).ok()?.join("ecj-3.26.0.jar");
        if compiler.is_file() {
            return Some(compiler);
        }
    }
    None
}

/// Gives the folder of the jars, which appears whole or not at all. `on_fetch` is called unless it is there already.
pub fn install_pig(release: Release, on_fetch: impl FnOnce()) -> Result<PathBuf, Error> {
    java()?;
    let release = release.modelled();
    let folder = installed_folder(release)?;
    if folder.is_dir() {
        return Ok(folder);
    }
    let maven = which::which("mvn").map_err(|_| {
        Error::unavailable(format!(
            "it needs Maven to fetch the jars; install it (`apt install maven`, `brew install maven` or \
             `choco install maven`), or set PIG_HOME to a Pig {release} that you have",
        ))
    })?;
    on_fetch();
    let cache = cache_folder()?;
    tracing::info!(maven = %maven.display(), folder = %folder.display(), "fetching Pig's jars");
    fs::create_dir_all(&cache).map_err(cannot_write(&cache))?;
    let staging = private_temp_dir_in("staging-", &cache).map_err(cannot_write(&cache))?;
    fs::write(staging.path().join("pom.xml"), POM).map_err(cannot_write(&cache))?;
    let copy_dependencies = format!("{PLUGIN}:copy-dependencies");
    if let Some((_, jars)) = OWN_JARS.iter().find(|(owner, _)| *owner == release) {
        run_maven(&maven, staging.path(), &[copy_dependencies, format!("-DexcludeGroupIds={OWN_GROUPS}")])?;
        for jar in jars {
            run_maven(&maven, staging.path(), &[format!("{PLUGIN}:copy"), format!("-Dartifact={jar}")])?;
        }
    } else {
        run_maven(&maven, staging.path(), &[copy_dependencies])?;
    }
    match fs::rename(staging.path().join("jars"), &folder) {
        Err(error) if !folder.is_dir() => Err(cannot_write(&cache)(error)),
        _ => Ok(folder),
    }
}

fn run_maven(maven: &Path, folder: &Path, arguments: &[String]) -> Result<(), Error> {
    let mut command = Command::new(maven);
    command.args(["--batch-mode", "--quiet", "-Dstyle.color=never", "-DoutputDirectory=jars"]).args(arguments);
    // Nothing cancels Maven but the end of snout.
    let output = ChildProcess::output(command.current_dir(folder), &AtomicBool::new(false))
        .map_err(|error| Error::unavailable(format!("cannot start `{}`: {error}", maven.display())))?
        .ok_or_else(Error::cancelled)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let cause = said.lines().find(|line| line.contains("ERROR")).unwrap_or(said.trim());
        return Err(Error::failed(format!("Maven could not fetch the jars: {cause}")));
    }
    Ok(())
}
