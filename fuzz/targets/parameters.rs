//! Two files: a script, and a parameter file.

#![no_main]

use snout_fuzz::{NEXT_FILE, assert_well_placed, assert_within, parts};
use snout_syntax::{FileId, MappedText, Parameters, Substituted, substitute, tokenize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let [script, file] = parts(&input, NEXT_FILE);
    let is_strict = bytes.len().is_multiple_of(2);
    let substituted = read(script, file, is_strict);
    assert_maps_back(script, &substituted);

    // Inside quotes a line end is part of the value.
    if !file.contains(['\r', '\'', '"', '`']) && !file.is_empty() {
        let from_windows = read(script, &file.replace('\n', "\r\n"), is_strict);
        assert_eq!(from_windows.text.as_str(), substituted.text.as_str());
    }
    if script.is_ascii() && !script.contains(['$', '%', '\\', '{', '#', '>', '/']) {
        assert_eq!(substituted.text.as_str(), script);
    }
});

fn read(script: &str, file: &str, is_strict: bool) -> Substituted {
    let mapped = |text: &str| MappedText::of_file(FileId::SCRIPT, text.into());
    // Each command prints itself, or fails if it is `false`.
    let mut commands = |line: &str| Some(if line == "false" { Err(line.into()) } else { Ok(line.into()) });
    let mut parameters = Parameters::default();
    if is_strict {
        parameters.be_strict();
    }
    let mut diagnostics = parameters.assign_flag(&mapped(file), &mut |_| None);
    diagnostics.extend(parameters.assign(&mapped(file), &mut commands));
    diagnostics.iter().for_each(|diagnostic| assert_well_placed(diagnostic, |_| file));
    substitute(&mapped(script), &mut parameters, &mut commands)
}

fn assert_maps_back(script: &str, Substituted { text, unset, uses, declarations, diagnostics }: &Substituted) {
    diagnostics.iter().for_each(|diagnostic| assert_well_placed(diagnostic, |_| script));
    let declared = declarations.iter().flat_map(|declaration| [declaration.name_at, declaration.value_at]);
    for at in unset.iter().map(|(.., at)| *at).chain(uses.iter().map(|(.., at)| *at)).chain(declared) {
        assert_within(script, at.range);
    }
    let mut last_start = 0.into();
    for token in tokenize(text.as_str()).take(10_000) {
        let written = text.span(token.range).range;
        assert_within(script, written);
        assert!(written.start() >= last_start, "{token:?} is out of order");
        last_start = written.start();
        if let Some(exact) = text.exact_span(token.range) {
            assert_eq!(&script[exact.range], &text.as_str()[token.range]);
            assert_eq!(text.offset_of(exact.range.start()), Some(token.range.start()));
        }
    }
}
