//! Example rows as text, in tables like those of Pig's ILLUSTRATE.

use std::fmt;

use snout_data::{Field, Value};
use snout_syntax::TableLayout;

use crate::examples::Examples;
use crate::preview::Rows;

const ROWS_SHOWN: usize = 10;
const CELL_CHARACTERS: usize = 100;

impl fmt::Display for Examples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for step in &self.steps {
            write_table(step, f)?;
        }
        Ok(())
    }
}

fn write_table(step: &Rows, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let shown = &step.rows[..step.rows.len().min(ROWS_SHOWN)];
    let fields = step.schema.as_deref().unwrap_or_default();
    let width = shown.iter().map(|row| row.len()).fold(fields.len(), usize::max);
    let name = match step.trail.last() {
        Some(stage) => stage.alias.as_deref().unwrap_or(stage.operator),
        None => "",
    };
    let mut lines = vec![headings(name, fields, width)];
    for (row, is_made_up) in shown.iter().zip(&step.made_up) {
        lines.push(cells(row, *is_made_up, width));
    }

    let layout = TableLayout::fitting(&lines);
    for (index, line) in lines.iter().enumerate() {
        // A rule stands above the headings and above the first row.
        if index < 2 {
            writeln!(f, "{}", layout.rule())?;
        }
        writeln!(f, "{}", layout.boxed_row(line))?;
    }
    writeln!(f, "{}", layout.rule())?;
    match step.rows.len() - shown.len() {
        _ if shown.is_empty() => writeln!(f, "(no rows)\n"),
        0 => writeln!(f),
        more => writeln!(f, "({}{more} more)\n", if step.truncated { "over " } else { "" }),
    }
}

/// A heading leaves out the fields of a tuple, bag or map, because the earlier tables show them.
fn headings(name: &str, fields: &[Field], width: usize) -> Vec<String> {
    let mut headings = vec![on_one_line(name)];
    for column in 0..width {
        headings.push(match fields.get(column) {
            Some(field) => {
                on_one_line(&format!("{}:{}", field.name().cloned().unwrap_or_default(), field.ty.keyword()))
            }
            None => format!("${column}"),
        });
    }
    headings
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

fn on_one_line(text: &str) -> String {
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
