//! Hover and completion follow the script's release of Pig.

use std::path::Path;

use snout_analysis::{Analysis, Answers, Database, Script, Settings, analyze};
use snout_data::Release;
use snout_ide::{complete, hover};
use snout_syntax::TextSize;

use crate::fixture::{SHOP, unmarked};

fn at_mark<T>(release: Release, fixture: &str, look: impl FnOnce(&Analysis, TextSize) -> T) -> T {
    let (text, marks) = unmarked(&format!("{SHOP}{fixture}"));
    let db = Database::default();
    let settings = Settings { release, ..Settings::default() };
    let script = Script::new(&db, Path::new("job.pig").into(), text.into(), settings, Answers::default());
    look(analyze(&db, script), marks[0])
}

#[test]
fn completion_leaves_out_the_functions_that_the_release_lacks() {
    for (release, is_offered) in [(Release::V0_16, false), (Release::V0_17, true)] {
        let items = at_mark(release, "r = FOREACH sales GENERATE REGEX_▮", complete).items;
        assert!(items.iter().any(|item| item.label == "REGEX_EXTRACT"));
        assert_eq!(items.iter().any(|item| item.label == "REGEX_SEARCH"), is_offered, "{release}");
    }
}

#[test]
fn hover_says_how_a_function_differs() {
    let text = |release| {
        let fixture = "r = FOREACH by_shop GENERATE BagTo▮Tuple(sales);";
        at_mark(release, fixture, |analysis, at| hover(analysis, at, &|_| None)).unwrap().contents.plain
    };
    assert!(text(Release::V0_17).contains("Pig 0.17 gives the result of BagToTuple the fields of one tuple"));
    assert!(!text(Release::V0_18).contains("Pig 0.17 gives"));
}
