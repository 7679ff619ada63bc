//! Piggybank's XMLLoader, which looks for tags line by line and does not parse the XML.

use std::io::Read;

use snout_data::Value;
use snout_functions::storage::Format;

use super::argument;
use super::line_reader::LineReader;
use crate::registry::FormatCode;
use crate::{FileFormat, FormatError, InputFile, LoadSite, Loader, RowReader};

pub(super) const FORMATS: &[FormatCode] = &[FormatCode::of(Format::Xml).loads(loader)];

fn loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let name = argument(site.options, 0);
    if !is_valid_name(name) {
        let rule = "two or more letters, digits, `-` or `_`, starting with a letter or `_`";
        return Err(FormatError::Invalid(format!("XMLLoader cannot look for '{name}': the name must be {rule}")));
    }
    Ok(Loader::Files(Box::new(Elements(name.to_owned()))))
}

fn is_valid_name(name: &str) -> bool {
    let [b'a'..=b'z' | b'A'..=b'Z' | b'_', rest @ ..] = name.as_bytes() else { return false };
    !rest.is_empty() && rest.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
}

/// The elements of one name. See the conformance case storage-more/xmlloader-odd-tags for the loader's quirks.
struct Elements(String);

impl FileFormat for Elements {
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        Ok(Box::new(ElementFinder {
            name: self.0.clone(),
            lines: LineReader::new(file, bytes)?,
            line: String::new(),
            start: 0,
            element_line: 0,
            losses: Losses::default(),
            has_ended: false,
        }))
    }

    fn reads_text(&self) -> bool {
        true
    }

    fn why_no_rows(&self) -> Option<String> {
        let advice = "the name must have the same case as in the data, and cannot have a prefix such as `ns:`";
        Some(format!("XMLLoader found no `<{}>` element, so there are no rows; {advice}", self.0))
    }
}

/// The first line on which each thing that XMLLoader mangles was met.
#[derive(Default)]
struct Losses {
    tag_across_lines: Option<u64>,
    joined_words: Option<u64>,
    other_empty_element: Option<u64>,
    unclosed: Option<u64>,
}

enum Tag {
    Empty,
    Open,
    Close,
}

struct ElementFinder {
    name: String,
    lines: LineReader,
    line: String,
    /// How much of the line has been read.
    start: usize,
    /// The line on which the last element began.
    element_line: u64,
    losses: Losses,
    has_ended: bool,
}

impl ElementFinder {
    /// The first tag of the wanted name in the text, with where it begins and ends.
    fn find_tag(&self, text: &str) -> Option<(Tag, usize, usize)> {
        let blank = |character: char| character.is_ascii_whitespace();
        let mut end = 0;
        for (start, _) in text.match_indices('<') {
            if end <= start {
                end = start + text[start..].find('>')? + 1;
            }
            let inside = &text[start + 1..end - 1];
            let closes = inside.starts_with('/');
            let inside = if closes { &inside[1..] } else { inside };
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

    /// Whether the text ends inside a tag of the wanted name, which Pig then never sees.
    fn ends_inside_tag(&self, text: &str) -> bool {
        let Some((_, tag)) = text.rsplit_once('<') else { return false };
        let Some(rest) = tag.trim_start_matches('/').strip_prefix(&self.name) else { return false };
        !rest.contains('>') && rest.chars().next().is_none_or(char::is_whitespace)
    }

    /// Moves to the next line, and gives whether there is one. `element` is what has been gathered so far.
    fn advance(&mut self, element: &str) -> Result<bool, FormatError> {
        if self.ends_inside_tag(&self.line[self.start..]) {
            self.losses.tag_across_lines.get_or_insert(self.lines.number());
        }
        let Some((number, line)) = self.lines.read()? else { return Ok(false) };
        (self.line, self.start) = (String::from_utf8_lossy(line).into_owned(), 0);
        // Pig drops the line break. That matters only with text on both sides of it, and no blank.
        let ends_in_word = element.ends_with(|last: char| last != '>' && !last.is_whitespace());
        if ends_in_word && self.line.starts_with(|first: char| first != '<' && !first.is_whitespace()) {
            self.losses.joined_words.get_or_insert(number);
        }
        Ok(true)
    }
}

impl RowReader for ElementFinder {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let (mut element, mut depth) = (String::new(), 0usize);
        loop {
            let rest = &self.line[self.start..];
            let Some((tag, start, end)) = self.find_tag(rest) else {
                element.push_str(if depth > 0 { rest } else { "" });
                if self.advance(&element)? {
                    continue;
                }
                self.losses.unclosed = (depth > 0).then_some(self.element_line);
                self.has_ended = true;
                return Ok(false);
            };
            self.start += end;
            match tag {
                Tag::Close if depth == 0 => continue,
                // An empty element ends the row, even inside another.
                Tag::Empty => {
                    let name = rest[start + 1..end].trim_start().split(['/', ' ', '\t']).next();
                    if depth > 0 || name != Some(&self.name) {
                        self.losses.other_empty_element.get_or_insert(self.lines.number());
                    }
                    (element, depth, self.element_line) = (rest[start..end].to_owned(), 0, self.lines.number());
                }
                Tag::Open | Tag::Close => {
                    if depth == 0 {
                        self.element_line = self.lines.number();
                    }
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

    fn line(&self) -> Option<u64> {
        self.lines.counts_lines().then_some(self.element_line)
    }

    fn loss(&self) -> Option<String> {
        if !self.has_ended {
            return None;
        }
        let (name, mut losses) = (&self.name, Vec::new());
        if let Some(line) = self.losses.tag_across_lines {
            losses.push(format!(
                "a `{name}` tag on line {line} goes on to the next line, so XMLLoader misses its element; put the tag \
                 on one line"
            ));
        }
        if let Some(line) = self.losses.joined_words {
            losses.push(format!(
                "XMLLoader drops the line break before line {line}, which joins two words; start the line with a space"
            ));
        }
        if let Some(line) = self.losses.other_empty_element {
            losses.push(format!(
                "the name of an empty element on line {line} starts with `{name}`, so XMLLoader gives it as a row and \
                 drops any `{name}` around it; write it with a closing tag"
            ));
        }
        if let Some(line) = self.losses.unclosed {
            losses.push(format!("the `{name}` on line {line} is never closed, so Pig drops all from there to the end"));
        }
        self.lines.with_encoding_loss(losses)
    }
}
