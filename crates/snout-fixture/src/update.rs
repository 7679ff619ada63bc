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

/// Adds lines after the one that a place is in, indented as the test's other keys are.
pub(crate) fn lines_after(
    text: &str,
    test_start: TextSize,
    place: TextSize,
    entries: &[(String, Vec<String>)],
) -> Edit<TextRange> {
    let place = usize::from(place);
    let end = text[place..].find(['\r', '\n']).map_or(text.len(), |length| place + length);
    let second_line = text[test_start.into()..end].split('\n').nth(1).unwrap_or_default();
    let (indent, line_end) = (indentation(second_line), line_end(text));
    let lines = entries.iter().map(|(key, rows)| {
        let start = format!("{indent}{key} = ");
        format!("{line_end}{start}{}", array(rows, &start, line_end))
    });
    Edit { at: range(end..end), text: lines.collect() }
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
    let (start, end, columns) = (usize::from(old.at.start()), usize::from(old.at.end()), comparison.columns);
    let rows = comparison.lines.iter().map(|line| match *line {
        Line::Same(own, _) => (Some(own), Some(text[old.value[own].at].to_owned())),
        Line::Changed(own, other) => {
            (Some(own), Some(Style::Expected.partial_row(&comparison.actual_as_expected(own, other), columns)))
        }
        Line::Missing(own) => (Some(own), None),
        Line::Extra(other) => (None, Some(Style::Expected.row(comparison.actual[other], columns))),
    });
    let starts = old.value.iter().map(|row| usize::from(row.at.start())).chain([end - 1]);
    let ends = [start + 1].into_iter().chain(old.value.iter().map(|row| usize::from(row.at.end())));
    let gaps: Vec<Gap> = ends.zip(starts).map(|(from, to)| Gap::new(&text[from..to])).collect();
    let (before, line_end) = (text[..start].rsplit('\n').next().unwrap_or_default(), line_end(text));
    if gaps.iter().all(|gap| gap.indent.is_none()) {
        return Edit {
            at: old.at,
            text: array(&rows.filter_map(|(_, row)| row).collect::<Vec<_>>(), before, line_end),
        };
    }

    let (outer, last) = (indentation(before), &gaps[old.value.len()]);
    let indent =
        gaps[..old.value.len()].iter().find_map(|gap| gap.indent.clone()).unwrap_or(format!("{outer}{INDENT}"));
    let mut lines = vec![format!("[{}", gaps[0].tail)];
    for (own, row) in rows {
        lines.extend(own.into_iter().flat_map(|own| gaps[own].lines.clone()));
        let tail = own.map_or("", |own| &gaps[own + 1].tail);
        let shares_line = own.is_some_and(|own| own > 0 && gaps[own].indent.is_none());
        match (row, lines.last_mut()) {
            (Some(row), Some(line)) if shares_line && line.ends_with(',') && !line.contains('#') => {
                *line += &format!(" {row},{tail}");
            }
            (Some(row), _) => lines.push(format!("{indent}{row},{tail}")),
            (None, _) if !tail.is_empty() => lines.push(format!("{indent}{}", tail.trim_start())),
            (None, _) => {}
        }
    }
    lines.extend(last.lines.clone());
    lines.push(format!("{}]", last.indent.as_deref().unwrap_or(outer)));
    Edit { at: old.at, text: lines.join(line_end) }
}

/// What stands between two rows of an array, without the comma.
struct Gap {
    /// The comment on the line of the row before.
    tail: String,
    /// The comments and blank lines after that.
    lines: Vec<String>,
    /// `None` where the next row is on the same line.
    indent: Option<String>,
}

impl Gap {
    fn new(text: &str) -> Gap {
        let mut lines = text.split('\n').map(|line| {
            let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            code.replace(',', "") + comment
        });
        let (tail, indent) = (lines.next().unwrap_or_default().trim_end().to_owned(), lines.next_back());
        Gap { tail, lines: lines.map(|line| line.trim_end().to_owned()).collect(), indent }
    }
}
