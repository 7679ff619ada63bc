//! Draws a comparison so that it needs no colour.

use snout_analysis::wording::count;
use snout_data::{Type, Value};
use snout_syntax::TableLayout;

use super::{Comparison, Line};
use crate::values::{Style, column_name, type_at};

const MOST_DIFFERENCES: usize = 40;
/// With more rows than this, only the neighbours of a difference are shown.
const FEW_ROWS: usize = 12;
const CELL_CHARACTERS: usize = 60;

/// What stands before a row that differs.
#[derive(Clone, Copy)]
pub(crate) struct RowLabels<'a> {
    pub missing: &'a str,
    pub extra: &'a str,
    /// This and `actual` are for the two sides of a changed row.
    pub expected: &'a str,
    pub actual: &'a str,
}

impl RowLabels<'static> {
    pub(super) const OF_A_TEST: Self =
        RowLabels { missing: "- missing", extra: "+ extra", expected: "- expected", actual: "+ actual" };
}

enum TableLine<'a> {
    /// A label, and the cells of a row.
    Cells(&'a str, Vec<String>),
    /// For each cell of the row above, whether it is marked.
    Marks(Vec<bool>),
    Remark(String),
}

pub(super) fn table(comparison: &Comparison<'_>, labels: RowLabels<'_>) -> String {
    let mut lines = body(comparison, labels);
    let width = rows_of(&lines).map(Vec::len).max().unwrap_or(0);
    let names = (0..width).map(|index| column_name(comparison.columns, index)).collect();
    lines.insert(0, shortened_row("", names));
    lay_out(&lines, labels.expected.len().max(labels.missing.len()).max(labels.actual.len()) + 2)
}

fn body<'a>(comparison: &Comparison<'_>, labels: RowLabels<'a>) -> Vec<TableLine<'a>> {
    let lines = &comparison.lines;
    let mut drawn = Vec::new();
    let (mut skipped, mut differences) = (0, 0);
    for (index, line) in lines.iter().enumerate() {
        if differences == MOST_DIFFERENCES && is_difference(line) {
            let left = lines[index..].iter().filter(|line| is_difference(line)).count();
            drawn.push(TableLine::Remark(count(left, "more difference")));
            return drawn;
        }
        let neighbours = &lines[index.saturating_sub(1)..lines.len().min(index + 2)];
        if lines.len() > FEW_ROWS && !neighbours.iter().any(is_difference) {
            skipped += 1;
            continue;
        }
        if skipped > 0 {
            drawn.push(TableLine::Remark(count(skipped, "matching row")));
            skipped = 0;
        }
        differences += usize::from(is_difference(line));
        match *line {
            Line::Same(_, other) => drawn.push(shortened_row("", actual_cells(comparison, other))),
            Line::Missing(own) => drawn.push(shortened_row(labels.missing, expected_cells(comparison, own))),
            Line::Extra(other) => drawn.push(shortened_row(labels.extra, actual_cells(comparison, other))),
            Line::Changed(own, other) => drawn.extend(changed_row(comparison, own, other, labels)),
        }
    }
    if skipped > 0 {
        drawn.push(TableLine::Remark(count(skipped, "matching row")));
    }
    drawn
}

fn is_difference(line: &Line) -> bool {
    !matches!(line, Line::Same(..))
}

fn expected_cells(comparison: &Comparison<'_>, row: usize) -> Vec<String> {
    let mut cells = Vec::new();
    for (index, cell) in comparison.expected[row].iter().enumerate() {
        cells.push(match cell {
            None => String::new(),
            // A value that did not fit its column is shown as it was written.
            Some(untyped @ Value::Bytearray(_)) => Style::Shown.value(untyped, &Type::Bytearray),
            Some(value) => Style::Shown.value(value, type_at(comparison.columns, index)),
        });
    }
    cells
}

fn actual_cells(comparison: &Comparison<'_>, row: usize) -> Vec<String> {
    let cells = comparison.actual[row].iter().enumerate();
    cells.map(|(index, value)| Style::Shown.value(value, type_at(comparison.columns, index))).collect()
}

fn shortened_row(label: &str, cells: Vec<String>) -> TableLine<'_> {
    TableLine::Cells(label, cells.iter().map(|cell| window(cell, 0)).collect())
}

/// The expected row, the actual row, and marks under the cells that differ.
fn changed_row<'a>(comparison: &Comparison<'_>, own: usize, other: usize, labels: RowLabels<'a>) -> [TableLine<'a>; 3] {
    let mut expected = expected_cells(comparison, own);
    let mut actual = actual_cells(comparison, other);
    let width = expected.len().max(actual.len());
    expected.resize(width, String::new());
    actual.resize(width, String::new());
    let mut marks = Vec::new();
    for (index, (above, below)) in expected.iter_mut().zip(&mut actual).enumerate() {
        let differs = !comparison.tolerance.same_cell(&comparison.expected[own], comparison.actual[other], index);
        let first_difference = if differs { common_prefix_length(above, below) } else { 0 };
        *above = window(above, first_difference);
        *below = window(below, first_difference);
        marks.push(differs);
    }
    [TableLine::Cells(labels.expected, expected), TableLine::Cells(labels.actual, actual), TableLine::Marks(marks)]
}

fn common_prefix_length(one: &str, other: &str) -> usize {
    one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count()
}

/// Cuts a long text down to a part that shows the character with this index.
pub(crate) fn window(text: &str, shown: usize) -> String {
    let length = text.chars().count();
    let start = if shown < CELL_CHARACTERS - 10 || length <= CELL_CHARACTERS { 0 } else { shown - CELL_CHARACTERS / 3 };
    let part: String = text.chars().skip(start).take(CELL_CHARACTERS).collect();
    let before = if start > 0 { "…" } else { "" };
    let after = if start + CELL_CHARACTERS < length { "…" } else { "" };
    format!("{before}{part}{after}")
}

fn rows_of<'a>(lines: &'a [TableLine<'_>]) -> impl Iterator<Item = &'a Vec<String>> {
    lines.iter().filter_map(|line| if let TableLine::Cells(_, cells) = line { Some(cells) } else { None })
}

fn lay_out(lines: &[TableLine<'_>], label_width: usize) -> String {
    let layout = TableLayout::fitting(rows_of(lines));
    let mut table = String::new();
    for line in lines {
        let (label, text) = match line {
            TableLine::Cells(label, cells) => (*label, layout.plain_row(cells)),
            TableLine::Marks(marks) => {
                let mut cells = Vec::new();
                for (column, is_marked) in marks.iter().enumerate() {
                    cells.push(if *is_marked { "^".repeat(layout.width(column)) } else { String::new() });
                }
                ("", layout.plain_row(&cells))
            }
            TableLine::Remark(remark) => ("", format!("… {remark}")),
        };
        table += format!("{label:label_width$}{text}").trim_end();
        table.push('\n');
    }
    table
}
