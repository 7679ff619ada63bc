//! Finds `$NAME` and `${NAME}` in a text.

use memchr::memchr_iter;
use text_size::TextRange;

use super::expander::reference;
use crate::scan::{byte, range};

/// A `$NAME` or `${NAME}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParameterReference<'a> {
    pub name: &'a str,
    pub name_range: TextRange,
    /// The name with its `$` and any braces.
    pub range: TextRange,
}

/// Each reference that no backslash escapes, in order. Those in comments and strings are included.
pub fn parameter_references(text: &str) -> impl Iterator<Item = ParameterReference<'_>> {
    memchr_iter(b'$', text.as_bytes()).filter_map(|dollar| unescaped_reference(text, dollar))
}

fn unescaped_reference(text: &str, dollar: usize) -> Option<ParameterReference<'_>> {
    if text[..dollar].ends_with('\\') {
        return None;
    }
    let (name, end) = reference(text, dollar)?;
    let name_start = if byte(text, dollar + 1) == b'{' { dollar + 2 } else { dollar + 1 };
    Some(ParameterReference { name, name_range: range(name_start, name_start + name.len()), range: range(dollar, end) })
}
