//! Compares and draws rows that two scripts have computed.

use snout_analysis::wording::count;
use snout_data::{Schema, Tuple, Type, Value};
use snout_syntax::TableLayout;

use crate::diff::{Comparison, Line, RowLabels, window};
use crate::values::{Row, Style, Tolerance, column_name, columns, type_at, whole};

/// A sum that should be zero has no digits to be measured against, so a small distance is allowed too.
const TOLERANCE: Tolerance = Tolerance(Some(1e-9));
const ROWS_SHOWN: usize = 12;

/// A difference as people read it.
#[derive(Clone, Debug)]
pub struct RowDifference {
    pub summary: String,
    /// A line that begins with `-` is from the first side, and one with `+` from the second.
    pub table: String,
}

/// Whether the rows agree, apart from the order in bags and the last digits of floats.
pub fn same_rows(first: &[Tuple], second: &[Tuple], is_ordered: bool) -> bool {
    if first.len() != second.len() {
        return false;
    }
    // Untyped text equals a value that it spells only when the text is on the first side.
    first == second || agree(first, second, is_ordered) || agree(second, first, is_ordered)
}

fn agree(first: &[Tuple], second: &[Tuple], is_ordered: bool) -> bool {
    compared(first, second, None, is_ordered, |comparison| {
        comparison.lines.iter().all(|line| matches!(line, Line::Same(..)))
    })
}

/// `names` are those of the two sides, such as `old` and `new`.
pub fn row_difference(
    [first, second]: [&[Tuple]; 2],
    names: [&str; 2],
    schema: Option<&Schema>,
    is_ordered: bool,
) -> RowDifference {
    let (minus, plus) = (format!("- {}", names[0]), format!("+ {}", names[1]));
    let labels = RowLabels { missing: &minus, extra: &plus, expected: &minus, actual: &plus };
    compared(first, second, schema, is_ordered, |comparison| RowDifference {
        summary: if same_rows(first, second, false) {
            "the same rows in another order".to_owned()
        } else {
            summary(&comparison.lines)
        },
        table: comparison.table(labels),
    })
}

fn compared<T>(
    first: &[Tuple],
    second: &[Tuple],
    schema: Option<&Schema>,
    is_ordered: bool,
    look: impl FnOnce(&Comparison<'_>) -> T,
) -> T {
    let first: Vec<Row> = first.iter().map(|row| whole(row)).collect();
    let second: Vec<&[Value]> = second.iter().map(|row| &row[..]).collect();
    look(&Comparison::new(&first, &second, columns(schema), is_ordered, TOLERANCE))
}

fn summary(lines: &[Line]) -> String {
    let (mut lost, mut gained, mut changed) = (0, 0, 0);
    for line in lines {
        match line {
            Line::Missing(_) => lost += 1,
            Line::Extra(_) => gained += 1,
            Line::Changed(..) => changed += 1,
            Line::Same(..) => {}
        }
    }
    let mut parts = Vec::new();
    for (number, what) in [(lost, "lost"), (gained, "added"), (changed, "changed")] {
        if number > 0 {
            parts.push(format!("{} {what}", count(number, "row")));
        }
    }
    match parts.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, most)) => format!("{} and {last}", most.join(", ")),
        None => String::new(),
    }
}

/// The first rows under their columns' names.
pub fn table_of_rows(rows: &[Tuple], schema: Option<&Schema>) -> String {
    let (shown, columns) = (&rows[..rows.len().min(ROWS_SHOWN)], columns(schema));
    let width = shown.iter().map(|row| row.len()).max().unwrap_or(0);
    let mut lines = vec![(0..width).map(|index| column_name(columns, index)).collect::<Vec<_>>()];
    for row in shown {
        let cells = row.iter().enumerate();
        lines.push(cells.map(|(index, cell)| window(&spelled_value(cell, type_at(columns, index)), 0)).collect());
    }
    let layout = TableLayout::fitting(&lines);
    let mut table = String::new();
    for line in &lines {
        table += layout.plain_row(line).trim_end();
        table.push('\n');
    }
    if rows.len() > shown.len() {
        table += &format!("… {}\n", count(rows.len() - shown.len(), "more row"));
    }
    table
}

/// A value as the tables show it.
pub fn spelled_value(value: &Value, ty: &Type) -> String {
    Style::Shown.value(value, ty)
}
