//! Everything that is printed for people or for other programs.

mod ci;
mod diff;
mod excerpt;
mod line_hashes;
mod listing;
mod positions;
pub(crate) mod rows;
mod sarif;
mod schema;
mod statistics;
pub(crate) mod steps;
mod summary;
mod terminal;
pub(crate) mod tests;
mod unseen;

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use annotate_snippets::Level;
pub(crate) use ci::{github, gitlab, junit};
pub(crate) use diff::diff;
pub(crate) use listing::{ListedFinding, concise, json, listed};
pub(crate) use sarif::sarif;
pub(crate) use schema::{Column, columns, schemas_as_json};
use snout_project::Finding;
use snout_syntax::Severity;
pub(crate) use statistics::{statistics, statistics_as_json};
pub(crate) use summary::{count, summary, unseen_summary};
pub(crate) use terminal::Terminal;
pub(crate) use unseen::{unseen, unseen_as_json};

use crate::exit::{Stop, written};

/// Standard output, made ready for colour where it is a terminal.
pub(crate) fn stdout() -> impl Write {
    anstream::stdout().lock()
}

/// Prints lines that may hold the user's text.
pub(crate) fn lines(lines: &[String]) -> Result<(), Stop> {
    let mut out = BufWriter::new(stdout());
    for line in lines {
        written(writeln!(out, "{}", visible(line)))?;
    }
    written(out.flush())
}

/// Prints text byte for byte, since it is on its way to a file.
pub(crate) fn verbatim(text: impl AsRef<[u8]>) -> Result<(), Stop> {
    let mut out = std::io::stdout().lock();
    written(out.write_all(text.as_ref()).and_then(|()| out.flush()))
}

/// Nothing can be done if standard error is gone, so these ignore failures to write.
pub(crate) fn to_stderr(findings: &[Finding]) {
    _ = Terminal::for_stderr().findings(findings, &mut BufWriter::new(anstream::stderr().lock()));
}

pub(crate) fn error(message: &str) {
    _ = writeln!(anstream::stderr(), "{}", Terminal::for_stderr().message(Level::ERROR, message));
}

pub(crate) fn warning(message: &str) {
    _ = writeln!(anstream::stderr(), "{}", Terminal::for_stderr().message(Level::WARNING, message));
}

/// Says what was done, where it stays out of a diff or a script on standard output.
pub(crate) fn aside(line: &str) {
    _ = writeln!(anstream::stderr(), "{}", visible(line));
}

/// A path as formats that travel between machines write it.
pub(crate) fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path as short as the working folder allows.
pub(crate) fn path(path: &Path) -> String {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    match path.strip_prefix(&*HERE) {
        Ok(relative) if !relative.as_os_str().is_empty() => relative.display().to_string(),
        _ => path.display().to_string(),
    }
}

/// One line of text in which no character can move the cursor, change colours or reorder the line.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if text.chars().all(|char| stand_in(char) == char) { text.into() } else { text.chars().map(stand_in).collect() }
}

/// The same for text whose line breaks are meant.
fn visible_lines(text: &str) -> String {
    text.replace("\r\n", "\n").split('\n').map(visible).collect::<Vec<_>>().join("\n")
}

fn stand_in(char: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match char {
        '\t' => char,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(char)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => char,
    }
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "info",
        Severity::Hint => "hint",
    }
}
