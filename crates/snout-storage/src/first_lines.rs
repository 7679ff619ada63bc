//! A bounded look at the start of a LOAD's data.

use std::io::{self, Read};
use std::path::Path;

use crate::schema_file::{self, SCHEMA_FILE};
use crate::stored_schema::from_first_file;
use crate::{FileError, FileSystem, InputFile, Loader};

const MOST_BYTES: usize = 16 << 10;

/// The whole lines at the start of the first file that is not empty. Binary data has none.
pub fn first_lines(files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<String, FileError> {
    let lines = from_first_file(files, path, folder, |file| {
        let bytes = start_of(file)?;
        Ok((!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into_owned()))
    });
    Ok(lines?.unwrap_or_default())
}

fn start_of(file: &InputFile) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.open()?.take(MOST_BYTES as u64).read_to_end(&mut bytes)? == MOST_BYTES {
        bytes.truncate(memchr::memrchr(b'\n', &bytes).unwrap_or(0));
    }
    Ok(bytes)
}

impl Loader {
    /// Why Pig reads a file otherwise than its author meant, if its start shows that. `lacks_schema` says that a
    /// `.pig_schema` beside it would have been used.
    pub fn misreading(&self, file: &InputFile, lacks_schema: bool) -> Option<String> {
        let (path, start) = (file.path.display(), start_of(file).ok()?);
        if matches!(start[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) && start.contains(&0) {
            return Some(format!("{path} is in UTF-16, which Pig reads as if it were UTF-8; save it as UTF-8"));
        }
        if lacks_schema && let Some(cause) = fault_in_schema_file(file) {
            return Some(format!("the {SCHEMA_FILE} beside {path} is ignored, because it is not a schema: {cause}"));
        }
        let Loader::Lines(format) = self else { return None };
        let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
        let mut lines = text.split(|&byte| byte == b'\n').zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty());
        lines.find_map(|(line, number)| Some(format!("line {number} of {path} {}", format.misreading(line)?)))
    }
}

fn fault_in_schema_file(data: &InputFile) -> Option<serde_json::Error> {
    let path = data.physical.with_file_name(SCHEMA_FILE);
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= crate::stored_schema::MOST_BYTES)?;
    schema_file::parse(&String::from_utf8_lossy(&std::fs::read(path).ok()?)).err()
}
