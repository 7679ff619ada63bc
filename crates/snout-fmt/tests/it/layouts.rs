//! Scripts as they are written and as they come out.

use expect_test::expect_file;
use snout_fmt::{KeywordCase, Options, edits, format};
use snout_syntax::{TextRange, apply_edits};

const OPTIONS: Options = Options { width: 60, indent: 4, keyword_case: KeywordCase::Upper, align: false };

/// Each example in `layouts.txt` is a script, then `>>>` and its formatted text if that differs.
/// One whose title starts with "aligned" has that option on. `UPDATE_EXPECT=1` rewrites the formatted texts.
#[test]
fn examples_come_out_as_shown() {
    let mut shown = String::new();
    for example in include_str!("layouts.txt").split("=== ").skip(1) {
        let (title, example) = example.split_once('\n').unwrap();
        let written = example.split(">>>\n").next().unwrap();
        let options = Options { align: title.starts_with("aligned"), ..OPTIONS };
        let formatted = format(written, options);
        assert_eq!(format(&formatted, options), formatted, "formatting `{title}` again changes it");
        shown += &format!("=== {title}\n{written}");
        if formatted != written {
            shown += &format!(">>>\n{formatted}");
        }
    }
    expect_file!["layouts.txt"].assert_eq(&shown);
}

#[test]
fn line_ends_are_kept() {
    let written = "b = foreach a { -- why\r\ngenerate x;};\r\n\r\ndump b";
    assert_eq!(format(written, OPTIONS), "b = FOREACH a { -- why\r\n    GENERATE x;\r\n};\r\n\r\nDUMP b\r\n");
}

#[test]
fn keywords_can_be_lower_case_or_left_alone() {
    let with = |keyword_case| format("A  = Load 'x' AS (N:INT);\n", Options { keyword_case, ..OPTIONS });
    assert_eq!(with(KeywordCase::Lower), "A = load 'x' as (N:int);\n");
    assert_eq!(with(KeywordCase::Preserve), "A = Load 'x' AS (N:INT);\n");
}

#[test]
fn a_range_formats_only_the_statements_that_it_touches() {
    let text = "a = load 'a';\nb = load 'b';\nc = load 'c';\n";
    let found = edits(text, OPTIONS, Some(TextRange::new(14.into(), 28.into())));
    assert_eq!(apply_edits(text, &found), "a = load 'a';\nb = LOAD 'b';\nc = load 'c';\n");
}

#[test]
fn an_empty_text_stays_empty() {
    assert_eq!([format("", OPTIONS), format(" \n\n", OPTIONS)], ["", ""]);
}
