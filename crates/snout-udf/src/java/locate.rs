//! Finds Java, Pig's jars, and the folder in which snout keeps what it has fetched or built.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::install::installed_folder;
use crate::Error;

pub(super) const INSTALL_JAVA: &str = "install a JDK of version 8 to 21 (`apt install openjdk-17-jdk-headless`, \
    `brew install openjdk@17` or `winget install EclipseAdoptium.Temurin.17.JDK`), or set JAVA_HOME to one";

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub(super) fn cache_folder() -> Result<PathBuf, Error> {
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("snout"));
    let folder = variable("SNOUT_CACHE_DIR").and_then(|folder| std::path::absolute(folder).ok()).or_else(usual);
    folder.ok_or_else(|| Error::unavailable("there is no home folder to keep a cache in; set SNOUT_CACHE_DIR"))
}

pub(super) fn cannot_write(folder: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| {
        Error::unavailable(format!("cannot write to `{}`: {error}; SNOUT_CACHE_DIR moves the cache", folder.display()))
    }
}

pub(super) fn java() -> Result<PathBuf, Error> {
    match variable("JAVA_HOME") {
        Some(home) => which::which(home.join("bin").join("java")).map_err(|_| {
            Error::unavailable(format!("JAVA_HOME is `{}`, which holds no Java; {INSTALL_JAVA}", home.display()))
        }),
        None => which::which("java").map_err(|_| Error::unavailable(format!("it needs Java; {INSTALL_JAVA}"))),
    }
}

/// Pig's jars and their dependencies: those that the user names, or else those of `snout setup java`.
///
/// `configured` is the class path of `snout.toml`. It is part of the answer only if Pig is on it.
pub fn pig_class_path(configured: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let named = variable("PIG_CLASSPATH").unwrap_or_default();
    let mut entries = expand(env::split_paths(&named).filter_map(|entry| std::path::absolute(entry).ok()));
    let sources = [
        variable("PIG_HOME").map(|home| distribution(&home)).unwrap_or_default(),
        expand(configured.iter().cloned()),
        installed_folder().map(|folder| jars_in(&folder)).unwrap_or_default(),
    ];
    if !has_pig(&entries) {
        entries.extend(sources.into_iter().find(|jars| has_pig(jars)).ok_or_else(|| {
            Error::unavailable("it needs Pig's jars; run `snout setup java` once, or set PIG_HOME or PIG_CLASSPATH")
        })?);
    }
    Ok(entries)
}

/// As Java does, takes a last `*` for all the jars of a folder.
pub(super) fn expand(entries: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let expanded = |entry: PathBuf| match entry.parent() {
        Some(folder) if entry.ends_with("*") || entry.ends_with("*.jar") => jars_in(folder),
        _ => vec![entry],
    };
    entries.flat_map(expanded).collect()
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut jars: Vec<_> = files.filter(|file| file.extension().is_some_and(|ending| ending == "jar")).collect();
    jars.sort();
    jars
}

/// Apache's download keeps a Hadoop for local mode, and a packaged Pig relies on the one in HADOOP_HOME.
fn distribution(home: &Path) -> Vec<PathBuf> {
    let own = ["", "lib", "lib/h2", "lib/hadoop2-runtime"].map(|folder| home.join(folder));
    let hadoop = variable("HADOOP_HOME").into_iter().flat_map(|home| {
        ["common", "common/lib", "mapreduce", "yarn"].map(|part| home.join("share").join("hadoop").join(part))
    });
    own.into_iter().chain(hadoop).flat_map(|folder| jars_in(&folder)).collect()
}

fn has_pig(jars: &[PathBuf]) -> bool {
    let is_pig = |name: &str| {
        let version = name.strip_prefix("pig-").and_then(|rest| rest.strip_prefix("0."));
        version.is_some() || ["pig.jar", "pig-core-h2.jar", "pig-withouthadoop.jar"].contains(&name)
    };
    jars.iter().any(|jar| jar.file_name().and_then(|name| name.to_str()).is_some_and(is_pig) && jar.is_file())
}
