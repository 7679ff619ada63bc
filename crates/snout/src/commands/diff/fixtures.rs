//! The tests whose rows `snout diff` tries, and those that it saves.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use snout_diff::{OutputReport, Report, TestRows, Verdict};
use snout_fixture::comparing::{given_relations, test_addition};
use snout_fixture::{Case, FixtureFile, is_fixture};
use snout_project::{Buffers, Context, Workspace, discover_files, write_file};

use crate::exit::Stop;
use crate::render;

/// The fixtures of each project, by its folder.
#[derive(Default)]
pub(crate) struct Fixtures(BTreeMap<PathBuf, Vec<FixtureFile>>);

impl Fixtures {
    /// The fixtures in and below some folders, each once.
    pub(crate) fn in_folders(&mut self, workspace: &Workspace, folders: &[&Path]) -> Vec<&FixtureFile> {
        for folder in folders {
            self.in_folder(workspace, folder);
        }
        let all = folders.iter().flat_map(|folder| &self.0[*folder]);
        BTreeMap::from_iter(all.map(|file| (&file.source.path, file))).into_values().collect()
    }

    fn in_folder(&mut self, workspace: &Workspace, folder: &Path) -> &[FixtureFile] {
        self.0.entry(folder.to_owned()).or_insert_with_key(|folder| {
            let (found, _) = discover_files(workspace, std::slice::from_ref(folder), is_fixture);
            found.iter().map(|file| FixtureFile::open(&file.path, &Buffers::default())).collect()
        })
    }

    /// The rows that the tests of some scripts give.
    pub(crate) fn rows_for(&mut self, workspace: &Workspace, context: &Context, scripts: &[&Path]) -> Vec<TestRows> {
        let files = self.in_folder(workspace, context.project_folder());
        let mut cases = Vec::new();
        for file in files.iter().filter(|file| file.script().is_some_and(|script| scripts.contains(&&*script))) {
            cases.extend(file.fixture.tests.iter().map(|test| Case { file, test }));
        }
        let given = given_relations(workspace, &cases);
        cases.iter().zip(given).map(|(case, given)| TestRows { name: case.test.name.value.clone(), given }).collect()
    }
}

/// The outputs that differ and can have a test, with the keys of that test.
pub(super) fn tests(report: &Report) -> impl Iterator<Item = (&OutputReport, &str)> {
    report.outputs.iter().filter_map(|output| match &output.verdict {
        Verdict::Different(example) => Some((output, example.test.as_deref()?)),
        _ => None,
    })
}

pub(super) fn save_examples(context: &Context, report: &Report) -> Result<(), Stop> {
    for (output, keys) in tests(report) {
        let test = test_addition(context, &format!("{} is as it was", output.title), keys);
        let (old, path) = (test.old.as_deref().unwrap_or_default(), render::path(&test.path));
        if old.replace("\r\n", "\n").contains(keys) {
            render::aside(&format!("{path} has this test already."));
            continue;
        }
        let written = write_file(&test.path, format!("{old}{}", test.addition).as_bytes());
        written.map_err(|error| Stop::usage(format!("`{path}` {error}")))?;
        render::aside(&format!("Added the test `{}` to {path}.", test.name));
    }
    Ok(())
}
