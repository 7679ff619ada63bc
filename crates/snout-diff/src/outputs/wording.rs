//! The report on two outputs, in words and as JSON.

use serde_json::{Value as Json, json};
use snout_analysis::wording::count;
use snout_data::Value;
use snout_fixture::RowPair;

use super::Report;

impl Report {
    /// The verdict and its counts, a sentence on each line. `names` are those of the two sides.
    pub fn summary(&self, names: [&str; 2]) -> Vec<String> {
        let tally = &self.tally;
        if let Some(disorder) = &self.disorder {
            return vec![format!(
                "The outputs have the same {}, but in another order. They differ at {}, first at row {}.",
                rows(tally.equal),
                count(disorder.positions as usize, "position"),
                disorder.first_position
            )];
        }
        if !tally.has_differences() {
            return vec![format!("The outputs have the same {}.", rows(tally.equal))];
        }
        let mut parts = vec![format!("{} equal", rows(tally.equal))];
        if tally.changed > 0 {
            parts.push(format!("{} changed", tally.changed));
        }
        for (name, only) in names.into_iter().zip(tally.only_in).filter(|(_, only)| *only > 0) {
            parts.push(format!("{only} only in {name}"));
        }
        let mut lines = vec![format!("The outputs differ: {}.", parts.join(", "))];
        for (column, changed) in self.changed_columns() {
            lines.push(format!("  {column} differs in {}.", rows(changed)));
        }
        lines
    }

    fn changed_columns(&self) -> Vec<(String, u64)> {
        let mut changed = Vec::new();
        for (&column, &rows) in &self.tally.changed_by_column {
            let name = self.columns.get(column).and_then(|field| field.name());
            changed.push((name.map_or(format!("${column}"), ToString::to_string), rows));
        }
        changed
    }

    /// A cell is given as the text that Pig would store for it, or as `null`.
    pub fn json(&self) -> Json {
        let mut examples = Vec::new();
        for pair in self.examples() {
            examples.push(match pair {
                RowPair::Changed(first, second) => json!({ "first": cells(&first), "second": cells(&second) }),
                RowPair::OnlyFirst(first) => json!({ "first": cells(&first), "second": null }),
                RowPair::OnlySecond(second) => json!({ "first": null, "second": cells(&second) }),
                RowPair::Same => continue,
            });
        }
        let [first, second] = self.sides.each_ref().map(|side| json!({ "format": side.format, "rows": side.rows }));
        let mut changed_columns = Vec::new();
        for (name, rows) in self.changed_columns() {
            changed_columns.push(json!({ "name": name, "rows": rows }));
        }
        let disorder = self.disorder.as_ref();
        json!({
            "equal": self.is_equal(),
            "first": first,
            "second": second,
            "equal_rows": self.tally.equal,
            "changed_rows": self.tally.changed,
            "only_in_first": self.tally.only_in[0],
            "only_in_second": self.tally.only_in[1],
            "changed_columns": changed_columns,
            "out_of_order": disorder.map(|found| json!({ "positions": found.positions, "first_row": found.first_position })),
            "examples": examples,
            "notes": self.notes,
        })
    }
}

fn rows(number: u64) -> String {
    count(number as usize, "row")
}

fn cells(row: &[Value]) -> Vec<Option<String>> {
    row.iter().map(|cell| (!cell.is_null()).then(|| cell.to_string())).collect()
}
