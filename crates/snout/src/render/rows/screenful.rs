//! The first rows of a DUMP, as a table that fits the terminal.

use std::fmt::Write;

use snout_data::{Field, Tuple};
use snout_exec::statistics::counted_rows;
use snout_run::{NARROWEST_CELL, heading, shorten};
use snout_syntax::TableLayout;

use super::table_cells;

/// The rules, the headings, two lines of remarks and the next prompt.
pub(crate) const LINES_AROUND_ROWS: usize = 7;

const REMEDY: &str = "To print every row whole, as Pig does, enter `SET snout.dump.table false`.";

pub(crate) fn screenful(fields: &[Field], rows: &[Tuple], has_more: bool, width: usize) -> String {
    if rows.is_empty() {
        return "No rows.\n".to_owned();
    }
    let columns = rows.iter().map(|row| row.len()).fold(fields.len(), usize::max);
    let mut lines = vec![(0..columns).map(|column| heading(fields, column)).collect::<Vec<_>>()];
    lines.extend(rows.iter().map(|row| table_cells(row, columns)));
    let widths = widths_that_fit(&TableLayout::fitting(&lines), columns, width);
    for line in &mut lines {
        line.truncate(widths.len());
        for (cell, width) in line.iter_mut().zip(&widths) {
            shorten(cell, *width);
        }
    }

    let layout = TableLayout::with_widths(&widths[..]);
    let mut text = format!("{0}\n{1}\n{0}\n", layout.rule(), layout.boxed_row(&lines[0]));
    for line in &lines[1..] {
        _ = writeln!(text, "{}", layout.boxed_row(line));
    }
    let count = counted_rows(rows.len() as u64);
    let mut remark = if has_more { format!("Only the first {count}") } else { count };
    if widths.len() < columns {
        _ = write!(remark, ", and {} of {columns} columns", widths.len());
    }
    _ = writeln!(text, "{}\n{remark}.", layout.rule());
    if has_more || widths.len() < columns || lines[1..].iter().flatten().any(|cell| cell.ends_with('…')) {
        _ = writeln!(text, "{REMEDY}");
    }
    text
}

/// Narrows the widest columns, and then leaves out the last ones.
fn widths_that_fit(layout: &TableLayout, columns: usize, room: usize) -> Vec<usize> {
    let (mut widths, mut least_used) = (Vec::new(), "|".len());
    for column in 0..columns {
        least_used += layout.width(column).min(NARROWEST_CELL) + " | ".len();
        if least_used > room && column > 0 {
            break;
        }
        widths.push(layout.width(column));
    }
    while TableLayout::with_widths(&widths[..]).rule().len() > room {
        match widths.iter_mut().max() {
            Some(widest) if *widest > NARROWEST_CELL => *widest -= 1,
            _ => break,
        }
    }
    widths
}
