//! Three parts: a line with one of Java's regular expressions, a line with a replacement, and a text.

#![no_main]

use snout_functions::Failure;
use snout_functions::regex::JavaRegex;
use snout_fuzz::{call, chararray, parts};

/// Backtracking may take time that is exponential in the text, as it does in Java.
const LONGEST_TEXT: usize = 10;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let [pattern, replacement, text] = parts(&input, "\n");
    if !text.contains(r"\E") {
        assert_eq!(JavaRegex::new(&format!(r"\Q{text}\E")).and_then(|quoted| quoted.matches_whole(text)), Ok(true));
    }
    // A large count takes a second to write out, and shows nothing that a small one does not.
    if pattern.contains('{') && pattern.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_digit)) {
        return drop(JavaRegex::new(pattern));
    }
    let Ok(regex) = JavaRegex::new(pattern) else { return };
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    if let Err(Failure(reason)) = search(&regex, pattern, replacement, text) {
        let stated = ["is past the limit", "look-behind"];
        assert!(stated.iter().any(|limit| reason.contains(limit)), "the translation is refused: {reason}");
    }
});

fn search(regex: &JavaRegex, pattern: &str, replacement: &str, text: &str) -> Result<(), Failure> {
    let (whole, first) = (regex.whole_groups(text)?, regex.find_groups(text)?);
    assert_eq!(regex.matches_whole(text)?, whole.is_some());
    if let Some(whole) = whole {
        assert_eq!((whole.get(0), whole.captures().count()), (Some(text), regex.group_count()));
        assert!(first.is_some(), "the whole text matches, but no part of it does");
    }
    let replace = |replacement| call("REPLACE", &[text, pattern, replacement].map(chararray));
    assert_eq!(replace("$0")?, chararray(text));
    let replaced = replace(replacement)?;
    assert!(first.is_some() || replaced == chararray(text));
    call("STRSPLIT", &[text, pattern].map(chararray)).map(drop)
}
