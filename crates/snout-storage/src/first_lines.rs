//! A bounded look at the start of a LOAD's data.

use std::io::Read;
use std::path::Path;

use crate::stored_schema::from_first_file;
use crate::{FileError, FileSystem};

const MOST_BYTES: usize = 16 << 10;

/// The whole lines at the start of the first file that is not empty. Binary data has none.
pub fn first_lines(files: &FileSystem, path: &str, folder: Option<&Path>) -> Result<String, FileError> {
    let lines = from_first_file(files, path, folder, |file| {
        let mut bytes = Vec::new();
        if file.open()?.take(MOST_BYTES as u64).read_to_end(&mut bytes)? == MOST_BYTES {
            bytes.truncate(memchr::memrchr(b'\n', &bytes).unwrap_or(0));
        }
        Ok((!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into_owned()))
    });
    Ok(lines?.unwrap_or_default())
}
