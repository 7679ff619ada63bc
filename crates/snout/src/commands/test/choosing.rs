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
    LazyLock::new(|| Test { name: Word { value: "(the whole file)".into(), ..Word::default() }, ..Test::default() });

impl Choice {
    /// The fixtures in the order of their paths, each with the names that were asked for, or `None` for all.
    pub(super) fn paths(&self, workspace: &Workspace) -> Result<BTreeMap<PathBuf, Option<Vec<String>>>, Stop> {
        let mut chosen = BTreeMap::new();
        for path in &self.paths {
            let named = path.to_str().and_then(|text| text.split_once("::")).filter(|_| !path.exists());
            let (path, name) = named.map_or((&**path, None), |(path, name)| (Path::new(path), Some(name)));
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
        let open = |(path, names): (PathBuf, Option<_>)| {
            (FixtureFile::open(&path, &Buffers::default()), names.unwrap_or_default())
        };
        Ok(self.paths(workspace)?.into_iter().map(open).collect())
    }

    /// Finding none is a failure.
    pub(super) fn cases<'a>(&self, files: &'a [Chosen]) -> Result<Vec<Case<'a>>, Stop> {
        let fits = |name: &str, text: &String| {
            if self.exact { name == text } else { name.to_lowercase().contains(&text.to_lowercase()) }
        };
        let mut cases = vec![];
        for (file, names) in files {
            if !file.fixture.mistakes.is_empty() {
                cases.push(Case { file, test: &WHOLE_FILE });
                continue;
            }
            if let Some(name) =
                names.iter().find(|name| file.fixture.tests.iter().all(|test| test.name.value != **name))
            {
                return Err(none(format!("`{}` has no test named `{name}`", render::path(&file.source.path))));
            }
            let is_wanted = |name: &String| {
                (names.is_empty() || names.contains(name))
                    && (self.filters.is_empty() || self.filters.iter().any(|text| fits(name, text)))
                    && !self.skip.iter().any(|text| fits(name, text))
            };
            cases.extend(
                file.fixture.tests.iter().filter(|test| is_wanted(&test.name.value)).map(|test| Case { file, test }),
            );
        }
        let paths = self.paths.iter().map(|path| format!("`{}`", render::path(path))).collect::<Vec<_>>().join(" or ");
        match files.iter().map(|(file, _)| file.fixture.tests.len()).sum::<usize>() {
            _ if !cases.is_empty() => Ok(cases),
            0 => Err(none(format!(
                "there are no tests for {paths}: fixtures end in .pigtest.toml, and ignored files are passed over"
            ))),
            all => Err(none(format!("the filters leave none of {}", render::count(all, "test")))),
        }
    }
}

fn none(message: String) -> Stop {
    Stop::Message(Status::FAILED, message)
}

/// Those of a script are looked for all over its project.
fn fixtures(workspace: &Workspace, path: &Path) -> Result<Vec<PathBuf>, Stop> {
    let is_script = path.is_file() && has_script_name(path);
    let searched = if is_script { workspace.context(path)?.root } else { path.to_owned() };
    let (found, errors) = discover_files(workspace, &[searched], is_fixture);
    errors.into_iter().try_for_each(Err)?;
    let tests_it = |fixture: &PathBuf| FixtureFile::open(fixture, &Buffers::default()).script() == Some(absolute(path));
    Ok(found.into_iter().map(|found| found.path).filter(|fixture| !is_script || tests_it(fixture)).collect())
}
