//! `snout translate --tests`: finds the fixtures of the translated scripts.

use std::path::{Path, PathBuf};

use snout_fixture::FixtureFile;
use snout_project::{Finding, Workspace, absolute};
use snout_spark::{File, export_tests, pytest_configuration};

use super::Job;
use crate::commands::diff::fixtures::Fixtures;

/// Adds the files of tests, and a warning for each test that is left out. Returns how many tests are exported.
pub(super) fn export(
    workspace: &Workspace,
    paths: &[PathBuf],
    jobs: &[Job],
    files: &mut Vec<File>,
    findings: &mut Vec<Finding>,
) -> usize {
    let named: Vec<PathBuf> = paths.iter().map(|path| absolute(path)).filter(|path| path.is_dir()).collect();
    let mut folders: Vec<&Path> = jobs.iter().map(|job| job.script.context().project_folder()).collect();
    folders.extend(named.iter().map(PathBuf::as_path));
    let mut found = Fixtures::default();
    let mut rest: Vec<&FixtureFile> = found.in_folders(workspace, &folders);

    let (mut all, mut tests) = (Vec::new(), 0);
    for job in jobs {
        let own: Vec<_> = rest.extract_if(.., |file| file.script().as_ref() == Some(&job.path)).collect();
        let translated =
            if job.translated.files.is_empty() { Err("its script is not translated") } else { Ok(&job.translated) };
        all.push(export_tests(workspace, &own, translated));
    }
    let is_imported =
        |path: &Path| jobs.iter().flat_map(|job| &job.script.analysis().files).any(|it| *it.path == *path);
    rest.retain(|file| {
        file.script().is_some_and(|script| is_imported(&script))
            || named.iter().any(|folder| file.source.path.starts_with(folder))
    });
    all.push(export_tests(workspace, &rest, Err("it tests no translated script, but macros or a text of its own")));

    if all.iter().any(|exported| exported.file.is_some()) {
        files.push(pytest_configuration());
    }
    for exported in all {
        tests += exported.tests;
        files.extend(exported.file);
        findings.extend(exported.findings);
    }
    tests
}
