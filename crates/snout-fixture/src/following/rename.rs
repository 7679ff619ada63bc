//! Finds the fixtures that a rename concerns, and checks that they still work after it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use snout_analysis::SourceFile;
use snout_ide::{FileEdits, FileRanges, ProjectName, Refusal, SymbolKind};
use snout_project::{Buffers, DiscoveryError, FoundScript, Workspace, each_script, real_path};
use snout_syntax::{Edit, TextRange, apply_edits};

use crate::engine::Engine;
use crate::engine::renaming::{Changes, Respelling};
use crate::{Case, FixtureFile, Rows, RunOptions, Setup, check};

/// The fixtures of a project.
pub struct FixtureSearch<'a> {
    pub workspace: &'a Workspace,
    pub buffers: &'a Buffers,
    pub fixtures: Vec<FoundScript>,
}

impl FixtureSearch<'_> {
    /// The places that any rename would change. The files have their real paths.
    pub fn uses(&self, name: &ProjectName) -> Vec<FileRanges> {
        let Ok((_, all_edits)) = self.edits(name, &format!("{}_renamed", name.name)) else { return Vec::new() };
        let mut found = Vec::new();
        for FileEdits { file, edits } in all_edits {
            found.push(FileRanges { file, ranges: edits.into_iter().map(|(at, _)| at).collect() });
        }
        found
    }

    /// The edits of fixtures, row files and parameter files, under their real paths.
    pub fn rename(&self, name: &ProjectName, new: &str) -> Result<Vec<FileEdits>, Refusal> {
        let (concerned, edits) = self.edits(name, new)?;
        let mut after = self.buffers.clone();
        for FileEdits { file, edits } in name.edits(new).iter().chain(&edits) {
            self.edit_buffers(&mut after, file, edits);
        }
        let harms = each_script(&concerned, |(): &mut (), path| Ok(self.new_mistake(path, &after)));
        match harms.into_iter().find_map(|harm| harm.unwrap_or_else(|error| Some(error.to_string()))) {
            Some(harm) => Err(Refusal(format!("Renaming `{}` to `{new}` would break a test. {harm}", name.name))),
            None => Ok(edits),
        }
    }

    fn edit_buffers(&self, buffers: &mut Buffers, file: &SourceFile, edits: &[(TextRange, String)]) {
        let edits = Vec::from_iter(edits.iter().map(|(at, text)| Edit { at: *at, text: text.clone() }));
        let text: Arc<str> = apply_edits(&file.text, &edits).into();
        for (spelling, _) in self.buffers.iter().filter(|(_, open)| **open == file.text) {
            if real_path(spelling) == *file.path {
                buffers.insert(spelling.clone(), text.clone());
            }
        }
        buffers.insert(file.path.clone(), text);
    }

    fn new_mistake(&self, path: &Path, after: &Buffers) -> Option<String> {
        let mistakes = |buffers| check(self.workspace, &FixtureFile::open(path, buffers), buffers).0;
        let new = mistakes(after);
        if new.is_empty() {
            return None;
        }
        let old = mistakes(self.buffers);
        let mistake = new.iter().find(|mistake| old.iter().all(|known| known.message != mistake.message))?;
        (new.len() > old.len())
            .then(|| format!("In {}: {}", path.file_name().unwrap_or_default().display(), mistake.message))
    }

    /// The fixtures that the rename may change or break, and the edits.
    fn edits(&self, name: &ProjectName, new: &str) -> Result<(Vec<FoundScript>, Vec<FileEdits>), Refusal> {
        let looked_at = each_script(&self.fixtures, |(): &mut (), path| {
            let file = FixtureFile::open(path, self.buffers);
            let changes = is_concerned(&file, name, new).then(|| self.changes(&file, name, new));
            Ok((file, changes))
        });
        let looked_at: Result<Vec<_>, DiscoveryError> = looked_at.into_iter().collect();
        let looked_at = looked_at.map_err(|error| Refusal(error.to_string()))?;
        let mut changed_files = BTreeSet::new();
        for changes in looked_at.iter().filter_map(|(_, changes)| changes.as_ref()) {
            changed_files.extend(changes.other_files());
        }
        let (mut concerned, mut all_edits, mut shared) = (Vec::new(), Vec::new(), SharedFiles::default());
        for (file, mut changes) in looked_at {
            // The tests of another script may read the same row file or parameter file.
            if changes.is_none() && named_files(&file).iter().any(|path| changed_files.contains(path)) {
                changes = Some(self.changes(&file, name, new));
            }
            let Some(mut changes) = changes else { continue };
            if let Some(why) = changes.obstacle.take() {
                return Err(Refusal(format!(
                    "In {}: {why}",
                    file.source.path.file_name().unwrap_or_default().display()
                )));
            }
            shared.add(&mut changes);
            concerned.push(FoundScript { path: file.source.path.to_path_buf(), walked: true });
            let edits = changes.finish(&file.source.text)?;
            let path = real_path(&file.source.path).into();
            if !edits.is_empty() && !all_edits.iter().any(|known: &FileEdits| known.file.path == path) {
                all_edits.push(FileEdits { file: SourceFile { path, ..file.source }, edits });
            }
        }
        all_edits.extend(shared.finish()?);
        Ok((concerned, all_edits))
    }

    fn changes(&self, file: &FixtureFile, name: &ProjectName, new: &str) -> Changes {
        let options = RunOptions { buffers: self.buffers.clone(), ..RunOptions::default() };
        let mut engine = Engine::new(self.workspace, &options);
        let mut changes = Changes::default();
        for test in &file.fixture.tests {
            engine.follow_rename(Case { file, test }, name, new, &mut changes);
        }
        changes
    }
}

