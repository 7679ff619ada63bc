//! Which tests to run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::Args;
use snout_fixture::{Case, FixtureFile, Test, Word, is_fixture};
use snout_project::{Buffers, Workspace, absolute, discover_files, has_script_name};

use super::Chosen;
use crate::exit::{Status, Stop};
use crate::render;

#[derive(Args)]
pub(super) struct Choice {
    /// Fixtures, folders of them, scripts whose fixtures to run, or FIXTURE::NAME for one test
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names hold this text, in any letter case
    #[arg(short = 'k', long = "filter", value_name = "TEXT")]
    filters: Vec<String>,
    /// Leave out the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Take the text of --filter and --skip as a whole name
    #[arg(long)]
    exact: bool,
}

/// Stands for the tests of a fixture that has a mistake outside them, so that it is reported once.
static WHOLE_FILE: LazyLock<Test> =
    LazyLock::new(|| Test { name: Word::unplaced("(the whole file)"), ..Test::default() });

impl Choice {
    /// The fixtures in the order of their paths, each with the names that were asked for, or `None` for all.
    pub(super) fn paths(&self, workspace: &Workspace) -> Result<BTreeMap<PathBuf, Option<Vec<String>>>, Stop> {
        let mut chosen = BTreeMap::new();
        for path in &self.paths {
            let (path, name) = split_test_name(path);
            for fixture in fixtures(workspace, path)? {
                match (chosen.entry(fixture).or_insert(Some(vec![])), name) {
                    (Some(names), Some(name)) => names.push(name.to_owned()),
                    (names, _) => *names = None,
                }
            }
        }
        Ok(chosen)
    }

    pub(super) fn files(&self, workspace: &Workspace) -> Result<Vec<Chosen>, Stop> {
        let mut files = Vec::new();
        for (path, names) in self.paths(workspace)? {
            files.push((FixtureFile::open(&path, &Buffers::default()), names.unwrap_or_default()));
        }
        Ok(files)
    }

    /// Finding no test is a failure.
    pub(super) fn cases<'a>(&self, files: &'a [Chosen]) -> Result<Vec<Case<'a>>, Stop> {
        let mut cases = vec![];
        for (file, names) in files {
            if !file.fixture.mistakes.is_empty() {
                cases.push(Case { file, test: &WHOLE_FILE });
                continue;
            }
            for name in names {
                if file.fixture.tests.iter().all(|test| test.name.value != *name) {
                    return Err(none(format!("`{}` has no test named `{name}`", render::path(&file.source.path))));
                }
            }
            for test in &file.fixture.tests {
                if (names.is_empty() || names.contains(&test.name.value)) && self.passes_filters(&test.name.value) {
                    cases.push(Case { file, test });
                }
            }
        }
        if cases.is_empty() { Err(none(self.why_no_tests(files))) } else { Ok(cases) }
    }

    fn passes_filters(&self, name: &str) -> bool {
        let matches =
            |text: &String| if self.exact { name == text } else { name.to_lowercase().contains(&text.to_lowercase()) };
        (self.filters.is_empty() || self.filters.iter().any(matches)) && !self.skip.iter().any(matches)
    }

    fn why_no_tests(&self, files: &[Chosen]) -> String {
        let all: usize = files.iter().map(|(file, _)| file.fixture.tests.len()).sum();
        if all > 0 {
            return format!("the filters leave none of {}", render::count(all, "test"));
        }
        let paths: Vec<_> = self.paths.iter().map(|path| format!("`{}`", render::path(path))).collect();
        let paths = paths.join(" or ");
        format!("there are no tests for {paths}: fixtures end in .pigtest.toml, and ignored files are passed over")
    }
}

/// Splits `FIXTURE::NAME`, unless a file has that whole name.
fn split_test_name(path: &Path) -> (&Path, Option<&str>) {
    match path.to_str().unwrap_or_default().split_once("::") {
        Some((fixture, name)) if !path.exists() => (Path::new(fixture), Some(name)),
        _ => (path, None),
    }
}

fn none(message: String) -> Stop {
    Stop::Message(Status::FAILED, message)
}

/// The fixtures at a path. The fixtures of a script are looked for all over its project.
fn fixtures(workspace: &Workspace, path: &Path) -> Result<Vec<PathBuf>, Stop> {
    let is_script = path.is_file() && has_script_name(path);
    let searched = if is_script { workspace.context(path)?.root } else { path.to_owned() };
    let (found, errors) = discover_files(workspace, &[searched], is_fixture);
    if let Some(error) = errors.into_iter().next() {
        return Err(error.into());
    }
    let mut fixtures = Vec::new();
    for fixture in found {
        if !is_script || FixtureFile::open(&fixture.path, &Buffers::default()).script() == Some(absolute(path)) {
            fixtures.push(fixture.path);
        }
    }
    Ok(fixtures)
}
