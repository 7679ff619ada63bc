//! Draws a comparison so that it needs no colour.

use snout_analysis::wording::count;
use snout_data::{Type, Value};
use unicode_width::UnicodeWidthStr;

use super::{Comparison, Line};
use crate::values::{Style, column_name, type_at};

const MOST_DIFFERENCES: usize = 40;
/// With more rows than this, only the neighbours of a difference are shown.
const FEW_ROWS: usize = 12;
const CELL_CHARACTERS: usize = 60;

enum Drawn {
    Cells(&'static str, Vec<String>),
    /// For each cell of the row above, whether it is marked.
    Marks(Vec<bool>),
    Remark(String),
}

pub(super) fn table(comparison: &Comparison<'_>) -> String {
    let Comparison { expected, actual, columns, lines, .. } = comparison;
    let cell = |index: usize, cell: Option<&Value>| {
        cell.map_or(String::new(), |cell| Style::Shown.value(cell, type_at(*columns, index)))
    };
    let own_cells = |own: usize| {
        // What did not fit its column is shown as it was written.
        let own_cell = |(index, it): (usize, &Option<Value>)| match it {
            Some(untyped @ Value::Bytearray(_)) => Style::Shown.value(untyped, &Type::Bytearray),
            _ => cell(index, it.as_ref()),
        };
        expected[own].iter().enumerate().map(own_cell).collect()
    };
    let other_cells =
        |other: usize| actual[other].iter().enumerate().map(|(index, it)| cell(index, Some(it))).collect();
    let plain = |label, cells: Vec<String>| Drawn::Cells(label, cells.iter().map(|cell| window(cell, 0)).collect());

    let differs = |line: &Line| !matches!(line, Line::Same(..));
    let (mut drawn, mut passed_over, mut differences) = (vec![], 0, 0);
    let matching = |rows: usize| (rows > 0).then(|| Drawn::Remark(count(rows, "matching row")));
    for (index, line) in lines.iter().enumerate() {
        if differences == MOST_DIFFERENCES && differs(line) {
            let left = lines[index..].iter().filter(|line| differs(line)).count();
            drawn.push(Drawn::Remark(count(left, "more difference")));
            passed_over = 0;
            break;
        }
        if lines.len() > FEW_ROWS && !lines[index.saturating_sub(1)..lines.len().min(index + 2)].iter().any(differs) {
            passed_over += 1;
            continue;
        }
        drawn.extend(matching(std::mem::take(&mut passed_over)));
        differences += usize::from(differs(line));
        match *line {
            Line::Same(_, other) => drawn.push(plain("", other_cells(other))),
            Line::Missing(own) => drawn.push(plain("- missing", own_cells(own))),
            Line::Extra(other) => drawn.push(plain("+ extra", other_cells(other))),
            Line::Changed(own, other) => {
                let (mut above, mut below): (Vec<String>, Vec<String>) = (own_cells(own), other_cells(other));
                let cells = 0..above.len().max(below.len());
                let marks = cells.map(|index| !comparison.tolerance.same_cell(&expected[own], actual[other], index));
                let marks: Vec<bool> = marks.collect();
                [&mut above, &mut below].into_iter().for_each(|cells| cells.resize(marks.len(), String::new()));
                for ((above, below), is_marked) in above.iter_mut().zip(&mut below).zip(&marks) {
                    let shared = above.chars().zip(below.chars()).take_while(|(a, b)| *is_marked && a == b).count();
                    (*above, *below) = (window(above, shared), window(below, shared));
                }
                drawn.extend([Drawn::Cells("- expected", above), Drawn::Cells("+ actual", below), Drawn::Marks(marks)]);
            }
        }
    }
    drawn.extend(matching(passed_over));

    let widths = drawn.iter().map(|line| if let Drawn::Cells(_, cells) = line { cells.len() } else { 0 });
    let names = (0..widths.max().unwrap_or(0)).map(|index| column_name(*columns, index)).collect();
    drawn.insert(0, plain("", names));
    lay_out(&drawn)
}

/// Cuts a long text down to a part that shows the character with this index.
fn window(text: &str, shown: usize) -> String {
    let length = text.chars().count();
    let start = if shown < CELL_CHARACTERS - 10 || length <= CELL_CHARACTERS { 0 } else { shown - CELL_CHARACTERS / 3 };
    let part: String = text.chars().skip(start).take(CELL_CHARACTERS).collect();
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{part}{}", cut(start > 0), cut(start + CELL_CHARACTERS < length))
}

fn lay_out(drawn: &[Drawn]) -> String {
    let mut widths = Vec::<usize>::new();
    for line in drawn {
        if let Drawn::Cells(_, cells) = line {
            widths.resize(widths.len().max(cells.len()), 0);
            widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.width().max(*width));
        }
    }
    let padded = |(cell, width): (&String, &usize)| format!("{cell}{}  ", " ".repeat(width - cell.width()));
    let mark = |(is_marked, width): (&bool, &usize)| if *is_marked { "^" } else { " " }.repeat(*width) + "  ";
    let lines = drawn.iter().map(|line| {
        let (label, rest): (_, String) = match line {
            Drawn::Cells(label, cells) => (*label, cells.iter().zip(&widths).map(padded).collect()),
            Drawn::Marks(marks) => ("", marks.iter().zip(&widths).map(mark).collect()),
            Drawn::Remark(remark) => ("", format!("… {remark}")),
        };
        format!("{label:12}{rest}").trim_end().to_owned() + "\n"
    });
    lines.collect()
}
