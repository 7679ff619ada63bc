//! Example rows as text, in tables like those of Pig's ILLUSTRATE.

use std::fmt;

use snout_data::Field;
use unicode_width::UnicodeWidthStr;

use crate::examples::Examples;
use crate::preview::Rows;

const ROWS_SHOWN: usize = 10;
const CELL_CHARACTERS: usize = 100;

impl fmt::Display for Examples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().try_for_each(|step| table(step, f))
    }
}

fn table(step: &Rows, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let shown = &step.rows[..step.rows.len().min(ROWS_SHOWN)];
    let fields = step.schema.as_deref().unwrap_or_default();
    let columns = shown.iter().map(|row| row.len()).chain([fields.len()]).max().unwrap_or(0);
    let heading = |column: usize| match fields.get(column) {
        Some(field) => heading(field),
        None => format!("${column}"),
    };
    let stage = step.trail.last();
    let name = stage.map_or("", |stage| stage.alias.as_deref().unwrap_or(stage.operator));
    let mut lines = vec![[name.to_owned()].into_iter().chain((0..columns).map(heading)).collect::<Vec<_>>()];
    for (row, is_made_up) in shown.iter().zip(&step.made_up) {
        let text = |column: usize| row.get(column).filter(|cell| !cell.is_null()).map(ToString::to_string);
        let mark = if *is_made_up { "made up" } else { "" };
        lines.push([mark.into()].into_iter().chain((0..columns).map(|at| text(at).unwrap_or_default())).collect());
    }
    lines.iter_mut().flatten().for_each(|cell| *cell = on_one_line(cell));

    let width = |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..=columns).map(width).collect();
    let rule = "-".repeat(widths.iter().map(|width| width + "|  ".len()).sum::<usize>() + "|".len());
    for (index, line) in lines.iter().enumerate() {
        if index < 2 {
            writeln!(f, "{rule}")?;
        }
        for (cell, width) in line.iter().zip(&widths) {
            write!(f, "| {cell}{} ", " ".repeat(width - cell.width()))?;
        }
        writeln!(f, "|")?;
    }
    writeln!(f, "{rule}")?;
    match step.rows.len() - shown.len() {
        _ if shown.is_empty() => writeln!(f, "(no rows)\n"),
        0 => writeln!(f),
        more => writeln!(f, "({}{more} more)\n", if step.truncated { "over " } else { "" }),
    }
}

/// What is inside a tuple, bag or map shows in the tables before.
fn heading(field: &Field) -> String {
    format!("{}:{}", field.name().map_or("", |name| name), field.ty.keyword())
}

fn on_one_line(text: &str) -> String {
    let visible = |character: char| match character.is_control() {
        true => character.escape_default().to_string(),
        false => character.into(),
    };
    let ending = text.chars().nth(CELL_CHARACTERS).map(|_| "…".to_owned());
    text.chars().take(CELL_CHARACTERS).map(visible).chain(ending).collect()
}
