//! Analyses a script with marks in it.

use std::path::Path;

use snout_analysis::{Analysis, Answer, Answers, Database, Need, Script, Settings, SourceFile, analyze};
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

/// Analyses a script beside the files that it imports.
pub(crate) fn with_files<T>(text: &str, files: &[(&str, &str)], look: impl FnOnce(&Database, Script) -> T) -> T {
    let db = Database::default();
    look(&db, load(&db, "job.pig", text, files))
}

pub(crate) fn load(db: &Database, name: &str, text: &str, files: &[(&str, &str)]) -> Script {
    let script = |answers| Script::new(db, Path::new(name).into(), text.into(), Settings::default(), answers);
    let answers = analyze(db, script(Answers::default())).needs.iter().filter_map(|need| {
        let Need::File { path, .. } = need else { return None };
        let (_, text) = files.iter().find(|(name, _)| name == path)?;
        Some((need.clone(), Answer::File(SourceFile { path: Path::new(path).into(), text: (*text).into() })))
    });
    script(answers.collect())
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
