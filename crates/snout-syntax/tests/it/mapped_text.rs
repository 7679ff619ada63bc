use snout_syntax::{MappedText, TextRange, TextSize};

use crate::mapped;

const WRITTEN: &str = "load $IN; drop store";

fn find(text: &str, part: &str) -> TextRange {
    TextRange::at(TextSize::new(text.find(part).unwrap() as u32), TextSize::of(part))
}

fn edited() -> MappedText {
    mapped(WRITTEN).replace([(find(WRITTEN, "$IN"), "'a/b'"), (find(WRITTEN, "drop "), "")])
}

#[test]
fn a_part_of_a_replacement_stands_for_all_that_it_replaced() {
    let text = edited();
    let written = |part| &WRITTEN[text.span(find(text.as_str(), part)).range];
    assert_eq!(text.as_str(), "load 'a/b'; store");
    assert_eq!(
        ["load", "a/b", "d 'a", "; store", "store"].map(written),
        ["load", "$IN", "d $IN", "; drop store", "store"]
    );
}

#[test]
fn only_what_was_written_can_be_edited() {
    let text = edited();
    let exact = |part| text.exact_span(find(text.as_str(), part)).map(|span| &WRITTEN[span.range]);
    assert_eq!(["store", "'a/b'", "; store"].map(exact), [Some("store"), None, None]);
    let after_value = TextRange::empty(find(text.as_str(), ";").start());
    assert_eq!(text.exact_span(after_value).unwrap().range, TextRange::empty(find(WRITTEN, ";").start()));
}

#[test]
fn slices_and_replacements_compose() {
    let slice = edited().slice(find("load 'a/b'; store", "b'; store"));
    let text = slice.replace([(find(slice.as_str(), "store"), "dump")]);
    let written = |part| &WRITTEN[text.span(find(text.as_str(), part)).range];
    assert_eq!(["b", ";", "um"].map(written), ["$IN", ";", "store"]);
}

#[test]
fn written_offsets_are_found_again() {
    let text = edited();
    let rest = |part| text.offset_of(find(WRITTEN, part).start()).map(|offset| &text.as_str()[offset.into()..]);
    assert_eq!(["tore", "IN", "rop"].map(rest), [Some("tore"), Some("'a/b'; store"), None]);
}
