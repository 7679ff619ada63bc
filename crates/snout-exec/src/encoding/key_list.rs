//! The keys of all the rows of a batch.
//!
//! Most keys have at most sixteen bytes. Those are put together in one word each, a column at a time.

use snout_data::batch::{Batch, Column, NumberKind, Numbers, Span, Strings};

use super::keys::{BYTEARRAY, CHARARRAY, INT, KeyEncoder, KeyForm, LONG, whole_piece};

const SHORT: usize = 16;

/// The length of a piece that cannot be part of a short key.
const TOO_LONG: u8 = SHORT as u8 + 1;

/// For each length, a word with that many bytes set.
const MASKS: [u128; SHORT + 2] = {
    let (mut masks, mut len) = ([u128::MAX; SHORT + 2], 0);
    while len < SHORT {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// Some bytes of a key, the first of them lowest, and their number.
type Piece = (u128, u8);

#[derive(Default)]
pub(crate) struct Keys {
    /// A short key, followed by zeros. For a long key, its start and end in `long`.
    words: Vec<[u8; SHORT]>,
    /// More than [`SHORT`] for a long key.
    lens: Vec<u8>,
    long: Vec<u8>,
}

impl Keys {
    pub(crate) fn new(cells: &Batch, form: KeyForm<'_>, input: usize) -> Keys {
        let mut keys = Keys { words: vec![[0; SHORT]; cells.len()], lens: vec![0; cells.len()], long: Vec::new() };
        if !keys.add_columns(cells, form) {
            keys.lens.fill(TOO_LONG);
        }
        if keys.lens.iter().fold(0, |most, &len| len.max(most)) >= TOO_LONG {
            let encoder = KeyEncoder::new(cells, form, input);
            keys.long.reserve(cells.len() * 32);
            for row in 0..cells.len() {
                if keys.lens[row] >= TOO_LONG {
                    let start = keys.long.len();
                    encoder.write(row, &mut keys.long);
                    (keys.words[row], keys.lens[row]) = keys.settle(start);
                }
            }
        }
        keys
    }

    pub(crate) fn len(&self) -> usize {
        self.lens.len()
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> &[u8] {
        if let Some(key) = self.words[row].get(..usize::from(self.lens[row])) {
            return key;
        }
        let range = u128::from_le_bytes(self.words[row]);
        &self.long[range as u64 as usize..(range >> 64) as usize]
    }

    /// A key of at most sixteen bytes as one number.
    #[inline(always)]
    pub(crate) fn short(&self, row: usize) -> Option<u128> {
        (self.lens[row] < TOO_LONG).then(|| u128::from_le_bytes(self.words[row]))
    }

    /// The word and length for the key that `long` has from `start` on. A short key is taken out of it.
    #[inline(always)]
    fn settle(&mut self, start: usize) -> ([u8; SHORT], u8) {
        let (end, mut word) = (self.long.len(), [0; SHORT]);
        if end - start > SHORT {
            return ((start as u128 | (end as u128) << 64).to_le_bytes(), TOO_LONG);
        }
        word[..end - start].copy_from_slice(&self.long[start..]);
        self.long.truncate(start);
        (word, (end - start) as u8)
    }

    /// Returns false if a column is of a kind that only the [`KeyEncoder`] writes.
    fn add_columns(&mut self, cells: &Batch, form: KeyForm<'_>) -> bool {
        if cells.is_ragged() {
            return false;
        }
        if form.with_width {
            self.add(false, |_| whole_piece(0, cells.columns().len() as i64));
        }
        for (index, column) in cells.columns().iter().enumerate() {
            let descending = form.descending.get(index) == Some(&true);
            match column {
                Column::Chararrays(strings) if strings.buffer.is_plain() => {
                    self.add_strings(CHARARRAY, strings, descending)
                }
                Column::Bytearrays(strings) if strings.buffer.is_plain() => {
                    self.add_strings(BYTEARRAY, strings, descending)
                }
                Column::Constant(value) => {
                    let alone = Batch::new(1, vec![Column::Constant(value.clone())]);
                    let (mut bytes, form) = (Vec::new(), KeyForm { descending: &[], with_width: false, ..form });
                    let matches_nothing = KeyEncoder::new(&alone, form, 0).write(0, &mut bytes);
                    let Some(key) = Keys::from_iter([&bytes[..]]).short(0).filter(|_| !matches_nothing) else {
                        return false;
                    };
                    self.add(descending, |_| (key, bytes.len() as u8));
                }
                _ => match column.numbers(cells.len()) {
                    Some(numbers) if numbers.kind != NumberKind::Double => self.add_whole(&numbers, descending),
                    _ => return false,
                },
            }
        }
        true
    }

    fn add_strings(&mut self, tag: u8, strings: &Strings, descending: bool) {
        let bytes = strings.buffer.bytes();
        self.add(descending, |row| {
            let Span { start, end } = strings.spans[row];
            // A null ends before it starts, so it counts as too long.
            let len = end.wrapping_sub(start) as usize;
            match bytes.get(start as usize..).and_then(<[u8]>::first_chunk) {
                Some(word) if len <= SHORT - 2 => {
                    ((u128::from_le_bytes(*word) & MASKS[len]) << 8 | u128::from(tag), len as u8 + 2)
                }
                _ => (0, TOO_LONG),
            }
        });
    }

    fn add_whole(&mut self, numbers: &Numbers, descending: bool) {
        let base = if numbers.kind == NumberKind::Int { INT } else { LONG };
        self.add(descending, |row| numbers.word(row).map_or((0, TOO_LONG), |number| whole_piece(base, number)));
    }

    /// Appends a piece to each key.
    #[inline(always)]
    fn add(&mut self, descending: bool, piece_of: impl Fn(usize) -> Piece) {
        let is_first = self.lens.first().is_none_or(|len| *len == 0);
        for (row, (word, len)) in self.words.iter_mut().zip(&mut self.lens).enumerate() {
            let (mut piece, piece_len) = piece_of(row);
            if descending {
                piece ^= MASKS[usize::from(piece_len)];
            }
            if !is_first {
                piece = u128::from_le_bytes(*word) | piece.wrapping_shl(8 * u32::from(*len));
            }
            (*word, *len) = (piece.to_le_bytes(), len.saturating_add(piece_len));
        }
    }
}

impl<'a> FromIterator<&'a [u8]> for Keys {
    fn from_iter<I: IntoIterator<Item = &'a [u8]>>(all: I) -> Keys {
        let mut keys = Keys::default();
        for key in all {
            let start = keys.long.len();
            keys.long.extend_from_slice(key);
            let (word, len) = keys.settle(start);
            keys.words.push(word);
            keys.lens.push(len);
        }
        keys
    }
}

#[cfg(test)]
mod tests {
    use snout_data::Value;
    use snout_data::batch::ColumnBuilder;

    use super::super::keys::tests::samples;
    use super::*;

    /// Columns of 24 rows in every form, with nulls.
    fn columns() -> Vec<Column> {
        let texts =
            (0..18).map(|len| Value::Chararray("abcdefghijklmnopé".chars().skip(len).collect::<String>().into()));
        let mut kinds: Vec<Vec<Value>> = vec![texts.collect()];
        kinds.extend(samples().chunk_by(|left, right| left.type_name() == right.type_name()).map(<[Value]>::to_vec));
        let mut columns = Vec::new();
        for mut values in kinds {
            values.push(Value::Null);
            let mut column = ColumnBuilder::default();
            values.iter().cycle().take(24).for_each(|value| column.push_cell(value.into()));
            columns.extend([column.finish(), Column::Constant(values[0].clone())]);
        }
        columns
    }

    #[test]
    fn keys_made_by_column_are_those_made_by_row() {
        let forms = [
            KeyForm::default(),
            KeyForm { descending: &[true, false], with_width: true, ..KeyForm::default() },
            KeyForm { descending: &[false, true], nulls_last: true, nulls_apart: true, ..KeyForm::default() },
        ];
        let columns = columns();
        for (left, right) in columns.iter().flat_map(|left| columns.iter().map(move |right| (left, right))) {
            let cells = Batch::new(24, vec![left.clone(), right.clone()]);
            for form in forms {
                let (keys, encoder) = (Keys::new(&cells, form, 1), KeyEncoder::new(&cells, form, 1));
                for row in 0..cells.len() {
                    let mut expected = Vec::new();
                    encoder.write(row, &mut expected);
                    assert_eq!(keys.get(row), expected, "{:?}", cells.row(row).collect::<Vec<_>>());
                    assert_eq!(keys.short(row), Keys::from_iter([&expected[..]]).short(0));
                }
            }
        }
    }
}
