//! Finds stored values that have the output's own separators in them, and so cannot be loaded again.

use memchr::{memchr_iter, memchr2, memchr3};
use snout_data::Value;
use snout_data::batch::{Batch, Cell};
use snout_data::sniff::string_literal;

/// The rows of a batch that a storer writes in a way that does not load back.
pub struct MangledRows {
    pub count: u64,
    pub first_row: u32,
    pub first_value: Value,
    /// What happens to that value, and the remedy. It completes "a stored value".
    pub fate: String,
}

impl MangledRows {
    /// `fate_of` is given each value with its column.
    pub(crate) fn find(
        rows: &Batch,
        mut fate_of: impl FnMut(Cell<'_>, usize) -> Option<String>,
    ) -> Option<MangledRows> {
        let columns = rows.cells();
        let mut found: Option<MangledRows> = None;
        for row in 0..rows.len() {
            for (index, column) in columns[..rows.width(row)].iter().enumerate() {
                let cell = column.get(row);
                let Some(fate) = fate_of(cell, index) else { continue };
                match &mut found {
                    Some(found) => found.count += 1,
                    None => {
                        found =
                            Some(MangledRows { count: 1, first_row: row as u32, first_value: cell.to_value(), fate })
                    }
                }
                break;
            }
        }
        found
    }
}

const HAS_LINE_BREAK: &str = "has a line break, so it will load as two rows; REPLACE the break, or store with \
    CSVExcelStorage and 'YES_MULTILINE'";

/// For a format that never quotes. `written` is the text of the rows, if it is at hand.
pub(crate) fn with_separators(rows: &Batch, delimiter: u8, written: Option<&[u8]>) -> Option<MangledRows> {
    // A script that stores one column has built its lines itself, and one that stores with '\n' wants the breaks.
    if delimiter == b'\n' {
        return None;
    }
    if rows.columns().len() < 2 {
        return with_line_breaks(rows, written);
    }
    if let Some(written) = written {
        let between_cells: usize = (0..rows.len()).map(|row| rows.width(row).saturating_sub(1)).sum();
        if memchr_iter(delimiter, written).count() == between_cells && has_only_row_ends(written, rows) {
            return None;
        }
    }
    let shown = string_literal(&char::from(delimiter).to_string());
    let mut scratch = Vec::new();
    MangledRows::find(rows, |cell, _| {
        let text = text_of(cell, &mut scratch);
        if text[memchr3(delimiter, b'\n', b'\r', text)?] != delimiter {
            return Some(HAS_LINE_BREAK.to_owned());
        }
        let remedy = match cell {
            Cell::Other(Value::Tuple(_) | Value::Bag(_) | Value::Map(_)) => "FLATTEN it, or choose another delimiter",
            _ => "choose another delimiter, or store with CSVExcelStorage, which quotes it",
        };
        Some(format!("has the delimiter {shown}, so it will load as two columns; {remedy}"))
    })
}

/// For a format in which only a line break is not escaped.
pub(crate) fn with_line_breaks(rows: &Batch, written: Option<&[u8]>) -> Option<MangledRows> {
    if written.is_some_and(|written| has_only_row_ends(written, rows)) {
        return None;
    }
    let mut scratch = Vec::new();
    MangledRows::find(rows, |cell, _| {
        memchr2(b'\n', b'\r', text_of(cell, &mut scratch)).map(|_| HAS_LINE_BREAK.to_owned())
    })
}

fn has_only_row_ends(written: &[u8], rows: &Batch) -> bool {
    memchr_iter(b'\n', written).count() == rows.len() && memchr::memchr(b'\r', written).is_none()
}

fn text_of<'a>(cell: Cell<'a>, scratch: &'a mut Vec<u8>) -> &'a [u8] {
    match cell {
        Cell::Chararray(text) => text.as_bytes(),
        Cell::Bytearray(bytes) => bytes,
        Cell::Number(_) | Cell::Other(_) => {
            scratch.clear();
            cell.write_text(scratch);
            scratch
        }
    }
}
