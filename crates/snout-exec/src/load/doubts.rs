//! Signs, in the first block of a delimited file, that the LOAD does not read it as its author meant.

use std::path::Path;

use snout_data::{Field, parse_double};
use snout_storage::Fields;

use crate::{InputLine, NoticeKind};

const USUAL_DELIMITERS: [u8; 6] = [b',', b'\t', b'|', b';', 1, b' '];

pub(super) fn doubt(fields: &Fields, columns: &[Field], delimiter: u8, file: &Path) -> Option<NoticeKind> {
    if columns.len() > 1 && fields.widths().all(|width| width == 1) {
        let line = fields.line(0).next()?;
        let likely = USUAL_DELIMITERS.into_iter().find(|usual| line.contains(usual)).map(char::from);
        return Some(NoticeKind::LikelyWrongDelimiter { used: delimiter.into(), likely });
    }
    let at = InputLine { file: file.to_owned(), line: 1 };
    (repeats_names(fields, columns) || lacks_numbers(fields, columns)).then_some(NoticeKind::LikelyHeader { at })
}

fn repeats_names(fields: &Fields, columns: &[Field]) -> bool {
    let is_name = |(column, text): &(&Field, &[u8])| {
        column.name().is_some_and(|name| name.len() > 1 && text.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
    };
    columns.iter().zip(fields.line(0)).filter(is_name).count() * 2 > columns.len()
}

/// Whether every column of numbers has a word on the first line and a number on the second.
fn lacks_numbers(fields: &Fields, columns: &[Field]) -> bool {
    if fields.line_count() < 2 {
        return false;
    }
    let pairs = columns.iter().zip(fields.line(0).zip(fields.line(1)));
    let mut numbers = pairs.filter(|(column, _)| column.ty.is_number()).peekable();
    let is_word = |text: &[u8]| text.iter().any(u8::is_ascii_alphabetic) && parse_double(text).is_none();
    numbers.peek().is_some() && numbers.all(|(_, (first, second))| is_word(first) && parse_double(second).is_some())
}
