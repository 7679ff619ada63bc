//! Finds where a file that is not in UTF-8 lost characters that matter.

use text_size::TextRange;

use crate::scan::{self, byte, range};

/// The runs of U+FFFD outside a script's comments.
pub fn undecoded_in_script(text: &str) -> Vec<TextRange> {
    undecoded(text, script_comment_end)
}

fn script_comment_end(text: &str, at: usize) -> Option<usize> {
    if scan::has(text, at, "#!") { Some(scan::line_end(text, at)) } else { scan::comment(text, at) }
}

/// The runs of U+FFFD outside a parameter file's comments.
pub fn undecoded_in_parameters(text: &str) -> Vec<TextRange> {
    undecoded(text, parameter_comment_end)
}

fn parameter_comment_end(text: &str, at: usize) -> Option<usize> {
    if byte(text, at) == b'#' { Some(scan::line_end(text, at)) } else { None }
}

fn undecoded(text: &str, comment_end: fn(&str, usize) -> Option<usize>) -> Vec<TextRange> {
    let mut runs: Vec<TextRange> = Vec::new();
    let (mut at, mut quoted_until) = (0, 0);
    while let Some(character) = text[at..].chars().next() {
        let start = at;
        at += character.len_utf8();
        if character == char::REPLACEMENT_CHARACTER {
            match runs.last_mut() {
                Some(run) if usize::from(run.end()) == start => *run = range(run.start().into(), at),
                _ => runs.push(range(start, at)),
            }
        } else if start < quoted_until {
            continue;
        } else if "'\"`".contains(character) {
            quoted_until = scan::quoted_or_line(text, start);
        } else if let Some(end) = comment_end(text, start) {
            at = end;
        }
    }
    runs
}
