//! Where Pig's ORDER would put each row of a table, so that an editor can sort without knowing Pig's types.

use std::cmp::Ordering;

use snout_data::Value;

/// What a table is. Pig sorts text differently in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sorted {
    Relation,
    Bag,
}

/// For each column, the rank of each row. Equal cells have equal ranks, and a missing cell counts as null.
pub(super) fn ranks(rows: &[&[Value]], sorted: Sorted) -> Vec<Vec<usize>> {
    let width = rows.iter().map(|row| row.len()).max().unwrap_or_default();
    let mut columns = Vec::new();
    for column in 0..width {
        let cells: Vec<_> = rows.iter().map(|row| row.get(column).unwrap_or(&Value::Null)).collect();
        let mut order: Vec<_> = (0..cells.len()).collect();
        order.sort_by(|left, right| compare(cells[*left], cells[*right], sorted));
        let mut ranks = vec![0; cells.len()];
        for pair in order.windows(2) {
            let differs = compare(cells[pair[0]], cells[pair[1]], sorted).is_ne();
            ranks[pair[1]] = ranks[pair[0]] + usize::from(differs);
        }
        columns.push(ranks);
    }
    columns
}

fn compare(left: &Value, right: &Value, sorted: Sorted) -> Ordering {
    match (left, right) {
        // Hadoop compares a lone chararray key by its UTF-8 bytes, where a nested ORDER compares UTF-16 units.
        (Value::Chararray(left), Value::Chararray(right)) if sorted == Sorted::Relation => {
            left.as_bytes().cmp(right.as_bytes())
        }
        // Pig cannot ORDER by a bag, and comparing the rows of large ones is slow.
        (Value::Bag(left), Value::Bag(right)) => left.len().cmp(&right.len()),
        _ => left.cmp(right),
    }
}
