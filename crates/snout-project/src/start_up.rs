//! The files that Pig reads when it starts: `~/.pigrc`, `pig.properties` and `~/.pigbootup`.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use snout_functions::properties::DEFAULT_STATEMENTS;

use crate::{ReadError, absolute, read_undecoded};

/// Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum PropertyFileError {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("is malformed: {0}")]
    Malformed(#[from] java_properties::PropertiesError),
}

#[derive(Debug)]
pub struct PropertyFile {
    pub properties: BTreeMap<String, String>,
    /// How Pig misreads the file, if it was plainly saved as UTF-8.
    pub warning: Option<String>,
}

const BYTE_ORDER_MARK: &str = "\u{feff}";

impl PropertyFile {
    /// Reads Latin-1, as Java does.
    pub fn read(path: &Path) -> Result<PropertyFile, PropertyFileError> {
        let bytes = read_undecoded(path)?;
        let warning = garbling(&bytes).map(|fault| format!("Pig reads `{}` as Latin-1, so {fault}", path.display()));
        // The library would read Windows-1252, so it is given UTF-8 with a byte order mark.
        let text: String = BYTE_ORDER_MARK.chars().chain(bytes.into_iter().map(char::from)).collect();
        let properties = java_properties::read(text.as_bytes())?.into_iter().collect();
        Ok(PropertyFile { properties, warning })
    }
}

fn garbling(bytes: &[u8]) -> Option<String> {
    let is_garbled = |line: &&str| !line.is_ascii() && !line.trim_start().starts_with(['#', '!']);
    let line = str::from_utf8(bytes).ok()?.lines().find(is_garbled)?;
    if line.starts_with(BYTE_ORDER_MARK) {
        return Some("the byte order mark spoils its first line".to_owned());
    }
    Some(format!("`{line}` is garbled; write `\\uXXXX` for what is not ASCII"))
}

/// What this machine's start-up files say. It is weaker than `snout.toml` and the command line.
#[derive(Clone, Debug, Default)]
pub struct StartUp {
    pub properties: BTreeMap<String, String>,
    /// What is wrong with the files. Pig goes on without one that it cannot read.
    pub warnings: Vec<String>,
}

impl StartUp {
    /// Reads the files in the order of Pig's `PropertiesUtil`, in which a later one wins.
    pub fn of_this_machine() -> StartUp {
        let mut start_up = StartUp::default();
        if let Some(home) = env::home_dir() {
            let statements = home.join(".pigbootup");
            if statements.is_file() {
                tracing::info!(path = %statements.display(), "found start-up statements");
                start_up.properties.insert(DEFAULT_STATEMENTS.to_owned(), statements.display().to_string());
            }
            start_up.read(&home.join(".pigrc"));
        }
        if let Some(path) = pig_properties() {
            start_up.read(&path);
        }
        start_up
    }

    fn read(&mut self, path: &Path) {
        match PropertyFile::read(path) {
            Ok(file) => {
                tracing::info!(path = %path.display(), properties = file.properties.len(), "read a start-up file");
                self.properties.extend(file.properties);
                self.warnings.extend(file.warning);
            }
            Err(PropertyFileError::Unreadable(ReadError::Absent)) => {}
            Err(error) => self.warnings.push(format!("`{}` is ignored, because it {error}", path.display())),
        }
    }
}

/// The first `pig.properties` on the class path that Pig's launcher makes.
fn pig_properties() -> Option<PathBuf> {
    let mut folders = Vec::<PathBuf>::new();
    if let Some(folder) = variable("PIG_CONF_DIR") {
        folders.push(folder.into());
    } else {
        if let Some(home) = variable("PIG_HOME") {
            folders.push(Path::new(&home).join("conf"));
        }
        folders.push("/etc/pig".into());
    }
    if let Some(class_path) = variable("PIG_CLASSPATH") {
        folders.extend(env::split_paths(&class_path));
    }
    folders.iter().map(|folder| absolute(&folder.join("pig.properties"))).find(|file| file.is_file())
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
