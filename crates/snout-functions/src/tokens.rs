//! Where TOKENIZE cuts, for its body and for an executor that flattens the words without making bags of them.

use std::ops::Range;

use snout_data::Value;

use crate::Function;

/// Whether each byte ends a word. Only ASCII bytes do, so words are whole characters.
pub struct Delimiters([bool; 256]);

impl Delimiters {
    pub(crate) const USUAL: Delimiters = Delimiters::of(b" \",()*");

    pub(crate) const fn of(mut bytes: &[u8]) -> Delimiters {
        let mut table = [false; 256];
        while let [first, rest @ ..] = bytes {
            table[*first as usize] = true;
            bytes = rest;
        }
        Delimiters(table)
    }

    /// Visits the words, none of which is empty.
    #[inline]
    pub fn each_word(&self, text: &[u8], mut visit: impl FnMut(Range<usize>)) {
        let mut start = 0;
        let mut end_at = |end: usize| {
            if end > start {
                visit(start..end);
            }
            start = end + 1;
        };
        // Gathering the delimiters as bits first spares a mispredicted branch at the end of every word.
        for (index, chunk) in text.chunks(64).enumerate() {
            let mut ends =
                chunk.iter().rev().fold(0u64, |ends, &byte| ends << 1 | u64::from(self.0[usize::from(byte)]));
            while ends != 0 {
                end_at(index * 64 + ends.trailing_zeros() as usize);
                ends &= ends - 1;
            }
        }
        end_at(text.len());
    }
}

impl Function {
    /// Where it cuts its first argument, if it is TOKENIZE and the others are constants that allow it.
    pub fn delimiters(&self, constants: &[Option<Value>]) -> Option<Delimiters> {
        match constants {
            _ if self.name() != "TOKENIZE" => None,
            [_] => Some(Delimiters::USUAL),
            [_, Some(Value::Chararray(given))] if given.is_ascii() => Some(Delimiters::of(given.as_bytes())),
            _ => None,
        }
    }
}
