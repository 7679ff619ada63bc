//! Columns of ints, longs or doubles, which take one word for each row.

use std::cmp::Ordering;

use crate::{Arithmetic, Value, ValueError, compare_doubles, write_double, write_long};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NumberKind {
    Int,
    #[default]
    Long,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub kind: NumberKind,
    /// An int or long itself, or the bits of a double.
    pub word: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    pub kind: NumberKind,
    /// As in a [`Number`]. A null has 0.
    words: Vec<i64>,
    /// Whether each row is null. The list ends at the last null, so it is usually empty.
    nulls: Vec<bool>,
}

impl Number {
    #[inline(always)]
    pub fn of(value: &Value) -> Option<Number> {
        match value {
            Value::Int(number) => Some(Number::int(*number)),
            Value::Long(number) => Some(Number::long(*number)),
            Value::Double(number) => Some(Number::double(*number)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn int(number: i32) -> Number {
        Number { kind: NumberKind::Int, word: number.into() }
    }

    #[inline(always)]
    pub fn long(number: i64) -> Number {
        Number { kind: NumberKind::Long, word: number }
    }

    #[inline(always)]
    pub fn double(number: f64) -> Number {
        Number { kind: NumberKind::Double, word: word_of(number) }
    }

    #[inline(always)]
    pub fn to_value(self) -> Value {
        match self.kind {
            NumberKind::Int => Value::Int(self.word as i32),
            NumberKind::Long => Value::Long(self.word),
            NumberKind::Double => Value::Double(double_of(self.word)),
        }
    }

    #[inline(always)]
    pub fn write_text(self, out: &mut Vec<u8>) {
        match self.kind {
            NumberKind::Int | NumberKind::Long => write_long(self.word, out),
            NumberKind::Double => write_double(double_of(self.word), out),
        }
    }
}

#[inline(always)]
pub fn double_of(word: i64) -> f64 {
    f64::from_bits(word as u64)
}

#[inline(always)]
pub fn word_of(double: f64) -> i64 {
    double.to_bits() as i64
}

impl Numbers {
    pub fn without_nulls(kind: NumberKind, words: Vec<i64>) -> Numbers {
        Numbers { kind, words, nulls: Vec::new() }
    }

    /// `word_at` gives the word of each row in turn, or `None` for a null.
    #[inline(always)]
    pub fn from_fn(kind: NumberKind, len: usize, mut word_at: impl FnMut(usize) -> Option<i64>) -> Numbers {
        let (mut words, mut nulls) = (vec![0; len], Vec::new());
        for (row, word) in words.iter_mut().enumerate() {
            match word_at(row) {
                Some(found) => *word = found,
                None => mark_null(&mut nulls, row),
            }
        }
        Numbers { kind, words, nulls }
    }

    /// `None` unless the values are numbers of one kind and nulls, and not all of them are null.
    pub(super) fn of_values(values: &[Value]) -> Option<Numbers> {
        let kind = Number::of(values.iter().find(|value| !value.is_null())?)?.kind;
        let word_of = |value| Number::of(value).filter(|number| number.kind == kind).map(|number| number.word);
        if !values.iter().all(|value| value.is_null() || word_of(value).is_some()) {
            return None;
        }
        Some(Numbers::from_fn(kind, values.len(), |row| word_of(&values[row])))
    }

    #[inline]
    pub fn words(&self) -> &[i64] {
        &self.words
    }

    #[inline]
    pub fn has_nulls(&self) -> bool {
        !self.nulls.is_empty()
    }

    #[inline(always)]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.get(row) == Some(&true)
    }

    #[inline(always)]
    pub fn word(&self, row: usize) -> Option<i64> {
        if self.is_null(row) { None } else { Some(self.words[row]) }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<Number> {
        Some(Number { kind: self.kind, word: self.word(row)? })
    }

    #[inline(always)]
    pub(super) fn push(&mut self, word: i64) {
        self.words.push(word);
    }

    /// Adds nulls until there are `len` rows.
    pub(super) fn pad(&mut self, len: usize) {
        if len > self.words.len() {
            self.nulls.resize(self.words.len(), false);
            self.nulls.resize(len, true);
            self.words.resize(len, 0);
        }
    }

    /// An index past the last row gives null.
    pub(super) fn take(&self, rows: &[u32]) -> Numbers {
        Numbers::from_fn(self.kind, rows.len(), |index| {
            let row = rows[index] as usize;
            if self.is_null(row) { None } else { self.words.get(row).copied() }
        })
    }

    /// The same numbers as a kind that is at least as wide, which is a cast that cannot fail.
    pub fn widened(&self, kind: NumberKind) -> Option<Numbers> {
        let words = match (self.kind, kind) {
            (NumberKind::Int, NumberKind::Long) => self.words.clone(),
            (NumberKind::Int | NumberKind::Long, NumberKind::Double) => {
                self.words.iter().map(|&word| word_of(word as f64)).collect()
            }
            _ => return None,
        };
        Some(Numbers { kind, words, nulls: self.nulls.clone() })
    }

    /// Tests the order of each row's number and the other's, which is of the same kind. A null gives `None`.
    #[inline(always)]
    pub fn compare(&self, other: &Numbers, holds: impl Fn(Ordering) -> bool) -> Vec<Option<bool>> {
        // A table of the three answers keeps the loops free of branches.
        let answers = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| Some(holds(order)));
        let answer = |order: Ordering| answers[(order as i8 + 1) as usize];
        let pairs = self.words.iter().zip(&other.words);
        let mut truths: Vec<Option<bool>> = match self.kind {
            NumberKind::Int | NumberKind::Long => pairs.map(|(left, right)| answer(left.cmp(right))).collect(),
            NumberKind::Double => {
                pairs.map(|(left, right)| answer(compare_doubles(double_of(*left), double_of(*right)))).collect()
            }
        };
        for nulls in [&self.nulls, &other.nulls] {
            for (truth, is_null) in truths.iter_mut().zip(nulls) {
                *truth = if *is_null { None } else { *truth };
            }
        }
        truths
    }

    /// As [`Arithmetic::apply`], with numbers of the same kind. The error has the first row that fails.
    pub fn apply(&self, operator: Arithmetic, other: &Numbers) -> Result<Numbers, (usize, ValueError)> {
        let mut failure = None;
        let results = Numbers::from_fn(self.kind, self.words.len(), |row| {
            let (left, right) = (self.word(row)?, other.word(row)?);
            if self.kind == NumberKind::Double {
                return operator.on_doubles(double_of(left), double_of(right)).map(word_of);
            }
            match operator.on_longs(left, right) {
                Ok(result) if self.kind == NumberKind::Int => Some((result? as i32).into()),
                Ok(result) => result,
                Err(error) => {
                    failure.get_or_insert((row, error));
                    None
                }
            }
        });
        failure.map_or(Ok(results), Err)
    }
}

#[cold]
fn mark_null(nulls: &mut Vec<bool>, row: usize) {
    nulls.resize(row, false);
    nulls.push(true);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Comparison;

    /// Every pair of some awkward values of each kind, as two columns.
    fn pairs() -> Vec<[Vec<Value>; 2]> {
        let ints = [0, -1, 7, i32::MIN, i32::MAX].map(Value::Int);
        let longs = [0, -1, 7, i64::MIN, i64::MAX].map(Value::Long);
        let doubles = [0.0, -0.0, -1.5, f64::NAN, f64::INFINITY].map(Value::Double);
        let mut pairs = Vec::new();
        for kind in [ints, longs, doubles] {
            let values = [&[Value::Null], &kind[..]].concat();
            let left = values.iter().flat_map(|value| vec![value.clone(); values.len()]).collect();
            pairs.push([left, values.iter().cycle().take(values.len().pow(2)).cloned().collect()]);
        }
        pairs
    }

    #[test]
    fn columns_compute_what_values_do() {
        for [left, right] in pairs() {
            let [left_column, right_column] = [&left, &right].map(|values| Numbers::of_values(values).unwrap());
            for operator in [Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply, Arithmetic::Divide] {
                let results = left_column.apply(operator, &right_column).unwrap();
                for row in 0..left.len() {
                    let result = results.get(row).map_or(Value::Null, Number::to_value);
                    assert_eq!(result, operator.apply(&left[row], &right[row]).unwrap());
                }
            }
            for operator in [Comparison::Equal, Comparison::Less, Comparison::GreaterOrEqual] {
                let truths = left_column.compare(&right_column, |order| operator.holds(order));
                for row in 0..left.len() {
                    assert_eq!(truths[row], operator.apply(&left[row], &right[row]).unwrap());
                }
            }
        }
    }

    #[test]
    fn a_remainder_fails_at_the_first_zero_that_has_a_number_to_divide() {
        let left = Numbers::of_values(&[Value::Null, Value::Int(5), Value::Int(6)]).unwrap();
        let zeros = Numbers::without_nulls(NumberKind::Int, vec![0; 3]);
        assert_eq!(left.apply(Arithmetic::Remainder, &zeros).unwrap_err().0, 1);
    }
}
