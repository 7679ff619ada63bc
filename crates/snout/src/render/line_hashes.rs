//! The hash by which GitHub's code scanning recognises a line that has moved.
//!
//! GitHub's upload action warns about each result whose hash differs from its own, so the definition is GitHub's.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::SourceFile;

/// A line's hash covers this many UTF-16 units from its start, without blanks and tabs.
const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct LineHashes(FxHashMap<(Arc<Path>, usize), Vec<String>>);

impl LineHashes {
    /// The line counts from 1.
    pub(super) fn of_line(&mut self, file: &SourceFile, line: u32) -> &str {
        let key = (file.path.clone(), file.text.as_ptr().addr());
        &self.0.entry(key).or_insert_with(|| hash_each_line(&file.text))[line as usize - 1]
    }
}

/// Lines with the same hash are numbered.
fn hash_each_line(text: &str) -> Vec<String> {
    let (mut units, mut starts) = (Vec::new(), Vec::new());
    for line in text.replace("\r\n", "\n").split(['\n', '\r']) {
        starts.push(units.len());
        units.extend(line.replace([' ', '\t'], "").encode_utf16().chain([u16::from(b'\n')]));
    }
    units.pop();
    units.push(END_OF_FILE);
    units.extend([0; WINDOW]);

    let (mut hashes, mut repeats) = (Vec::new(), FxHashMap::<u64, usize>::default());
    for start in starts {
        let window = &units[start..start + WINDOW];
        let hash = window.iter().fold(0u64, |hash, unit| hash.wrapping_mul(BASE).wrapping_add((*unit).into()));
        let repeat = repeats.entry(hash).or_default();
        *repeat += 1;
        hashes.push(format!("{hash:x}:{repeat}"));
    }
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_outlasts_earlier_lines_indentation_and_line_endings() {
        let hashes = hash_each_line("a = LOAD 'x';\nDUMP a;\n");
        assert_eq!(hash_each_line("-- new\r\n\ta=LOAD 'x';\r\nDUMP a;\r\n")[1..], hashes);
        assert_ne!(hash_each_line("a = LOAD 'y';\nDUMP a;\n")[0], hashes[0]);
    }

    #[test]
    fn equal_lines_are_told_apart() {
        let hashes = hash_each_line(&"DUMP a;\n".repeat(30));
        assert_eq!(hashes[0].replace(":1", ":2"), hashes[1]);
    }

    #[test]
    fn an_empty_file_has_the_hash_that_github_gives_it() {
        assert_eq!(hash_each_line(""), ["c129715d7a2bc9a3:1"]);
    }
}
