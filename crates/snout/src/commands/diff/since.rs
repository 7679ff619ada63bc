//! `snout diff --since`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use snout_diff::render::Compared;
use snout_diff::{
    Change, Conclusion, Report, Request, Revision, Version, affected_files, outputs_of_one, paired_launches,
};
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
            let report = match &old_path {
                Some(old_path) if let Ok(launches) = self.launches(old_path, &new) => {
                    self.worst_report(&launches, old_path, library)?
                }
                _ if !self.is_affected(None, &new, library) => None,
                Some(_) => Some(Report::not_compared("the old version or its `snout.toml` cannot be read".into())),
                None => Some(self.one_version(&new, &new, 1)),
            };
            let Some(report) = report else { continue };
            let (old, new) = (old_path.as_deref().map(render::path), Some(render::path(path)));
            found.push((path.clone(), Compared { old, new, port: None, report }));
        }
        Ok(found)
    }

    /// Both versions under each launch that they share.
    fn launches(&self, old_path: &Path, new: &Version) -> Result<Vec<[Version; 2]>, Stop> {
        let old = self.old_version(old_path)?;
        let old_contexts = self.old_workspace.contexts(&old.context.script)?;
        let new_contexts = self.comparer.workspace.contexts(&new.context.script)?;
        let mut launches = Vec::new();
        for [old_context, new_context] in paired_launches(&old_contexts, &new_contexts) {
            launches.push([
                Version { context: old_context, ..old.clone() },
                Version { context: new_context, ..new.clone() },
            ]);
        }
        Ok(launches)
    }

    /// The report on the first launch that shows a difference, if any does. It is `None` if no launch is affected.
    fn worst_report(
        &mut self,
        launches: &[[Version; 2]],
        old_path: &Path,
        library: Option<&Path>,
    ) -> Result<Option<Report>, Stop> {
        let mut worst = None::<Report>;
        for [old, new] in launches {
            let conclusion = worst.as_ref().map(Report::conclusion);
            if conclusion == Some(Conclusion::Different) || !self.is_affected(Some(old), new, library) {
                continue;
            }
            let mut report = self.comparer.two_versions(old, new, old_path)?;
            if let Some(launch) = new.context.launch.as_ref().filter(|_| launches.len() > 1) {
                let description = format!("this report is for the launch `{}`", launch.name);
                report.changes.insert(0, Change { description, is_difference: false });
            }
            if Some(report.conclusion()) > conclusion {
                worst = Some(report);
            }
        }
        Ok(worst)
    }

    /// Also notes the files that an affected script includes.
    fn is_affected(&mut self, old: Option<&Version>, new: &Version, library: Option<&Path>) -> bool {
        let Some(included) = affected_files(old, new) else { return false };
        if library.is_some_and(|library| !included.iter().any(|file| file == library)) {
            return false;
        }
        self.included.extend(included);
        true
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
            found.push(Compared { old: Some(render::path(path)), new: None, port: None, report });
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
