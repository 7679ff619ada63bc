//! References and rename across the scripts of a project.
//!
//! The caller hands the scripts over as a [`Project`], so this module reads no file. The server's project is the
//! open folders, and a test's can be a list of texts.

mod moves;
mod readers;
mod search;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use moves::{Destination, NamedPath, Respelled, named_paths, respell};
pub use readers::Readers;
pub use search::ProjectName;
use search::Visited;
use snout_analysis::{Analysis, Database, Script, SourceFile, analyze};
use snout_syntax::{Edit, FileId, Span, TextRange, TextSize};

use crate::paths::{LinkTarget, link_at, links_in};
use crate::rename::{Refusal, check_meaning, check_uses, prepare_rename, spelled};
use crate::symbols::{SymbolKind, word_at};

/// All the scripts that a search may look at, and the other files that can name what is in them.
pub trait Project: Sync {
    /// Calls `look` on each script, perhaps on several threads, and returns the results in the order of the paths.
    fn each_script<T: Send>(
        &self,
        look: impl Fn(&mut dyn ProjectScript) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError>;

    /// The same for some files only, which may have any name.
    fn these_scripts<T: Send>(
        &self,
        paths: &[Arc<Path>],
        look: impl Fn(&mut dyn ProjectScript) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError>;

    /// The one path that all spellings of a file share, whatever links they go through.
    fn real_path(&self, path: &Arc<Path>) -> Arc<Path> {
        path.clone()
    }

    /// The keys under which the configuration gives a script's parameter its value.
    fn parameter_keys(&self, _script: &Path, _name: &str) -> Option<FileRanges> {
        None
    }

    /// The places where launchers give a script's parameter its value. It is refused if one of them cannot be changed.
    fn parameter_in_launchers(&self, _script: &Path, _name: &str) -> Result<Vec<FileRanges>, Refusal> {
        Ok(Vec::new())
    }

    /// The places where tests use a name.
    fn uses_in_tests(&self, _name: &ProjectName) -> Vec<FileRanges> {
        Vec::new()
    }

    /// The edits with which tests follow a rename.
    fn rename_in_tests(&self, _name: &ProjectName, _new: &str) -> Result<Vec<FileEdits>, Refusal> {
        Ok(Vec::new())
    }
}

/// One script of a [`Project`]. Most scripts are ruled out by their text, so analysis waits until it is asked for.
pub trait ProjectScript {
    fn source(&self) -> &SourceFile;

    /// Loads the script with all its needs answered.
    fn load(&mut self) -> (&Database, Script);

    /// Loads the script just far enough for its analysis to know which files it reads.
    fn load_files_only(&mut self) -> (&Database, Script) {
        self.load()
    }
}

/// Why a project's scripts could not all be searched, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectError(pub String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RenameError {
    Refused(Refusal),
    Project(ProjectError),
}

/// Ranges of one file, in order and each once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRanges {
    pub file: SourceFile,
    pub ranges: Vec<TextRange>,
}

/// Replacements in one file, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdits {
    pub file: SourceFile,
    pub edits: Vec<(TextRange, String)>,
}

/// Groups spans by their files, in the order of the paths. Files in jars are left out, since no editor opens them.
pub fn ranges_by_file(analysis: &Analysis, spans: impl IntoIterator<Item = Span>) -> Vec<FileRanges> {
    let mut found = Vec::new();
    for span in spans {
        let file = &analysis.files[span.file.0 as usize];
        if !file.is_in_jar() {
            found.push(FileRanges { file: file.clone(), ranges: vec![span.range] });
        }
    }
    merged(found)
}

/// Several scripts may lead to one range of a file that they share.
fn merged(found: Vec<FileRanges>) -> Vec<FileRanges> {
    let mut by_path = BTreeMap::<Arc<Path>, FileRanges>::new();
    for FileRanges { file, ranges } in found {
        let known = by_path.entry(file.path.clone()).or_insert(FileRanges { file, ranges: Vec::new() });
        known.ranges.extend(ranges);
    }
    for FileRanges { ranges, .. } in by_path.values_mut() {
        ranges.sort_by_key(|range| range.start());
        ranges.dedup();
    }
    by_path.into_values().collect()
}

/// The references to the name at an offset, in all scripts and tests. The files have their real paths.
///
/// On the path of an imported or called file, they are the paths by which any script reads that file.
pub fn project_references(
    db: &Database,
    script: Script,
    offset: TextSize,
    includes_definitions: bool,
    project: &impl Project,
) -> Result<Option<Vec<FileRanges>>, ProjectError> {
    let analysis = analyze(db, script);
    let name = ProjectName::at(analysis, offset, project);
    if !name.as_ref().is_some_and(|name| name.is_resolved)
        && let Some(link) = link_at(analysis, script.answers(db), offset)
    {
        let LinkTarget::Read(file) = link.target else { return Ok(None) };
        return references_to_file(&project.real_path(&file), project).map(Some);
    }
    let Some(mut name) = name else { return Ok(None) };
    name.spread(db, script, project, |_| ())?;
    if !name.is_resolved {
        return Ok(None);
    }
    let mut ranges = name.ranges(includes_definitions);
    ranges.extend(project.uses_in_tests(&name));
    Ok(Some(merged(ranges)))
}

