//! A `*.pigtest.toml`.

#![no_main]

use snout_fixture::{Fixture, Literal, LiteralKind, Rows, parse};
use snout_fuzz::{assert_well_placed, assert_within};
use snout_syntax::{FileId, Span};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let fixture = parse(&text);
    let place = |range| Span { file: FileId::SCRIPT, range };
    for mistake in fixture.all_mistakes() {
        assert_well_placed(&mistake.relocate(place, |range| Some(place(range))), |_| &text);
    }
    assert!(!fixture.tests.is_empty() || !fixture.mistakes.is_empty(), "a fixture without tests passes in silence");
    fixture.tests.iter().for_each(|test| assert_within(&text, test.range));
    if fixture.all_mistakes().next().is_some() {
        return;
    }

    for relation in fixture.tests.iter().flat_map(|test| test.setup.given.iter().chain(&test.expect)) {
        assert_within(&text, relation.key.at);
        if let Some(Rows::Inline(rows)) = &relation.rows {
            rows.value.iter().for_each(|row| assert_is_where_it_says(&text, row));
        }
    }
    // `snout test --update` adds its first expectation there.
    for (index, test) in fixture.tests.iter().enumerate().filter(|(_, test)| test.fails.is_none()) {
        let Some(end) = test.open_end.map(usize::from) else { continue };
        let (before, after) = text.split_at(end + text[end..].find(['\r', '\n']).unwrap_or(text.len() - end));
        assert_eq!(valid(&format!("{before}\nexpect.added = []{after}")).tests[index].expect.len(), 1);
    }
    if !text.contains(['\r', '\u{feff}']) {
        assert_eq!(valid(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).tests.len(), fixture.tests.len());
    }
});

fn valid(text: &str) -> Fixture {
    let fixture = parse(text);
    assert_eq!(fixture.all_mistakes().next(), None, "in {text}");
    fixture
}

/// The text in a cell's range reads as that cell.
fn assert_is_where_it_says(text: &str, literal: &Literal) {
    assert_within(text, literal.at);
    match &literal.kind {
        LiteralKind::Array(items) => items.iter().for_each(|item| assert_is_where_it_says(text, item)),
        LiteralKind::Table(entries) => entries.iter().for_each(|(_, value)| assert_is_where_it_says(text, value)),
        kind => {
            let alone = valid(&format!("[[test]]\ngiven.a = [{}]", &text[literal.at]));
            let Some(Rows::Inline(rows)) = &alone.tests[0].setup.given[0].rows else { panic!("{alone:?}") };
            assert_eq!(&rows.value[0].kind, kind);
        }
    }
}
