//! PigStorage: lines of fields between one-byte delimiters, with no quoting.

use crate::FormatError;

/// PigStorage's arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delimited {
    pub delimiter: u8,
    /// What is put before the fields of each row that is loaded.
    pub tag: Option<Tag>,
    /// Whether a STORE writes `.pig_schema` and `.pig_header`.
    pub writes_schema: bool,
    /// Whether a STORE replaces an output that exists.
    pub overwrites: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    FileName,
    Path,
}

impl Delimited {
    pub fn new(options: &[String]) -> Result<Delimited, FormatError> {
        let delimiter = options.first().map_or(Ok(b'\t'), |written| field_delimiter(written))?;
        let words: Vec<&str> = options
            .get(1)
            .map_or("", String::as_str)
            .split([' ', '='])
            .map(|word| word.trim_start_matches('-'))
            .collect();
        let has = |flag| words.contains(&flag);
        let tag =
            if has("tagFile") || has("tagsource") { Some(Tag::FileName) } else { has("tagPath").then_some(Tag::Path) };
        let overwrites = words.windows(2).any(|pair| pair[0] == "overwrite" && pair[1].eq_ignore_ascii_case("true"));
        Ok(Delimited { delimiter, tag, writes_schema: has("schema"), overwrites })
    }
}

/// The byte that a delimiter argument stands for: one character, `\t`, `\x` and hex digits, or `\u` and decimal digits.
pub fn field_delimiter(written: &str) -> Result<u8, FormatError> {
    let bare = written.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(written);
    let mut characters = bare.chars();
    let code = match (characters.next(), characters.next()) {
        (Some(only), None) => Some(u32::from(only)),
        (Some('\\'), Some('t')) => Some(u32::from(b'\t')),
        (Some('\\'), Some('x')) => u32::from_str_radix(characters.as_str(), 16).ok(),
        (Some('\\'), Some('u')) => characters.as_str().parse().ok(),
        _ => None,
    };
    // Pig keeps only the low byte of a wider character.
    code.map(|code| code as u8)
        .ok_or_else(|| FormatError::Invalid(format!("the delimiter '{written}' is not one character")))
}