/// The range of the name that a rename at an offset would change. It is refused if no new name could work.
pub fn project_prepare_rename(
    db: &Database,
    script: Script,
    offset: TextSize,
    project: &impl Project,
) -> Result<TextRange, RenameError> {
    let analysis = analyze(db, script);
    let refusal = match prepare_rename(analysis, FileId::SCRIPT, offset) {
        Ok(found) => return Ok(found.here.range),
        Err(refusal) => refusal,
    };
    // A macro's file alone does not know the names that its callers give it.
    renamable(db, script, offset, project, |_| Ok(Vec::new()))?;
    word_at(&analysis.files[0].text, offset).ok_or(RenameError::Refused(refusal))
}

/// Renames the name at an offset, in all scripts and tests. The files have their real paths.
///
/// If the new name does not suit one of them, the whole rename is refused.
pub fn project_rename(
    db: &Database,
    script: Script,
    offset: TextSize,
    new_name: &str,
    project: &impl Project,
) -> Result<Vec<FileEdits>, RenameError> {
    let name = renamable(db, script, offset, project, |Visited { db, script, known, found, .. }| {
        check_meaning(db, *script, known, found.as_ref(), spelled(new_name, known.kind)?)
    })?;
    let new_name = spelled(new_name, name.kind).map_err(RenameError::Refused)?;
    let mut all_edits = project.rename_in_tests(&name, new_name).map_err(RenameError::Refused)?;
    all_edits.extend(name.edits(new_name));
    Ok(all_edits)
}

/// The name at an offset, if it can be changed in every script, and `check` passes in each of them.
///
/// `check` returns the further edits that a script's own text needs.
fn renamable(
    db: &Database,
    script: Script,
    offset: TextSize,
    project: &impl Project,
    check: impl Fn(&Visited<'_>) -> Result<Vec<Edit>, Refusal> + Sync,
) -> Result<ProjectName, RenameError> {
    let analysis = analyze(db, script);
    let never_defined = || {
        let why = prepare_rename(analysis, FileId::SCRIPT, offset).err();
        RenameError::Refused(why.unwrap_or(Refusal("It is not known where this gets its name.".into())))
    };
    let mut name = ProjectName::at(analysis, offset, project).ok_or_else(never_defined)?;
    let judge = |visited: Visited<'_>| {
        let analysis = analyze(visited.db, visited.script);
        check_uses(analysis, &visited.known, visited.found.as_ref(), visited.is_configured.clone()?)?;
        let edits = check(&visited)?.into_iter().map(|edit| (edit.at.range, edit.text)).collect();
        Ok(FileEdits { file: analysis.files[0].clone(), edits })
    };
    let mut verdicts = name.spread(db, script, project, judge).map_err(RenameError::Project)?;
    let own = verdicts.remove(script.path(db)).transpose();
    // A parameter's own refusal can name the launcher that is in the way.
    let is_explained = name.kind == SymbolKind::Parameter && own.is_err();
    if !name.has_definition() && !is_explained {
        return Err(never_defined());
    }
    let mut further = Vec::from_iter(own.map_err(RenameError::Refused)?);
    for (path, verdict) in verdicts {
        let file = path.file_name().unwrap_or_default().display();
        further.push(verdict.map_err(|Refusal(why)| RenameError::Refused(Refusal(format!("In {file}: {why}"))))?);
    }
    for edits in further.into_iter().filter(|further| !further.edits.is_empty()) {
        name.further_edits.insert(project.real_path(&edits.file.path), edits);
    }
    Ok(name)
}

fn references_to_file(wanted: &Arc<Path>, project: &impl Project) -> Result<Vec<FileRanges>, ProjectError> {
    let readers = Readers::of_project(project)?;
    let found = project.these_scripts(readers.of(wanted), |other| {
        let (db, script) = other.load_files_only();
        let analysis = analyze(db, script);
        let mut found = Vec::new();
        for (id, SourceFile { path, text }) in (0..).map(FileId).zip(&analysis.files) {
            for link in links_in(analysis, script.answers(db), id) {
                if matches!(&link.target, LinkTarget::Read(target) if project.real_path(target) == *wanted) {
                    let file = SourceFile { path: project.real_path(path), text: text.clone() };
                    found.push(FileRanges { file, ranges: vec![link.range] });
                }
            }
        }
        Some(found)
    })?;
    Ok(merged(found.into_iter().flatten().collect()))
}
