//! Example rows as text, in tables like those of Pig's ILLUSTRATE.

use snout_data::{Field, Value};
use snout_syntax::TableLayout;
use unicode_width::UnicodeWidthStr;

use crate::examples::Examples;
use crate::preview::Rows;

const ROWS_SHOWN: usize = 10;
const CELL_CHARACTERS: usize = 100;
pub const NARROWEST_CELL: usize = 8;

impl Examples {
    /// The tables and the caution. No line is wider than `width`, unless that leaves no room for a cell.
    pub fn to_text(&self, width: Option<usize>) -> String {
        let tables: Vec<_> = self.steps.iter().map(|step| table(step, width.unwrap_or(usize::MAX))).collect();
        let caution = match width {
            Some(width) if width < Examples::CAUTION.len() => Examples::CAUTION.replace(". ", ".\n"),
            _ => Examples::CAUTION.to_owned(),
        };
        format!("{}{caution}\n", tables.join("\n"))
    }
}

fn table(step: &Rows, width: usize) -> String {
    let shown = &step.rows[..step.rows.len().min(ROWS_SHOWN)];
    let fields = step.schema.as_deref().unwrap_or_default();
    let columns = shown.iter().map(|row| row.len()).fold(fields.len(), usize::max);
    let name = match step.trail.last() {
        Some(stage) => stage.alias.as_deref().unwrap_or(stage.operator),
        None => "",
    };
    let mut lines = vec![headings(name, fields, columns)];
    for (row, is_made_up) in shown.iter().zip(&step.made_up) {
        lines.push(cells(row, *is_made_up, columns));
    }
    shorten_cells(&mut lines, width);

    let mut text = String::new();
    for part in parts(&lines, width) {
        let layout = TableLayout::fitting(&part);
        for (index, line) in part.iter().enumerate() {
            // A rule stands above the headings and above the first row.
            if index < 2 {
                text += &format!("{}\n", layout.rule());
            }
            text += &format!("{}\n", layout.boxed_row(line));
        }
        text += &format!("{}\n", layout.rule());
    }
    match step.rows.len() - shown.len() {
        _ if shown.is_empty() => text + "(no rows)\n",
        0 => text,
        more => format!("{text}({}{more} more)\n", if step.truncated { "over " } else { "" }),
    }
}

/// Cuts cells short so that any one column fits beside the first.
fn shorten_cells(lines: &mut [Vec<String>], width: usize) {
    let room = width.saturating_sub("|  |  |".len());
    shorten(&mut lines[0][0], room / 2);
    let room = room.saturating_sub(TableLayout::fitting(&*lines).width(0));
    for cell in lines.iter_mut().flat_map(|line| &mut line[1..]) {
        shorten(cell, room);
    }
}

/// Cuts a cell to a width, though never below [`NARROWEST_CELL`].
pub fn shorten(cell: &mut String, width: usize) {
    let width = width.max(NARROWEST_CELL);
    if cell.width() > width {
        while cell.width() >= width {
            cell.pop();
        }
        cell.push('…');
    }
}

/// Splits a table into narrower ones that each repeat its first column.
fn parts(lines: &[Vec<String>], width: usize) -> Vec<Vec<Vec<String>>> {
    let layout = TableLayout::fitting(lines);
    let space_for = |column: usize| layout.width(column) + " | ".len();
    let first_column = space_for(0) + "|".len();
    let (mut starts, mut used) = (vec![1], first_column);
    for column in 1..lines[0].len() {
        if used > first_column && used + space_for(column) > width {
            starts.push(column);
            used = first_column;
        }
        used += space_for(column);
    }
    starts.push(lines[0].len());

    let mut parts = Vec::new();
    for bounds in starts.windows(2) {
        parts.push(lines.iter().map(|line| [&line[..1], &line[bounds[0]..bounds[1]]].concat()).collect());
    }
    parts
}

fn headings(name: &str, fields: &[Field], width: usize) -> Vec<String> {
    let mut headings = vec![on_one_line(name)];
    for column in 0..width {
        headings.push(heading(fields, column));
    }
    headings
}

/// A heading leaves out the fields of a tuple, bag or map.
pub fn heading(fields: &[Field], column: usize) -> String {
    match fields.get(column) {
        Some(field) => on_one_line(&format!("{}:{}", field.name().cloned().unwrap_or_default(), field.ty.keyword())),
        None => format!("${column}"),
    }
}

fn cells(row: &[Value], is_made_up: bool, width: usize) -> Vec<String> {
    let mut cells = vec![if is_made_up { "made up" } else { "" }.to_owned()];
    for column in 0..width {
        cells.push(match row.get(column) {
            None | Some(Value::Null) => String::new(),
            Some(value) => on_one_line(&value.to_string()),
        });
    }
    cells
}

/// Text for a cell of a table: control characters are escaped, and long text is cut short.
pub fn on_one_line(text: &str) -> String {
    let mut line = String::new();
    for (index, character) in text.chars().enumerate() {
        if index == CELL_CHARACTERS {
            line.push('…');
            break;
        }
        if character.is_control() {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}
