//! Records what tests gave as what they expect. Only the rows that differ are rewritten.

use std::path::PathBuf;
use std::sync::Arc;

use snout_syntax::{Edit, TextRange, TextSize};

use crate::diff::{Comparison, Line};
use crate::format::range;
use crate::values::Style;
use crate::{Literal, Located};

const LINE_WIDTH: usize = 100;
const INDENT: &str = "    ";

/// What would make one test pass.
#[derive(Clone, Debug, Default)]
pub struct Update {
    pub(crate) edits: Vec<Edit<TextRange>>,
    pub(crate) row_files: Vec<RowFileUpdate>,
    /// The data and code that the test's jobs have read.
    pub(crate) inputs: Vec<PathBuf>,
}

/// A file of expected rows, with its text and with the text that it should have.
#[derive(Clone, Debug)]
pub(crate) struct RowFileUpdate {
    pub path: PathBuf,
    /// `None` where the file is not there yet.
    pub old: Option<Arc<str>>,
    pub new: Arc<str>,
}

pub(crate) fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Adds lines after the line that has an offset, indented as the test's other keys are.
pub(crate) fn lines_after(
    text: &str,
    test_start: TextSize,
    offset: TextSize,
    entries: &[(String, Vec<String>)],
) -> Edit<TextRange> {
    let offset = usize::from(offset);
    let end = offset + text[offset..].find(['\r', '\n']).unwrap_or(text.len() - offset);
    let second_line = text[test_start.into()..end].split('\n').nth(1).unwrap_or_default();
    let (indent, line_end) = (indentation(second_line), line_end(text));
    let mut lines = String::new();
    for (key, rows) in entries {
        let start = format!("{indent}{key} = ");
        lines += &format!("{line_end}{start}{}", array(rows, &start, line_end));
    }
    Edit { at: range(end..end), text: lines }
}

/// Rows on one line if they fit after its `start`, or else on a line each.
pub(crate) fn array(rows: &[String], start: &str, line_end: &str) -> String {
    let (joined, indent) = (rows.join(", "), indentation(start));
    if rows.is_empty() || start.chars().count() + joined.chars().count() + 2 <= LINE_WIDTH {
        return format!("[{joined}]");
    }
    let lines: String = rows.iter().map(|row| format!("{indent}{INDENT}{row},{line_end}")).collect();
    format!("[{line_end}{lines}{indent}]")
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The array of expected rows, changed into the actual ones. Its comments stay with their rows.
pub(crate) fn rewritten(text: &str, old: &Located<Vec<Literal>>, comparison: &Comparison<'_>) -> Edit<TextRange> {
    let rows = new_rows(text, &old.value, comparison);
    let separators = separators(text, old);
    let line_start = text[..old.at.start().into()].rsplit('\n').next().unwrap_or_default();
    let is_on_one_line = separators.iter().all(|separator| separator.indent.is_none());
    let new = if is_on_one_line {
        let texts: Vec<_> = rows.into_iter().filter_map(|row| row.text).collect();
        array(&texts, line_start, line_end(text))
    } else {
        lines_with_old_layout(rows, &separators, indentation(line_start)).join(line_end(text))
    };
    Edit { at: old.at, text: new }
}

/// One row of an array that is being rewritten.
struct NewRow {
    /// The row's index in the old array, unless it is added.
    old_index: Option<usize>,
    /// This is `None` if the row is removed.
    text: Option<String>,
}

fn new_rows(text: &str, old: &[Literal], comparison: &Comparison<'_>) -> Vec<NewRow> {
    let mut rows = Vec::new();
    for line in &comparison.lines {
        let (old_index, text) = match *line {
            Line::Same(own, _) => (Some(own), Some(text[old[own].at].to_owned())),
            Line::Changed(own, other) => {
                let row = comparison.actual_as_expected(own, other);
                (Some(own), Some(Style::Expected.partial_row(&row, comparison.columns)))
            }
            Line::Missing(own) => (Some(own), None),
            Line::Extra(other) => (None, Some(Style::Expected.row(comparison.actual[other], comparison.columns))),
        };
        rows.push(NewRow { old_index, text });
    }
    rows
}

/// The separator before each row of an array, and then the one before its closing bracket.
fn separators(text: &str, array: &Located<Vec<Literal>>) -> Vec<Separator> {
    let mut separators = Vec::new();
    let mut start = array.at.start() + TextSize::of('[');
    for row in &array.value {
        separators.push(Separator::new(&text[TextRange::new(start, row.at.start())]));
        start = row.at.end();
    }
    separators.push(Separator::new(&text[TextRange::new(start, array.at.end() - TextSize::of(']'))]));
    separators
}

fn lines_with_old_layout(rows: Vec<NewRow>, separators: &[Separator], outer_indent: &str) -> Vec<String> {
    let (before_rows, closing) = (&separators[..separators.len() - 1], &separators[separators.len() - 1]);
    let old_indent = before_rows.iter().find_map(|separator| separator.indent.clone());
    let indent = old_indent.unwrap_or(format!("{outer_indent}{INDENT}"));
    let mut lines = vec![format!("[{}", separators[0].comment)];
    for NewRow { old_index, text } in rows {
        let (mut comment, mut shares_line) = ("", false);
        if let Some(index) = old_index {
            lines.extend_from_slice(&separators[index].lines);
            comment = &separators[index + 1].comment;
            shares_line = index > 0 && separators[index].indent.is_none();
        }
        match (text, lines.last_mut()) {
            (Some(row), Some(line)) if shares_line && line.ends_with(',') && !line.contains('#') => {
                *line += &format!(" {row},{comment}");
            }
            (Some(row), _) => lines.push(format!("{indent}{row},{comment}")),
            (None, _) if !comment.is_empty() => lines.push(format!("{indent}{}", comment.trim_start())),
            (None, _) => {}
        }
    }
    lines.extend_from_slice(&closing.lines);
    lines.push(format!("{}]", closing.indent.as_deref().unwrap_or(outer_indent)));
    lines
}

/// What stands between two rows of an array, without the comma.
struct Separator {
    /// The comment on the line of the row before.
    comment: String,
    /// The comments and blank lines after that line.
    lines: Vec<String>,
    /// This is `None` if the next row is on the same line.
    indent: Option<String>,
}

impl Separator {
    fn new(text: &str) -> Separator {
        let mut lines = text.split('\n').map(without_comma);
        let comment = lines.next().unwrap_or_default().trim_end().to_owned();
        let indent = lines.next_back();
        Separator { comment, lines: lines.map(|line| line.trim_end().to_owned()).collect(), indent }
    }
}

fn without_comma(line: &str) -> String {
    let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
    code.replace(',', "") + comment
}
