//! What the fuzz targets share.

use jiff::tz::TimeZone;
use snout_data::Value;
use snout_functions::{CallSite, Environment, Failure, function};
use snout_syntax::{Diagnostic, Span, TextRange};

/// Cuts an input into parts. The last takes the rest, and those that are missing are empty.
pub fn parts<'a, const N: usize>(input: &'a str, separator: &str) -> [&'a str; N] {
    let mut parts = input.splitn(N, separator);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// The line between two files in one input.
pub const NEXT_FILE: &str = "\n---\n";

#[track_caller]
pub fn assert_within(text: &str, at: TextRange) {
    assert!(text.get(at.start().into()..at.end().into()).is_some(), "{at:?} is not between characters of {text:?}");
}

/// Every place in the diagnostic is in its file, and the edits of each fix can all be made.
pub fn assert_well_placed<'a>(diagnostic: &Diagnostic, text_of: impl Fn(Span) -> &'a str) {
    let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.at);
    for at in diagnostic.related.iter().map(|label| label.at).chain(edits).chain([diagnostic.at]) {
        assert_within(text_of(at), at.range);
    }
    for fix in &diagnostic.fixes {
        let mut places: Vec<_> = fix.edits.iter().map(|edit| edit.at).collect();
        places.sort_by_key(|at| (at.file, at.range.start(), at.range.end()));
        let overlap = |pair: &[Span]| pair[0].file == pair[1].file && pair[0].range.end() > pair[1].range.start();
        assert!(!places.windows(2).any(overlap), "the edits of a fix overlap in {diagnostic:#?}");
    }
}

pub fn chararray(text: &str) -> Value {
    Value::Chararray(text.into())
}

/// Calls a built-in function in a run that starts in 2020, in UTC.
pub fn call(name: &str, arguments: &[Value]) -> Result<Value, Failure> {
    let environment = Environment { zone: TimeZone::UTC, started_millis: 1_600_000_000_000, read_file: None };
    let site = CallSite { options: &[], arguments: None, environment: &environment };
    function(name).and_then(|function| function.body(&site)).expect("a function that snout runs")?(arguments)
}
