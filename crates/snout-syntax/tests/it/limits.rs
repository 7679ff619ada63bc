//! Input at and past the stated limits.

use snout_syntax::{MAX_NESTING, Reader};

use crate::{read, with_deep_stack};

fn codes(text: &str) -> Vec<&'static str> {
    read(text, Reader::Grunt).diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn nesting_is_refused_only_past_the_limit() {
    with_deep_stack(|| {
        let shapes = [
            ("b = FOREACH a GENERATE ", "f(", "x", ")", ";"),
            ("b = FOREACH a GENERATE ", "", "x", " + 1", ";"),
            ("b = LOAD 'in' AS (", "t:(", "x", ")", ");"),
            ("b = DISTINCT ", "(DISTINCT ", "a", ")", ";"),
        ];
        for (head, open, core, close, tail) in shapes {
            let nested = |depth| format!("{head}{}{core}{}{tail}", open.repeat(depth), close.repeat(depth));
            assert_eq!(codes(&nested(MAX_NESTING - 2)), [""; 0]);
            assert_eq!(codes(&nested(MAX_NESTING * 10)), ["limit-exceeded"]);
        }
    });
}

#[test]
fn a_long_chain_of_conditions_is_not_nesting() {
    assert_eq!(codes(&format!("b = FILTER a BY x{};", " OR x".repeat(MAX_NESTING * 10))), [""; 0]);
}

#[test]
fn parameters_that_double_are_refused_once() {
    let script = format!("%declare A xxxxxxxx\n{}a = LOAD '$A';", "%declare A $A$A\n".repeat(60));
    assert_eq!(codes(&script), ["limit-exceeded"]);
}
