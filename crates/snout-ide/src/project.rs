//! References and rename across the scripts of a project.
//!
//! The caller hands the scripts over as a [`Project`], so this module reads no file. The server's project is the
//! open folders, and a test's can be a list of texts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_analysis::{Analysis, Database, Script, SourceFile, analyze};
use snout_syntax::{FileId, Span, TextRange, TextSize};

use crate::paths::{LinkTarget, link_at, links, path_after_move};
use crate::rename::{Refusal, prepare_rename, rename};
use crate::symbols::{References, references};

/// All the scripts that a search may look at.
pub trait Project {
    /// Calls `look` on each script, perhaps on several threads, and returns the results in the order of the paths.
    fn each_script<T: Send>(
        &self,
        look: impl Fn(&mut dyn ProjectScript) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError>;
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

/// The references to the name at an offset, in this script and in each script that shares a file with it.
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
    let Some(found) = references(analysis, FileId::SCRIPT, offset) else {
        return references_to_file(db, script, offset, project);
    };
    let mut ranges = ranges_of(analysis, &found, includes_definitions);
    let others = in_sharing_scripts(analysis, &found, project, |db, other, theirs| {
        ranges_of(analyze(db, other), theirs, includes_definitions)
    })?;
    ranges.extend(others.into_iter().flatten());
    Ok(Some(merged(ranges)))
}

fn ranges_of(analysis: &Analysis, found: &References, includes_definitions: bool) -> Vec<FileRanges> {
    let mut spans = Vec::new();
    for &(at, is_definition) in &found.places {
        if includes_definitions || !is_definition {
            spans.push(at);
        }
    }
    ranges_by_file(analysis, spans)
}

/// Renames the name at an offset, in this script and in each script that shares a file with it.
///
/// If any of those scripts refuses the new name, the whole rename is refused.
pub fn project_rename(
    db: &Database,
    script: Script,
    offset: TextSize,
    new_name: &str,
    project: &impl Project,
) -> Result<Vec<FileEdits>, RenameError> {
    let analysis = analyze(db, script);
    let found = prepare_rename(analysis, FileId::SCRIPT, offset).map_err(RenameError::Refused)?;
    let (mut ranges, new_text) = rename_in(db, script, &found, new_name).map_err(RenameError::Refused)?;
    let others = in_sharing_scripts(analysis, &found, project, |db, other, theirs| {
        (other.path(db).clone(), rename_in(db, other, theirs, new_name))
    });
    for (path, renamed) in others.map_err(RenameError::Project)? {
        match renamed {
            Ok((theirs, _)) => ranges.extend(theirs),
            Err(Refusal(why)) => {
                let name = path.file_name().unwrap_or_default().display();
                return Err(RenameError::Refused(Refusal(format!("In {name}: {why}"))));
            }
        }
    }
    let mut all_edits = Vec::new();
    for FileRanges { file, ranges } in merged(ranges) {
        let edits = ranges.into_iter().map(|range| (range, new_text.clone())).collect();
        all_edits.push(FileEdits { file, edits });
    }
    Ok(all_edits)
}

/// The ranges that one script's rename replaces, and the text that replaces each of them.
fn rename_in(
    db: &Database,
    script: Script,
    found: &References,
    new_name: &str,
) -> Result<(Vec<FileRanges>, String), Refusal> {
    let mut spans = Vec::new();
    let mut new_text = String::new();
    for edit in rename(db, script, found.here.file, found.here.range.start(), new_name)? {
        spans.push(edit.at);
        new_text = edit.text;
    }
    Ok((ranges_by_file(analyze(db, script), spans), new_text))
}

/// Works on each other script that reads a file in which the name is written. `work` gets that script's own
/// references to the name.
fn in_sharing_scripts<T: Send>(
    analysis: &Analysis,
    found: &References,
    project: &impl Project,
    work: impl Fn(&Database, Script, &References) -> T + Sync,
) -> Result<Vec<T>, ProjectError> {
    let own_files = &analysis.files;
    project.each_script(|other| {
        let source = other.source();
        if source.path == own_files[0].path || !source.text.contains(&*found.name) {
            return None;
        }
        let (db, script) = other.load_files_only();
        if shared_spans(found, own_files, analyze(db, script)).is_empty() {
            return None;
        }
        let (db, script) = other.load();
        let other_analysis = analyze(db, script);
        for at in shared_spans(found, own_files, other_analysis) {
            if let Some(theirs) = references(other_analysis, at.file, at.range.start()) {
                return Some(work(db, script, &theirs));
            }
        }
        None
    })
}

/// The references that lie in files which another script also reads, with that script's numbers for the files.
fn shared_spans(found: &References, own_files: &[SourceFile], other: &Analysis) -> Vec<Span> {
    let mut their_numbers = Vec::new();
    for file in own_files {
        their_numbers.push(other.files.iter().position(|theirs| theirs == file));
    }
    let mut spans = Vec::new();
    for (at, _) in &found.places {
        if let Some(number) = their_numbers[at.file.0 as usize] {
            spans.push(Span { file: FileId(number as u32), range: at.range });
        }
    }
    spans
}

fn references_to_file(
    db: &Database,
    script: Script,
    offset: TextSize,
    project: &impl Project,
) -> Result<Option<Vec<FileRanges>>, ProjectError> {
    let Some(link) = link_at(analyze(db, script), script.answers(db), offset) else { return Ok(None) };
    let LinkTarget::Read(wanted) = link.target else { return Ok(None) };
    let found = project.each_script(|other| {
        let mut ranges = Vec::new();
        for (range, target) in files_read(other, &[&wanted]) {
            if target == wanted {
                ranges.push(range);
            }
        }
        if ranges.is_empty() { None } else { Some(FileRanges { file: other.source().clone(), ranges }) }
    });
    found.map(Some)
}

/// The edits after which all scripts import and run the same files as before. Each move is the old and the new path
/// of a file or folder.
pub fn edits_after_moves(moves: &[(PathBuf, PathBuf)], project: &impl Project) -> Result<Vec<FileEdits>, ProjectError> {
    let moved: Vec<&Path> = moves.iter().map(|(old, _)| &**old).collect();
    project.each_script(|other| {
        let mut edits = Vec::new();
        for (range, target) in files_read(other, &moved) {
            let written = &other.source().text[range];
            if let Some(respelled) = moves.iter().find_map(|(old, new)| path_after_move(written, &target, old, new)) {
                edits.push((range, respelled));
            }
        }
        if edits.is_empty() { None } else { Some(FileEdits { file: other.source().clone(), edits }) }
    })
}

/// The files that a script imports or runs, each with the range of its path. A script whose text has none of the
/// `wanted` files' names is not loaded, and gives nothing.
fn files_read(other: &mut dyn ProjectScript, wanted: &[&Path]) -> Vec<(TextRange, Arc<Path>)> {
    let mut names = wanted.iter().filter_map(|path| path.file_name()?.to_str());
    if !names.any(|name| other.source().text.contains(name)) {
        return Vec::new();
    }
    let (db, script) = other.load_files_only();
    let mut found = Vec::new();
    for link in links(analyze(db, script), script.answers(db)) {
        if let LinkTarget::Read(file) = link.target {
            found.push((link.range, file));
        }
    }
    found
}
