//! Hadoop's globs, which match one name at a time.

use globset::{GlobBuilder, GlobMatcher};

use super::FileError;

const MOST_ALTERNATIVES: usize = 100_000;

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// The characters that no backslash escapes, each with its place and the number of braces around it.
fn with_depth(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut depth, mut escaped) = (0usize, false);
    text.char_indices().filter_map(move |(place, character)| {
        if std::mem::take(&mut escaped) {
            return None;
        }
        escaped = character == '\\' && !std::path::is_separator('\\');
        depth = depth.saturating_sub(usize::from(character == '}'));
        let around = depth;
        depth += usize::from(character == '{');
        Some((place, character, around))
    })
}

/// Cuts at the commas that are not in braces.
pub fn split_list(text: &str) -> Vec<&str> {
    let commas = with_depth(text).filter(|&(_, character, depth)| character == ',' && depth == 0);
    let mut start = 0;
    let ends = commas.map(|(place, ..)| place).chain([text.len()]);
    ends.map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).collect()
}

/// The patterns that the braces stand for. They are spelled out first because one may hold a slash.
pub fn expand_braces(pattern: &str) -> Result<Vec<String>, FileError> {
    let (mut pending, mut plain) = (vec![pattern.to_owned()], Vec::new());
    while let Some(text) = pending.pop() {
        let outermost = |wanted, from| {
            with_depth(&text).find(|&(place, character, depth)| place >= from && (character, depth) == (wanted, 0))
        };
        let Some((open, ..)) = outermost('{', 0) else {
            plain.push(text);
            continue;
        };
        let (close, ..) = outermost('}', open).ok_or_else(|| malformed(pattern, "a `{` is not closed"))?;
        let choices = split_list(&text[open + 1..close]);
        pending.extend(choices.iter().map(|choice| [&text[..open], choice, &text[close + 1..]].concat()));
        if pending.len() + plain.len() > MOST_ALTERNATIVES {
            return Err(malformed(pattern, &format!("it has more than {MOST_ALTERNATIVES} alternatives")));
        }
    }
    Ok(plain)
}

pub fn name_matcher(pattern: &str) -> Result<GlobMatcher, FileError> {
    let glob = GlobBuilder::new(pattern).empty_alternates(true).build();
    glob.map(|glob| glob.compile_matcher()).map_err(|error| malformed(pattern, &error.kind().to_string()))
}

fn malformed(pattern: &str, cause: &str) -> FileError {
    FileError::Invalid(format!("`{pattern}` is not a valid glob: {cause}"))
}
