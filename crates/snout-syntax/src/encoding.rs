//! Finds where a file that is not in UTF-8 lost characters that matter.

use text_size::TextRange;

use crate::scan::{self, byte, range};

/// The runs of U+FFFD outside a script's comments.
pub fn undecoded_in_script(text: &str) -> Vec<TextRange> {
    undecoded(
        text,
        |at| if scan::has(text, at, "#!") { Some(scan::line_end(text, at)) } else { scan::comment(text, at) },
    )
}

/// The runs of U+FFFD outside a parameter file's comments.
pub fn undecoded_in_parameters(text: &str) -> Vec<TextRange> {
    undecoded(text, |at| (byte(text, at) == b'#').then(|| scan::line_end(text, at)))
}

fn undecoded(text: &str, comment_end: impl Fn(usize) -> Option<usize>) -> Vec<TextRange> {
    let mut runs: Vec<TextRange> = Vec::new();
    let (mut at, mut quoted_until) = (0, 0);
    while let Some(character) = text[at..].chars().next() {
        let start = at;
        at += character.len_utf8();
        if character == char::REPLACEMENT_CHARACTER {
            let earlier = runs.pop_if(|run| usize::from(run.end()) == start);
            runs.push(range(earlier.map_or(start, |run| run.start().into()), at));
        } else if start < quoted_until {
            continue;
        } else if "'\"`".contains(character) {
            quoted_until = scan::quoted_in_line(text, start).unwrap_or_else(|line_end| line_end);
        } else if let Some(end) = comment_end(start) {
            at = end;
        }
    }
    runs
}
