//! Keeps a fixture's paths right when files or folders move.

use snout_project::{Moves, absolute};
use snout_syntax::{TextRange, TextSize};

use super::edits::WordEdits;
use crate::values::string;
use crate::{FixtureFile, Rows, Setup, Word};

/// `respelled` has the old and the new text of each path and command that changes in the fixture's script.
pub fn follow_moves(file: &FixtureFile, moves: &Moves, respelled: &[(String, String)]) -> Vec<(TextRange, String)> {
    let (fixture, text) = (&file.fixture, &*file.source.text);
    let mut edits = WordEdits::default();
    let mut paths = Vec::from_iter(fixture.script.clone());
    for setup in fixture.tests.iter().map(|test| &test.setup).chain([&fixture.shared]) {
        paths.extend(paths_in(setup));
        for (_, value) in &setup.params {
            if let Some(new) = moves.follow_parameter(&value.value, &file.source.path) {
                edits.string(value, &new);
            }
        }
        let given = setup.given.iter().map(|given| &given.key);
        for key in
            given.chain(setup.mappings.iter().map(|(key, _)| key)).chain(setup.stubs.iter().map(|stub| &stub.key))
        {
            let name = key.value.split('#').next().unwrap_or_default().trim_matches('`').trim_end_matches('/');
            if let Some((_, new)) = respelled.iter().find(|(old, _)| old.trim_end_matches('/') == name) {
                edits.key(key, &key.value.replacen(name, new.trim_end_matches('/'), 1));
            }
        }
    }
    for expected in fixture.tests.iter().flat_map(|test| &test.expect) {
        paths.extend(row_file(expected.rows.clone()));
    }
    for path in &paths {
        if let Some(new) = moves.follow(&path.value, &file.source.path) {
            edits.string(path, &new);
        }
    }
    let mut edits = edits.finish(text);
    if let Some(script) = script_to_name(file, moves) {
        let start = TextSize::of(text) - TextSize::of(text.trim_start_matches('\u{feff}'));
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        edits.insert(0, (TextRange::empty(start), format!("script = {}{line_end}", string(&script))));
    }
    edits
}

fn paths_in(setup: &Setup) -> Vec<Word> {
    let mut paths = setup.param_files.clone();
    paths.extend(setup.mappings.iter().map(|(_, local)| local.clone()));
    paths.extend(setup.given.iter().filter_map(|given| row_file(given.rows.clone())));
    for returned in setup.stubs.iter().filter_map(|stub| stub.returns.as_ref()) {
        // A function's stub may return any text, so only a name with an ending is taken for a row file.
        paths.extend(row_file(Rows::of(returned)).filter(|path| path.value.contains('.')));
    }
    paths
}

fn row_file(rows: Option<Rows>) -> Option<Word> {
    let Rows::File(named) = rows? else { return None };
    Some(named.path)
}

/// The path of the script, if the fixture has so far found it by their names, and no longer will.
fn script_to_name(file: &FixtureFile, moves: &Moves) -> Option<String> {
    if file.fixture.script.is_some() {
        return None;
    }
    let script = file.script().filter(|script| script.exists())?;
    let by_new_name = FixtureFile::new(&moves.after(&file.source.path), "".into()).script()?;
    if absolute(&by_new_name) == moves.after(&script) {
        return None;
    }
    let name = script.file_name()?.to_str()?;
    moves.follow(name, &file.source.path).or(Some(name.to_owned()))
}
