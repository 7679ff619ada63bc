//! Analyses a script with marks in it.

use std::path::Path;

use snout_analysis::{Analysis, Answers, Database, Script, Settings, analyze};
use snout_syntax::TextSize;

/// The first lines of most fixtures.
pub(crate) const SHOP: &str = "\
sales = LOAD 'sales' AS (id:int, shop:chararray, price:double);
shops = LOAD 'shops' AS (id:int, site:(town:chararray, zip:int));
by_shop = GROUP sales BY shop;
";

pub(crate) fn analysed<T>(text: &str, look: impl FnOnce(&Analysis) -> T) -> T {
    let db = Database::default();
    let script = Script::new(&db, Path::new("job.pig").into(), text.into(), Settings::default(), Answers::default());
    look(analyze(&db, script))
}

/// The text without its marks, and where they were.
pub(crate) fn unmarked(fixture: &str) -> (String, Vec<TextSize>) {
    let mut text = String::new();
    let mut marks: Vec<TextSize> = fixture
        .split('▮')
        .map(|part| {
            text.push_str(part);
            TextSize::of(&text)
        })
        .collect();
    marks.pop();
    (text, marks)
}
