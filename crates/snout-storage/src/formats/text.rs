//! TextLoader, and the loaders that search each line for a pattern.

use std::borrow::Cow;

use snout_data::Type;
use snout_functions::regex::JavaRegex;
use snout_functions::storage::Format;
use snout_functions::storage::options::line_pattern;

use super::argument;
use crate::registry::FormatCode;
use crate::{FormatError, LineFormat, LoadSite, Loader, Parsed, Row};

pub(super) const FORMATS: &[FormatCode] = &[
    FormatCode::of(Format::WholeLines).loads(text_loader),
    FormatCode::of(Format::Regex).loads(regex_loader),
    FormatCode::of(Format::CommonLog).loads(common_log_loader),
    FormatCode::of(Format::CombinedLog).loads(combined_log_loader),
];

fn text_loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let declared = match site.schema {
        Some(schema) if !schema.is_empty() && site.needs(0) => schema[0].ty.clone(),
        _ => Type::Bytearray,
    };
    Ok(Loader::Lines(Box::new(WholeLines { declared })))
}

/// See the conformance case storage/textloader-line-declared-as-int-fails.
struct WholeLines {
    declared: Type,
}

impl LineFormat for WholeLines {
    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        match &self.declared {
            Type::Bytearray => row.push_bytearray(line),
            Type::Chararray => row.push_chararray(&lossy(line)),
            other => {
                let advice = "load it as a chararray and cast that";
                return Err(FormatError::Invalid(format!(
                    "TextLoader cannot read a line as {}; {advice}",
                    other.keyword()
                )));
            }
        }
        Ok(Parsed::Row)
    }
}

/// The strict check is several times as fast as the lossy one.
fn lossy(line: &[u8]) -> Cow<'_, str> {
    str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed)
}

/// Gives a field for each group, and skips the lines that do not match.
struct Pattern {
    regex: JavaRegex,
    /// The script's own pattern, which may be meant to leave lines out. A log format is meant to fit them all.
    written: Option<String>,
}

const WORD: &str = r"(\S+)";
const TIME: &str = r".(\S+\s+\S+).";

fn regex_loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let written = argument(site.options, 0);
    let regex = line_pattern(written).map_err(FormatError::Invalid)?;
    Ok(Loader::Lines(Box::new(Pattern { regex, written: Some(written.to_owned()) })))
}

fn common_log_loader(_site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    log_loader(&[r".(\S+)", WORD, r"(\S+.\S+).", WORD, WORD])
}

fn combined_log_loader(_site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    log_loader(&[r#""(\S+)"#, "(.+?)", r#"(HTTP[^"]+)""#, WORD, WORD, r#""([^"]*)""#, r#""(.*)""#])
}

fn log_loader(after_time: &[&str]) -> Result<Loader, FormatError> {
    let pattern = format!("^{}$", [&[WORD, WORD, WORD, TIME], after_time].concat().join(r"\s+"));
    let regex = line_pattern(&pattern).map_err(FormatError::Invalid)?;
    Ok(Loader::Lines(Box::new(Pattern { regex, written: None })))
}

impl LineFormat for Pattern {
    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        let line = lossy(line);
        let Some(groups) = self.regex.find_groups(&line).map_err(|failure| FormatError::Invalid(failure.0))? else {
            let is_meant = self.written.is_some() || line.trim().is_empty();
            return Ok(if is_meant { Parsed::Skipped } else { Parsed::Lost });
        };
        for (number, group) in (1..).zip(groups.captures()) {
            // See the conformance case storage-more/myregex-optional-group-fails.
            let Some(group) = group else {
                let message = format!("group {number} takes no part in the match; write `(x?)` rather than `(x)?`");
                return Err(FormatError::Invalid(message));
            };
            row.push_bytearray(group.as_bytes());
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
