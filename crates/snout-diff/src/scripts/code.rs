//! Tells whether the user's functions and programs are the same in two versions.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::FxBuildHasher;
use snout_analysis::Answer;
use snout_plan::{Action, Operator};

use super::assumptions::Draft;

/// The name of a file with a hash of its contents, which is 0 for one that is only registered.
type CodeFile = (String, u64);

/// The name of a file of code that has been changed or replaced. To add or drop a file changes no function that both
/// versions call.
pub(super) fn changed_code(old: &Draft<'_>, new: &Draft<'_>) -> Option<String> {
    let (old, new) = (code_files(old), code_files(new));
    old.difference(&new).next()?;
    Some(new.difference(&old).next()?.0.clone())
}

pub(super) fn has_local_code(draft: &Draft<'_>) -> bool {
    code_files(draft).iter().any(|(_, hash)| *hash != 0)
}

fn code_files(draft: &Draft<'_>) -> BTreeSet<CodeFile> {
    let (analysis, mut files) = (draft.analysis(), BTreeSet::new());
    for step in &analysis.steps {
        if let Action::Register(registration) = &step.action
            && !registration.is_piggybank()
        {
            files.insert((name(Path::new(&registration.path)), 0));
        }
    }
    for answer in analysis.needs.iter().filter_map(|need| draft.answers().get(need)) {
        match answer {
            Answer::Functions { file, .. } => files.extend(with_neighbours(&file.source.path)),
            Answer::Jars(jars) => files.extend(jars.iter().filter_map(|jar| stamped(&jar.path))),
            _ => {}
        }
    }
    for node in analysis.nodes() {
        let Some(Operator::Stream(stream)) = analysis.operator(node) else { continue };
        for word in stream.command.split_whitespace().chain(stream.ship.iter().map(String::as_str)) {
            files.extend(draft.version.context.data_folders().find_map(|folder| hashed(&folder.join(word))));
        }
    }
    files
}

/// A script of functions, and those files of its kind beside it that it names, as it would in order to import them.
fn with_neighbours(script: &Path) -> Vec<CodeFile> {
    let text = std::fs::read_to_string(script).unwrap_or_default();
    let mut files = Vec::from_iter(hashed(script));
    for entry in script.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension() == script.extension()
            && path.file_stem().is_some_and(|stem| text.contains(&*stem.to_string_lossy()))
        {
            files.extend(hashed(&path));
        }
    }
    files
}

fn hashed(path: &Path) -> Option<CodeFile> {
    if !path.is_file() {
        return None;
    }
    Some((name(path), FxBuildHasher.hash_one(std::fs::read(path).ok()?)))
}

/// A jar is too large to be read for each script.
fn stamped(path: &Path) -> Option<CodeFile> {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((name(path), FxBuildHasher.hash_one((metadata.len(), metadata.modified().ok()))))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
