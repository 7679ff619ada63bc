//! Replacements in a text.

use text_size::TextRange;

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit<L = Span> {
    pub at: L,
    pub text: String,
}

/// The text after some edits, which may come in any order but must not overlap.
///
/// Insertions at one offset keep their order. The file of a [`Span`] is ignored, so pass the edits of one file.
pub fn apply_edits<'a, L>(text: &str, edits: impl IntoIterator<Item = &'a Edit<L>>) -> String
where
    L: Copy + Into<TextRange> + 'a,
{
    let mut replacements: Vec<(TextRange, &str)> = Vec::new();
    for edit in edits {
        replacements.push((edit.at.into(), &edit.text));
    }
    replacements.sort_by_key(|(range, _)| (range.start(), range.end()));

    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in replacements {
        edited.push_str(&text[copied..range.start().into()]);
        edited.push_str(replacement);
        copied = range.end().into();
    }
    edited + &text[copied..]
}

#[test]
fn edits_apply_in_the_order_of_their_ranges() {
    let edit =
        |start: u32, end: u32, text: &str| Edit { at: TextRange::new(start.into(), end.into()), text: text.into() };
    let edits = [edit(4, 5, "c"), edit(0, 1, "z"), edit(4, 4, "("), edit(4, 4, "["), edit(1, 3, "")];
    assert_eq!(apply_edits("a = b;", &edits), "z ([c;");
}
