//! Tells an output's format from the name and the start of its first file.

use std::fmt;
use std::io::Read;

use crate::stand_in::ending_of;
use crate::{FileError, InputFile};

const SAMPLE_BYTES: u64 = 64 << 10;

/// The delimiters that are tried after the tab, in this order.
const OTHER_DELIMITERS: [u8; 4] = [1, b',', b'|', b';'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SavedFormat {
    Avro,
    Parquet,
    /// What BinStorage writes.
    Binary,
    /// One object on each line.
    Json,
    /// Text with this delimiter, whose cells may be quoted.
    Csv(u8),
    /// Text with this delimiter, as PigStorage writes it.
    Text(u8),
    /// Text in which no delimiter was seen.
    Lines,
}

impl fmt::Display for SavedFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            SavedFormat::Avro => f.write_str("Avro"),
            SavedFormat::Parquet => f.write_str("Parquet"),
            SavedFormat::Binary => f.write_str("BinStorage"),
            SavedFormat::Json => f.write_str("JSON"),
            SavedFormat::Csv(b',') => f.write_str("CSV"),
            SavedFormat::Csv(delimiter) => write!(f, "CSV separated by {:?}", char::from(delimiter)),
            SavedFormat::Lines => f.write_str("text"),
            SavedFormat::Text(b'\t') => f.write_str("tab-separated text"),
            SavedFormat::Text(delimiter) => write!(f, "text separated by {:?}", char::from(delimiter)),
        }
    }
}

pub(super) fn recognise(inputs: &[InputFile]) -> Result<SavedFormat, FileError> {
    let Some((file, start)) = first_with_data(inputs)? else { return Ok(SavedFormat::Lines) };
    let ending = ending_of(file);
    if let Some(other) = inputs.iter().find(|other| other.size > 0 && ending_of(other) != ending) {
        let (file, other) = (file.path.display(), other.path.display());
        return Err(FileError::Invalid(format!("{file} and {other} are in one output, but have different formats")));
    }
    Ok(match &start[..] {
        [b'O', b'b', b'j', 1, ..] => SavedFormat::Avro,
        [b'P', b'A', b'R', b'1', ..] if start.contains(&0) => SavedFormat::Parquet,
        [1, 2, 3, ..] => SavedFormat::Binary,
        _ if start.contains(&0) => {
            return Err(FileError::Unsupported(format!(
                "{} is not UTF-8 text, Avro, Parquet or BinStorage, and snout reads no other kind of output",
                file.path.display()
            )));
        }
        _ if matches!(&*ending, "json" | "jsonl" | "ndjson") || starts_with_an_object(&start) => SavedFormat::Json,
        _ if ending == "csv" => SavedFormat::Csv(delimiter(&start, b",\t;|").unwrap_or(b',')),
        _ if start.contains(&b'\t') || ending == "tsv" => SavedFormat::Text(b'\t'),
        _ => delimiter(&start, &OTHER_DELIMITERS).map_or(SavedFormat::Lines, SavedFormat::Text),
    })
}

fn first_with_data(inputs: &[InputFile]) -> Result<Option<(&InputFile, Vec<u8>)>, FileError> {
    for file in inputs {
        let mut start = Vec::new();
        let read = file.open().and_then(|bytes| bytes.take(SAMPLE_BYTES).read_to_end(&mut start));
        if read.map_err(FileError::at(&file.path))? > 0 {
            return Ok(Some((file, start)));
        }
    }
    Ok(None)
}

fn starts_with_an_object(start: &[u8]) -> bool {
    let first_line = start.split(|byte| *byte == b'\n').next().unwrap_or_default();
    first_line.starts_with(b"{\"") && serde_json::from_slice::<serde::de::IgnoredAny>(first_line).is_ok()
}

/// The first of the candidates that every line has, outside quotes and brackets.
fn delimiter(start: &[u8], candidates: &[u8]) -> Option<u8> {
    let mut bare = Vec::new();
    let (mut is_quoted, mut depth) = (false, 0usize);
    for &byte in start {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\n' => {
                depth = 0;
                bare.push(byte);
            }
            _ if depth == 0 => bare.push(byte),
            _ => {}
        }
    }
    let mut lines: Vec<&[u8]> =
        bare.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).collect();
    // The last line may have been cut short.
    if lines.len() > 1 {
        lines.pop();
    }
    let on_every_line = |candidate: &u8| !lines.is_empty() && lines.iter().all(|line| line.contains(candidate));
    candidates.iter().copied().find(on_every_line)
}
