//! Hadoop's globs, which match one name at a time.

use std::ffi::OsStr;
use std::path::is_separator;

use regex::Regex;

const MOST_ALTERNATIVES: usize = 100_000;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Debug, thiserror::Error)]
#[error("`{pattern}` is not a valid glob: {cause}")]
pub struct GlobError {
    pattern: String,
    cause: String,
}

pub fn is_glob(text: &str) -> bool {
    text.contains(WILDCARDS)
}

/// The start of a path up to the first name that has a wildcard: `logs/` for `logs/20*/x`.
pub fn before_glob(text: &str) -> &str {
    let Some(wildcard) = text.find(WILDCARDS) else { return text };
    match text[..wildcard].rfind(is_separator) {
        Some(separator) => &text[..=separator],
        None => "",
    }
}

/// The characters that no backslash escapes, each with its position and the number of braces around it.
fn with_depth(text: &str) -> Vec<(usize, char, usize)> {
    let (mut found, mut depth) = (Vec::new(), 0usize);
    let mut characters = text.char_indices();
    while let Some((position, character)) = characters.next() {
        if character == '}' {
            depth = depth.saturating_sub(1);
        }
        found.push((position, character, depth));
        if character == '{' {
            depth += 1;
        } else if character == '\\' && !is_separator('\\') {
            characters.next();
        }
    }
    found
}

/// The position of the first `wanted` from `start` on that is in no braces.
fn find_outermost(text: &str, wanted: char, start: usize) -> Option<usize> {
    for (position, character, depth) in with_depth(text) {
        if position >= start && character == wanted && depth == 0 {
            return Some(position);
        }
    }
    None
}

/// Cuts at the commas that are not in braces.
pub fn split_list(text: &str) -> Vec<&str> {
    let (mut entries, mut start) = (Vec::new(), 0);
    for (position, character, depth) in with_depth(text) {
        if character == ',' && depth == 0 {
            entries.push(&text[start..position]);
            start = position + 1;
        }
    }
    entries.push(&text[start..]);
    entries
}

/// The patterns that the braces stand for. They are spelled out first because one may hold a slash.
/// See the conformance case storage-more/glob-negated-class-and-slash-in-braces.
pub fn expand_braces(pattern: &str) -> Result<Vec<String>, GlobError> {
    let (mut pending, mut plain) = (vec![pattern.to_owned()], Vec::new());
    while let Some(text) = pending.pop() {
        let Some(open) = find_outermost(&text, '{', 0) else {
            plain.push(text);
            continue;
        };
        let Some(close) = find_outermost(&text, '}', open) else {
            return Err(malformed(pattern, "a `{` is not closed"));
        };
        for choice in split_list(&text[open + 1..close]) {
            pending.push([&text[..open], choice, &text[close + 1..]].concat());
        }
        if pending.len() + plain.len() > MOST_ALTERNATIVES {
            return Err(malformed(pattern, &format!("it has more than {MOST_ALTERNATIVES} alternatives")));
        }
    }
    Ok(plain)
}

/// Matches one name of a path. As in Hadoop's `GlobPattern`, `?` and a class stand for a character and not a byte.
pub struct NameMatcher(Regex);

impl NameMatcher {
    pub fn is_match(&self, name: impl AsRef<OsStr>) -> bool {
        self.0.is_match(&name.as_ref().to_string_lossy())
    }
}

pub fn name_matcher(pattern: &str) -> Result<NameMatcher, GlobError> {
    let mut choices = Vec::new();
    for choice in expand_braces(pattern)? {
        choices.push(as_regex(&choice).map_err(|cause| malformed(pattern, cause))?);
    }
    match Regex::new(&format!("(?s)^(?:{})$", choices.join("|"))) {
        Ok(regex) => Ok(NameMatcher(regex)),
        Err(regex::Error::CompiledTooBig(_)) => Err(malformed(pattern, "it is too large")),
        Err(_) => Err(malformed(pattern, "a class of characters is empty or runs backwards")),
    }
}

/// Translates a glob that has no braces.
fn as_regex(glob: &str) -> Result<String, &'static str> {
    let mut regex = String::new();
    let mut in_class = false;
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                let escaped = characters.next().ok_or("it ends with a backslash")?;
                regex += &regex::escape(&escaped.to_string());
            }
            '*' if !in_class => regex += ".*",
            '?' if !in_class => regex += ".",
            '[' if !in_class => {
                in_class = true;
                let is_negated = characters.next_if(|next| matches!(next, '!' | '^')).is_some();
                regex += if is_negated { "[^" } else { "[" };
            }
            ']' if in_class => {
                in_class = false;
                regex.push(']');
            }
            '-' if in_class => regex.push('-'),
            _ => regex += &regex::escape(&character.to_string()),
        }
    }
    if in_class { Err("a `[` is not closed") } else { Ok(regex) }
}

fn malformed(pattern: &str, cause: &str) -> GlobError {
    GlobError { pattern: pattern.to_owned(), cause: cause.to_owned() }
}
