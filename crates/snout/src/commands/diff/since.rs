//! `snout diff --since`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use snout_diff::render::Compared;
use snout_diff::{Report, Request, Revision, Version, affected_files, outputs_of_one};
use snout_project::{Buffers, DiscoveryError, Workspace, absolute, discover_files, has_script_name, read_source_from};

use super::scripts::{Comparer, version};
use crate::exit::Stop;
use crate::render;

struct Since<'a> {
    comparer: &'a mut Comparer,
    revision: Revision,
    old_workspace: Workspace,
    buffers: Buffers,
    /// The files that the affected scripts import or run.
    included: BTreeSet<PathBuf>,
}

pub(super) fn compare_all(
    comparer: &mut Comparer,
    name: &str,
    paths: &[PathBuf],
    piped: Option<&Path>,
) -> Result<Vec<Compared>, Stop> {
    let mut buffers = Buffers::default();
    let mut paths: Vec<_> = paths.iter().map(|path| absolute(path)).collect();
    if let Some(path) = piped {
        let text =
            read_source_from(std::io::stdin()).map_err(|error| DiscoveryError::Unreadable(path.to_owned(), error))?;
        buffers.insert(absolute(path).into(), text);
        paths.push(absolute(path));
    }
    if paths.is_empty() {
        paths.push(absolute(Path::new(".")));
    }
    let inside = paths[0].ancestors().find(|folder| folder.is_dir()).unwrap_or(&paths[0]);
    let revision = Revision::lay_out(inside, name).map_err(|error| Stop::usage(error.to_string()))?;
    let old_workspace = Workspace::new(revision.options(comparer.workspace.options()));
    let mut since = Since { comparer, revision, old_workspace, buffers, included: BTreeSet::new() };

    let mut found = since.changed_scripts(&since.scripts(&paths)?, None)?;
    // A file of macros has no results of its own, so the scripts that import it stand for it.
    for library in paths.iter().filter(|path| !path.is_dir()) {
        if found.iter().any(|(path, compared)| path == library && compared.report.outputs.is_empty()) {
            let project = since.comparer.workspace.context(library)?.project_folder().to_owned();
            let mut others = since.scripts(&[project])?;
            others.retain(|other| found.iter().all(|(path, _)| path != other));
            found.extend(since.changed_scripts(&others, Some(library))?);
        }
    }
    found.retain(|(path, compared)| !since.included.contains(path) || !compared.report.outputs.is_empty());
    let mut all: Vec<_> = found.into_iter().map(|(_, compared)| compared).collect();
    all.extend(since.deleted_scripts(&paths)?);
    Ok(all)
}

impl Since<'_> {
    fn scripts(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, Stop> {
        let (piped, mut searched): (Vec<_>, Vec<_>) =
            paths.iter().cloned().partition(|path| self.buffers.contains_key(&**path));
        searched.retain(|path| path.exists() || self.revision.old_path(path).is_none());
        let (found, errors) = discover_files(&self.comparer.workspace, &searched, has_script_name);
        match errors.into_iter().next() {
            Some(error) => Err(error.into()),
            None => Ok(found.into_iter().map(|script| script.path).chain(piped).collect()),
        }
    }

    /// With a library, only the scripts that include it are compared.
    fn changed_scripts(
        &mut self,
        scripts: &[PathBuf],
        library: Option<&Path>,
    ) -> Result<Vec<(PathBuf, Compared)>, Stop> {
        let mut found = Vec::new();
        for path in scripts {
            self.comparer.require_not_cancelled()?;
            let new = version(&self.comparer.workspace, path, &self.buffers)?;
            let old_path = self.revision.old_path(path).map(Path::to_owned);
            let old = old_path.as_deref().map(|old_path| self.old_version(old_path)).transpose();
            let Some(included) = affected_files(old.as_ref().ok().and_then(Option::as_ref), &new) else { continue };
            if library.is_some_and(|library| !included.iter().any(|file| file == library)) {
                continue;
            }
            self.included.extend(included);
            let report = match (old, &old_path) {
                (Ok(Some(old)), Some(old_path)) => self.comparer.two_versions(&old, &new, old_path)?,
                (Err(_), _) => Report::not_compared("the old version or its `snout.toml` cannot be read".into()),
                _ => self.one_version(&new, &new, 1),
            };
            let (old, new) = (old_path.as_deref().map(render::path), Some(render::path(path)));
            found.push((path.clone(), Compared { old, new, is_port: false, report }));
        }
        Ok(found)
    }

    fn deleted_scripts(&mut self, paths: &[PathBuf]) -> Result<Vec<Compared>, Stop> {
        let mut deleted: Vec<_> = self.revision.deleted_scripts().into_iter().map(Path::to_owned).collect();
        deleted.retain(|script| {
            paths.iter().any(|path| script.starts_with(path)) && !self.buffers.contains_key(&**script)
        });
        let mut found = Vec::new();
        for path in
            deleted.iter().filter(|path| !self.old_workspace.excludes(&self.revision.then(path))).collect::<Vec<_>>()
        {
            let old = self.old_version(path)?;
            let home = Version { context: self.comparer.workspace.context(path)?, ..old.clone() };
            let report = self.one_version(&old, &home, 0);
            found.push(Compared { old: Some(render::path(path)), new: None, is_port: false, report });
        }
        Ok(found)
    }

    fn old_version(&self, path: &Path) -> Result<Version, Stop> {
        version(&self.old_workspace, &self.revision.then(path), &Buffers::default())
    }

    /// `home` is the same text at its place in the working tree.
    fn one_version(&mut self, only: &Version, home: &Version, side: usize) -> Report {
        let mut report = outputs_of_one(only, side, &Request::default());
        let mut versions = [None, None];
        versions[side] = Some(only);
        self.comparer.downstream.add_to(&mut report, &self.comparer.workspace, home, versions, &home.context.script);
        report
    }
}
