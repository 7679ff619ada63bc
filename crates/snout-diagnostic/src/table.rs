//! Lines up text in columns, by the width that a terminal gives it.

use unicode_width::UnicodeWidthStr;

/// The widths of a table's columns. Measure the rows first, then draw each row.
#[derive(Clone, Debug, Default)]
pub struct TableLayout {
    widths: Vec<usize>,
    right_aligned: Vec<usize>,
}

impl TableLayout {
    /// Makes each column as wide as its widest cell. Rows may differ in length.
    pub fn fitting<Row: AsRef<[String]>>(rows: impl IntoIterator<Item = Row>) -> TableLayout {
        TableLayout::fitting_up_to(usize::MAX, rows)
    }

    /// A cell that is wider than `widest` does not widen its column. It pushes the rest of its own row to the right.
    pub fn fitting_up_to<Row: AsRef<[String]>>(widest: usize, rows: impl IntoIterator<Item = Row>) -> TableLayout {
        let mut widths = Vec::new();
        for row in rows {
            let cells = row.as_ref();
            widths.resize(widths.len().max(cells.len()), 0);
            for (width, cell) in widths.iter_mut().zip(cells) {
                let cell_width = cell.width();
                if cell_width <= widest {
                    *width = cell_width.max(*width);
                }
            }
        }
        TableLayout::with_widths(widths)
    }

    pub fn with_widths(widths: impl Into<Vec<usize>>) -> TableLayout {
        TableLayout { widths: widths.into(), right_aligned: Vec::new() }
    }

    pub fn align_right(mut self, column: usize) -> TableLayout {
        self.right_aligned.push(column);
        self
    }

    pub fn width(&self, column: usize) -> usize {
        self.widths.get(column).copied().unwrap_or(0)
    }

    /// A row such as `a  b`, with no space at its end.
    pub fn plain_row(&self, cells: &[impl AsRef<str>]) -> String {
        self.padded(cells).join("  ").trim_end().to_owned()
    }

    /// A row such as `| a | b |`.
    pub fn boxed_row(&self, cells: &[impl AsRef<str>]) -> String {
        format!("| {} |", self.padded(cells).join(" | "))
    }

    /// A line of dashes that is as wide as a boxed row.
    pub fn rule(&self) -> String {
        let borders = self.widths.len() * " | ".len() + "|".len();
        "-".repeat(self.widths.iter().sum::<usize>() + borders)
    }

    fn padded(&self, cells: &[impl AsRef<str>]) -> Vec<String> {
        let mut padded = Vec::new();
        for (column, cell) in cells.iter().enumerate() {
            let cell = cell.as_ref();
            let padding = " ".repeat(self.width(column).saturating_sub(cell.width()));
            if self.right_aligned.contains(&column) {
                padded.push(format!("{padding}{cell}"));
            } else {
                padded.push(format!("{cell}{padding}"));
            }
        }
        padded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows() -> [[String; 2]; 3] {
        [["name", "n"], ["日本語", "10"], ["a long cell", ""]].map(|row| row.map(String::from))
    }

    #[test]
    fn boxed_rows_are_as_wide_as_the_rule() {
        let layout = TableLayout::fitting(rows()).align_right(1);
        assert_eq!(layout.rule(), "--------------------");
        assert_eq!(layout.boxed_row(&rows()[0]), "| name        |  n |");
        assert_eq!(layout.boxed_row(&rows()[1]), "| 日本語      | 10 |");
    }

    #[test]
    fn a_cell_over_the_limit_does_not_widen_its_column() {
        let layout = TableLayout::fitting_up_to(8, rows());
        assert_eq!(rows().map(|row| layout.plain_row(&row)), ["name    n", "日本語  10", "a long cell"]);
    }
}