/// Whether the fixture tests a script that has the name, and may spell the old or the new name in some way.
fn is_concerned(file: &FixtureFile, name: &ProjectName, new: &str) -> bool {
    let text = &file.source.text;
    let may_have_name = text.contains(&*name.name)
        || text.contains(new)
        || name.kind == SymbolKind::MacroParameter
        || !named_files(file).is_empty();
    may_have_name && file.script().is_none_or(|script| name.scripts.contains(&*real_path(&script)))
}

/// The real paths of the row files and parameter files.
fn named_files(file: &FixtureFile) -> Vec<Arc<Path>> {
    let tests = &file.fixture.tests;
    let (mut paths, mut rows) = (Vec::new(), Vec::new());
    for Setup { param_files, given, stubs, .. } in tests.iter().map(|test| &test.setup).chain([&file.fixture.shared]) {
        paths.extend(param_files.iter().cloned());
        rows.extend(given.iter().filter_map(|given| given.rows.clone()));
        rows.extend(stubs.iter().filter_map(|stub| Rows::of(stub.returns.as_ref()?)));
    }
    rows.extend(tests.iter().flat_map(|test| &test.expect).filter_map(|expected| expected.rows.clone()));
    for rows in rows {
        if let Rows::File(named) = rows {
            paths.push(named.path);
        }
    }
    paths.iter().map(|path| real_path(&file.beside(&path.value)).into()).collect()
}

/// What all tests need of the words in the files beside their fixtures.
#[derive(Default)]
struct SharedFiles(BTreeMap<Arc<Path>, (SourceFile, RespellingsByOffset)>);

type RespellingsByOffset = BTreeMap<u32, Vec<Respelling>>;

impl SharedFiles {
    fn add(&mut self, changes: &mut Changes) {
        for (file, spelling) in changes.in_other_files.drain(..) {
            let (_, words) = self.0.entry(file.path.clone()).or_insert((file, BTreeMap::new()));
            words.entry(spelling.word.at.start().into()).or_default().push(spelling);
        }
    }

    fn finish(self) -> Result<Vec<FileEdits>, Refusal> {
        let mut all_edits = Vec::new();
        for (file, words) in self.0.into_values() {
            let mut edits = Vec::new();
            for wishes in words.values() {
                let (word, new) = Respelling::agreed(wishes)?;
                if word.value != new {
                    edits.push((word.at, new));
                }
            }
            if !edits.is_empty() {
                all_edits.push(FileEdits { file, edits });
            }
        }
        Ok(all_edits)
    }
}
