//! Reading scripts and other small text files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::real_path;

pub const MAX_SOURCE_BYTES: u64 = 16 << 20;

/// The text of the files that are open in an editor, by their [`absolute`](crate::absolute) paths.
pub type Buffers = FxHashMap<Arc<Path>, Arc<str>>;

/// Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("does not exist")]
    Absent,
    #[error("is a folder, not a file")]
    Folder,
    #[error("is a pipe or device, not a file")]
    Special,
    #[error("is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("is not in UTF-8, so it is left as it is")]
    NotUtf8,
    #[error("is in UTF-16; save it as UTF-8")]
    Utf16,
    #[error("cannot be read: {0}")]
    Io(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> ReadError {
        match error.kind() {
            // Windows refuses a name with `?` or `*`, where other systems find nothing.
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename => {
                ReadError::Absent
            }
            _ => ReadError::Io(error),
        }
    }
}

/// The text of a file as the editor has it, or else as `read` finds it on disk.
pub fn buffer_or(
    buffers: &Buffers,
    path: &Path,
    read: fn(&Path) -> Result<Arc<str>, ReadError>,
) -> Result<Arc<str>, ReadError> {
    if let Some(text) = buffers.get(path) {
        return Ok(text.clone());
    }
    // The path may lead through a link to a file that is open.
    if !buffers.is_empty()
        && let Some(text) = buffers.get(&*real_path(path))
    {
        return Ok(text.clone());
    }
    read(path)
}

pub fn read_source(path: &Path) -> Result<Arc<str>, ReadError> {
    read_source_from(open(path)?)
}

/// Reads a file beside the script, such as an import. Unlike [`read_source`], it refuses UTF-16.
pub fn read_text(path: &Path) -> Result<Arc<str>, ReadError> {
    Ok(String::from_utf8_lossy(&read_undecoded(path)?).into())
}

/// Reads a file that may be rewritten. It must be UTF-8, because rewriting would destroy any other bytes.
pub fn read_exactly(path: &Path) -> Result<Arc<str>, ReadError> {
    read_exactly_from(open(path)?)
}

/// Reads a file that has an encoding of its own. It refuses UTF-16, which is what PowerShell's `>` writes.
pub fn read_undecoded(path: &Path) -> Result<Vec<u8>, ReadError> {
    read_unless_utf16(open(path)?)
}

fn read_unless_utf16(reader: impl Read) -> Result<Vec<u8>, ReadError> {
    let bytes = read_bytes(reader)?;
    let has_mark = matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    if has_mark || looks_like_utf16(&bytes) { Err(ReadError::Utf16) } else { Ok(bytes) }
}

/// Without a byte order mark, UTF-16 shows in the zero byte beside each ASCII character. Those bytes are valid UTF-8.
pub(crate) fn looks_like_utf16(bytes: &[u8]) -> bool {
    if !bytes.contains(&0) {
        return false;
    }
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let pairs = bytes.windows(4).filter(|four| matches!(four, &&[one, 0, two, 0] if is_text(one) && is_text(two)));
    // Text that is all ASCII has one for every two bytes.
    pairs.count() * 10 > bytes.len()
}

fn open(path: &Path) -> Result<File, ReadError> {
    // Opening a pipe would wait for a writer, so the kind is looked at first.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ReadError::Folder);
    }
    if !metadata.is_file() {
        return Err(ReadError::Special);
    }
    Ok(File::open(path)?)
}

/// Decodes lossily, since Pig accepts comments in any encoding.
pub fn read_source_from(reader: impl Read) -> Result<Arc<str>, ReadError> {
    Ok(String::from_utf8_lossy(&read_bytes(reader)?).into())
}

pub fn read_exactly_from(reader: impl Read) -> Result<Arc<str>, ReadError> {
    Ok(String::from_utf8(read_unless_utf16(reader)?).map_err(|_| ReadError::NotUtf8)?.into())
}

fn read_bytes(reader: impl Read) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::with_capacity(8 << 10);
    if reader.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_SOURCE_BYTES {
        return Err(ReadError::TooLarge);
    }
    Ok(bytes)
}
