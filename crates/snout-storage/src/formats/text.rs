//! TextLoader, and the loaders that search each line for a pattern.

use snout_data::{Type, Value};
use snout_functions::regex::JavaRegex;
use snout_functions::storage::options::line_pattern;

use super::first_line;
use crate::{FormatError, InputFile, LineFormat, LoadSite};

pub(crate) struct WholeLines {
    declared: Type,
}

impl WholeLines {
    pub(crate) fn new(site: &LoadSite<'_>) -> WholeLines {
        let first = site.schema.and_then(|schema| schema.first()).filter(|_| site.needs(0));
        WholeLines { declared: first.map_or(Type::Bytearray, |field| field.ty.clone()) }
    }
}

impl LineFormat for WholeLines {
    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<bool, FormatError> {
        row.push(match &self.declared {
            Type::Bytearray => Value::Bytearray(line.into()),
            Type::Chararray => Value::Chararray(String::from_utf8_lossy(line).as_ref().into()),
            other => {
                let advice = "load it as a chararray and cast that";
                return Err(FormatError::Invalid(format!(
                    "TextLoader cannot read a line as {}; {advice}",
                    other.keyword()
                )));
            }
        });
        Ok(true)
    }
}

/// Gives a field for each group, and skips the lines that do not match.
pub(crate) struct Pattern(JavaRegex);

const WORD: &str = r"(\S+)";
const TIME: &str = r".(\S+\s+\S+).";

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Result<Pattern, FormatError> {
        line_pattern(pattern).map(Pattern).map_err(FormatError::Invalid)
    }

    pub(crate) fn common_log() -> Result<Pattern, FormatError> {
        Pattern::log(&[r".(\S+)", WORD, r"(\S+.\S+).", WORD, WORD])
    }

    pub(crate) fn combined_log() -> Result<Pattern, FormatError> {
        Pattern::log(&[r#""(\S+)"#, "(.+?)", r#"(HTTP[^"]+)""#, WORD, WORD, r#""([^"]*)""#, r#""(.*)""#])
    }

    fn log(after_time: &[&str]) -> Result<Pattern, FormatError> {
        Pattern::new(&format!("^{}$", [&[WORD, WORD, WORD, TIME], after_time].concat().join(r"\s+")))
    }
}

impl LineFormat for Pattern {
    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let line = String::from_utf8_lossy(line);
        let Some(groups) = self.0.find_groups(&line).map_err(|failure| FormatError::Invalid(failure.0))? else {
            return Ok(false);
        };
        for (number, group) in (1..).zip(groups.captures()) {
            let unmatched = || format!("group {number} takes no part in the match; write `(x?)` rather than `(x)?`");
            row.push(Value::Bytearray(group.ok_or_else(|| FormatError::Invalid(unmatched()))?.as_bytes().into()));
        }
        Ok(true)
    }
}

/// Skips the first line of a LOAD and every line that equals it, as piggybank's loaders do.
pub(crate) struct AfterHeader<F> {
    format: F,
    header: Option<Vec<u8>>,
}

impl<F: LineFormat + 'static> AfterHeader<F> {
    pub(crate) fn wrap_if(skips_header: bool, format: F) -> Box<dyn LineFormat> {
        if skips_header { Box::new(AfterHeader { format, header: None }) } else { Box::new(format) }
    }
}

impl<F: LineFormat> LineFormat for AfterHeader<F> {
    fn begin(&mut self, files: &[InputFile]) -> Result<(), FormatError> {
        self.header = first_line(files)?;
        Ok(())
    }

    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<bool, FormatError> {
        if self.header.as_deref() == Some(line) { Ok(false) } else { self.format.parse(line, row) }
    }
}
