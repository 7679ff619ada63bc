//! Input at and past the stated limits.

use snout_syntax::{Dialect, MAX_EXPANSION, MAX_NESTING, Parameters, substitute};

use crate::{mapped, read, with_deep_stack};

fn codes(text: &str) -> Vec<&'static str> {
    read(text, Dialect::Grunt).diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect()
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

#[test]
fn the_limit_on_parameters_holds_across_the_texts_of_one_script() {
    let mut parameters = Parameters::default();
    parameters.bind("A", &"x".repeat(MAX_EXPANSION / 64));
    let mut is_refused =
        || !substitute(&mapped("%declare B $A"), &mut parameters, &mut |_| None).diagnostics.is_empty();
    assert_eq!((1..100).filter(|_| is_refused()).collect::<Vec<_>>(), [65]);
}

#[test]
fn a_mistake_that_is_repeated_is_shown_a_few_times_and_fixed_everywhere() {
    for word in ["\u{a0}x", "\"x\""] {
        let script = read(&format!("b = FOREACH a GENERATE {};", [word; 500].join(",")), Dialect::Grunt);
        let [mistake] = &script.diagnostics[..] else { panic!("{:?}", script.diagnostics) };
        assert_eq!((mistake.related.len(), mistake.fixes[0].edits.len()), (50, 500));
    }
}
