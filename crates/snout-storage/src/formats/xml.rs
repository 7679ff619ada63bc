//! Piggybank's XMLLoader, which looks for tags line by line and does not parse the XML.

use std::io::Read;

use snout_data::Value;

use super::line_reader::LineReader;
use crate::{FileFormat, FormatError, InputFile, RowReader};

pub(crate) struct Elements(String);

impl Elements {
    pub(crate) fn named(name: &str) -> Result<Elements, FormatError> {
        let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        if name.len() > 1
            && starts_well
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Ok(Elements(name.to_owned()));
        }
        let rule = "two or more letters, digits, `-` or `_`, starting with a letter or `_`";
        Err(FormatError::Invalid(format!("XMLLoader cannot look for '{name}': the name must be {rule}")))
    }
}

impl FileFormat for Elements {
    fn open(&self, _file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        Ok(Box::new(Reader { name: self.0.clone(), lines: LineReader::new(bytes), line: String::new(), start: 0 }))
    }
}

enum Tag {
    Empty,
    Open,
    Close,
}

struct Reader {
    name: String,
    lines: LineReader,
    line: String,
    /// How much of the line has been read.
    start: usize,
}

impl Reader {
    /// The first tag of the wanted name in the text, with where it begins and ends.
    fn find_tag(&self, text: &str) -> Option<(Tag, usize, usize)> {
        let blank = |character: char| character.is_ascii_whitespace();
        let mut end = 0;
        for (start, _) in text.match_indices('<') {
            if end <= start {
                end = start + text[start..].find('>')? + 1;
            }
            let inside = &text[start + 1..end - 1];
            let (closes, inside) = inside.strip_prefix('/').map_or((false, inside), |rest| (true, rest));
            let tag = match inside.trim_start_matches(blank).strip_prefix(&self.name) {
                Some(rest) if closes && rest.chars().all(blank) => Tag::Close,
                // Pig takes an empty element whose name only begins with the wanted one, too.
                Some(rest) if !closes && rest.ends_with('/') => Tag::Empty,
                Some(rest) if !closes && (rest.is_empty() || rest.starts_with(blank)) => Tag::Open,
                _ => continue,
            };
            return Some((tag, start, end));
        }
        None
    }
}

impl RowReader for Reader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let (mut element, mut depth) = (String::new(), 0usize);
        loop {
            let rest = &self.line[self.start..];
            let Some((tag, start, end)) = self.find_tag(rest) else {
                element.push_str(if depth > 0 { rest } else { "" });
                let Some(line) = self.lines.read()? else { return Ok(false) };
                (self.line, self.start) = (String::from_utf8_lossy(line).into_owned(), 0);
                continue;
            };
            self.start += end;
            match tag {
                Tag::Close if depth == 0 => continue,
                // An empty element ends the row, even inside another.
                Tag::Empty => (element, depth) = (rest[start..end].to_owned(), 0),
                Tag::Open | Tag::Close => {
                    element.push_str(&rest[if depth == 0 { start } else { 0 }..end]);
                    depth = if matches!(tag, Tag::Open) { depth + 1 } else { depth - 1 };
                }
            }
            if depth == 0 {
                row.push(Value::Bytearray(element.as_bytes().into()));
                return Ok(true);
            }
        }
    }
}
