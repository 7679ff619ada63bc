//! TextLoader, and the loaders that search each line for a pattern.

use snout_data::{Type, Value};
use snout_functions::regex::JavaRegex;
use snout_functions::storage::options::line_pattern;

use super::first_line;
use crate::{ColumnLayout, FormatError, InputFile, LineFormat, LoadSite, Parsed};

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
    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<Parsed, FormatError> {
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
        Ok(Parsed::Row)
    }
}

/// Gives a field for each group, and skips the lines that do not match.
pub(crate) struct Pattern {
    regex: JavaRegex,
    /// The script's own pattern, which may be meant to leave lines out. A log format is meant to fit them all.
    written: Option<String>,
}

const WORD: &str = r"(\S+)";
const TIME: &str = r".(\S+\s+\S+).";

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Result<Pattern, FormatError> {
        Ok(Pattern { regex: line_pattern(pattern).map_err(FormatError::Invalid)?, written: Some(pattern.to_owned()) })
    }

    pub(crate) fn common_log() -> Result<Pattern, FormatError> {
        Pattern::log(&[r".(\S+)", WORD, r"(\S+.\S+).", WORD, WORD])
    }

    pub(crate) fn combined_log() -> Result<Pattern, FormatError> {
        Pattern::log(&[r#""(\S+)"#, "(.+?)", r#"(HTTP[^"]+)""#, WORD, WORD, r#""([^"]*)""#, r#""(.*)""#])
    }

    fn log(after_time: &[&str]) -> Result<Pattern, FormatError> {
        let pattern = format!("^{}$", [&[WORD, WORD, WORD, TIME], after_time].concat().join(r"\s+"));
        Ok(Pattern { written: None, ..Pattern::new(&pattern)? })
    }
}

impl LineFormat for Pattern {
    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<Parsed, FormatError> {
        let line = String::from_utf8_lossy(line);
        let Some(groups) = self.regex.find_groups(&line).map_err(|failure| FormatError::Invalid(failure.0))? else {
            let is_meant = self.written.is_some() || line.trim().is_empty();
            return Ok(if is_meant { Parsed::Skipped } else { Parsed::Lost });
        };
        for (number, group) in (1..).zip(groups.captures()) {
            let unmatched = || format!("group {number} takes no part in the match; write `(x?)` rather than `(x)?`");
            row.push(Value::Bytearray(group.ok_or_else(|| FormatError::Invalid(unmatched()))?.as_bytes().into()));
        }
        Ok(Parsed::Row)
    }

    fn pattern(&self) -> Option<&str> {
        self.written.as_deref()
    }

    fn misreading(&self, _line: &[u8]) -> Option<String> {
        Some("is not in this loader's log format, so Pig drops it; MyRegExLoader takes a pattern of your own".into())
    }
}

/// Skips the first line of a LOAD and every line that equals it, as piggybank's loaders do.
pub(crate) struct AfterHeader<F> {
    format: F,
    header: Option<Vec<u8>>,
    covers_all_files: bool,
}

/// Whether Pig puts small files in one split. Only the first split skips headers; see the cases in `header-splits`.
pub(super) fn combines_files(file: &InputFile) -> bool {
    file.properties.get("pig.splitCombination") != Some("false")
        && file.properties.get("pig.noSplitCombination") != Some("true")
}

impl<F: LineFormat + 'static> AfterHeader<F> {
    pub(crate) fn wrap_if(skips_header: bool, format: F) -> Box<dyn LineFormat> {
        if skips_header {
            Box::new(AfterHeader { format, header: None, covers_all_files: true })
        } else {
            Box::new(format)
        }
    }
}

impl<F: LineFormat> LineFormat for AfterHeader<F> {
    fn begin(&mut self, files: &[InputFile]) -> Result<(), FormatError> {
        self.header = first_line(files)?;
        self.covers_all_files = files.first().is_none_or(combines_files);
        Ok(())
    }

    fn for_later_files(&self) -> Option<&dyn LineFormat> {
        if self.covers_all_files { None } else { Some(&self.format) }
    }

    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<Parsed, FormatError> {
        if self.header.as_deref() == Some(line) { Ok(Parsed::Skipped) } else { self.format.parse(line, row) }
    }

    fn columns(&self) -> Option<ColumnLayout> {
        Some(ColumnLayout { skips_header: true, ..self.format.columns()? })
    }

    fn misreading(&self, line: &[u8]) -> Option<String> {
        self.format.misreading(line)
    }
}
