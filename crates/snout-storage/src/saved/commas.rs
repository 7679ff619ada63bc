//! What `PigStorage(',')` writes. Pig cannot read it back if a cell is a tuple, bag or map, since those have commas too.

use snout_data::Value;

use crate::{FormatError, LineFormat, Parsed, Row};

pub(super) struct CommasOutsideBrackets;

impl LineFormat for CommasOutsideBrackets {
    fn parse(&self, mut line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        loop {
            let length = bracketed_length(line).or_else(|| memchr::memchr(b',', line)).unwrap_or(line.len());
            row.push(if length == 0 { Value::Null } else { Value::Bytearray(line[..length].into()) });
            match line.get(length + 1..) {
                Some(rest) => line = rest,
                None => return Ok(Parsed::Row),
            }
        }
    }
}

/// The length of the first cell, if that is all in one pair of brackets.
fn bracketed_length(line: &[u8]) -> Option<usize> {
    let mut depth = 0usize;
    for (index, byte) in line.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return (index > 0 && matches!(line.get(index + 1), None | Some(b','))).then_some(index + 1);
        }
    }
    None
}
