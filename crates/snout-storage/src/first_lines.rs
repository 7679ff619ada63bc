//! A bounded look at the start of a LOAD's data.

use std::io::{self, Read};
use std::path::Path;

use crate::schema_file::{self, SCHEMA_FILE};
use crate::stored_schema::from_first_file;
use crate::{Block, Blocks, FileError, FileSystem, InputFile, Lines};

const MOST_BYTES: usize = 16 << 10;

/// The whole lines at the start of the first file that is not empty. Binary data has none.
pub fn first_lines(files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<String, FileError> {
    let lines = from_first_file(files, path, folder, |file| {
        let bytes = start_of(file)?;
        Ok(if bytes.contains(&0) { None } else { Some(String::from_utf8_lossy(&bytes).into_owned()) })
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

impl InputFile {
    /// The lines at the start of the file. The last may be cut short.
    pub fn first_block(&self) -> io::Result<Option<Lines>> {
        let start = Box::new(self.open()?.take(MOST_BYTES as u64));
        Ok(Blocks::new(self, start, MOST_BYTES)?.read()?.map(Block::into_lines))
    }

    /// Why the `.pig_schema` beside the file is ignored, if there is one and it is broken.
    pub fn broken_schema_file(&self) -> Option<String> {
        let (path, cause) = (self.path.display(), fault_in_schema_file(self)?);
        Some(format!("the {SCHEMA_FILE} beside {path} is ignored, because it is not a schema: {cause}"))
    }
}

fn fault_in_schema_file(data: &InputFile) -> Option<serde_json::Error> {
    let path = data.physical.with_file_name(SCHEMA_FILE);
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > crate::stored_schema::MOST_BYTES {
        return None;
    }
    schema_file::parse(&String::from_utf8_lossy(&std::fs::read(path).ok()?)).err()
}
