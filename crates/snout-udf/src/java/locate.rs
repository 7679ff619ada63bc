//! Finds Java, Pig's jars, and the folder in which snout keeps what it has fetched or built.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use snout_data::Release;

use super::install::installed_folder;
use crate::Error;

pub(super) const INSTALL_JAVA: &str = "install a JDK of version 8 to 21 (`apt install openjdk-17-jdk-headless`, \
    `brew install openjdk@17` or `winget install EclipseAdoptium.Temurin.17.JDK`), or set JAVA_HOME to one";

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name)?;
    if value.is_empty() { None } else { Some(value.into()) }
}

pub(super) fn cache_folder() -> Result<PathBuf, Error> {
    if let Some(folder) = variable("SNOUT_CACHE_DIR")
        && let Ok(folder) = std::path::absolute(folder)
    {
        return Ok(folder);
    }
    match etcetera::choose_base_strategy() {
        Ok(folders) => Ok(folders.cache_dir().join("snout")),
        Err(_) => Err(Error::unavailable("there is no home folder to keep a cache in; set SNOUT_CACHE_DIR")),
    }
}

pub(super) fn cannot_write(folder: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| {
        Error::unavailable(format!("cannot write to `{}`: {error}; SNOUT_CACHE_DIR moves the cache", folder.display()))
    }
}

pub(super) fn java() -> Result<PathBuf, Error> {
    let Some(home) = variable("JAVA_HOME") else {
        return which::which("java").map_err(|_| Error::unavailable(format!("it needs Java; {INSTALL_JAVA}")));
    };
    which::which(home.join("bin").join("java")).map_err(|_| {
        Error::unavailable(format!("JAVA_HOME is `{}`, which holds no Java; {INSTALL_JAVA}", home.display()))
    })
}

/// Pig's jars and their dependencies: those that the user names, or else those of `snout setup java`. Jars of another
/// release are the last resort.
///
/// `configured` is the class path of `snout.toml`. It is part of the answer only if Pig is on it.
pub fn pig_class_path(release: Release, configured: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let named = variable("PIG_CLASSPATH").unwrap_or_default();
    let named = expand(env::split_paths(&named).filter_map(|entry| std::path::absolute(entry).ok()));
    let from_pig_home = variable("PIG_HOME").map(|home| distribution(&home)).unwrap_or_default();
    let installed = installed_folder(release).map(|folder| jars_in(&folder)).unwrap_or_default();
    let sources = [named.clone(), from_pig_home, expand(configured.iter().cloned()), installed];
    let of_release = sources.iter().find(|jars| jars.iter().any(|jar| is_pig(jar) && may_be_of(release, jar)));
    let Some(jars) = of_release.or_else(|| sources.iter().find(|jars| has_pig(jars))) else {
        let flag = if release == Release::default() { String::new() } else { format!(" --pig-version {release}") };
        let advice = format!("run `snout setup java{flag}` once, or set PIG_HOME or PIG_CLASSPATH");
        return Err(Error::unavailable(format!("it needs Pig's jars; {advice}")));
    };
    if *jars == named {
        return Ok(named);
    }
    // Java takes a class from the first jar that has it, so another release of Pig must come last.
    Ok(if has_pig(&named) { [jars.clone(), named].concat() } else { [named, jars.clone()].concat() })
}

/// As Java does, takes a last `*` for all the jars of a folder.
pub(super) fn expand(entries: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut expanded = Vec::new();
    for entry in entries {
        match entry.parent() {
            Some(folder) if entry.ends_with("*") || entry.ends_with("*.jar") => expanded.extend(jars_in(folder)),
            _ => expanded.push(entry),
        }
    }
    expanded
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else { return Vec::new() };
    let mut jars = Vec::new();
    for entry in entries.flatten() {
        let file = entry.path();
        if file.extension() == Some("jar".as_ref()) {
            jars.push(file);
        }
    }
    jars.sort();
    jars
}

/// Apache's download keeps a Hadoop for local mode, and a packaged Pig relies on the one in HADOOP_HOME.
fn distribution(home: &Path) -> Vec<PathBuf> {
    let mut jars = Vec::new();
    for folder in ["", "lib", "lib/h2", "lib/hadoop2-runtime", "lib/h3", "lib/hadoop3-runtime"] {
        jars.extend(jars_in(&home.join(folder)));
    }
    if let Some(hadoop) = variable("HADOOP_HOME") {
        for folder in ["common", "common/lib", "mapreduce", "yarn"] {
            jars.extend(jars_in(&hadoop.join("share").join("hadoop").join(folder)));
        }
    }
    jars
}

fn has_pig(jars: &[PathBuf]) -> bool {
    jars.iter().any(|jar| is_pig(jar))
}

/// False if the name of Pig's jar, such as `pig-0.16.0-h2.jar`, shows that it does not stand for the release.
fn may_be_of(release: Release, jar: &Path) -> bool {
    let name = jar.file_name().unwrap_or_default().to_string_lossy();
    match name.trim_start_matches("pig-").parse::<Release>() {
        Ok(named) => named == release.modelled(),
        Err(_) => true,
    }
}

fn is_pig(jar: &Path) -> bool {
    let Some(name) = jar.file_name().and_then(OsStr::to_str) else { return false };
    let has_pigs_name =
        name.starts_with("pig-0.") || matches!(name, "pig.jar" | "pig-core-h2.jar" | "pig-withouthadoop.jar");
    has_pigs_name && jar.is_file()
}
