//! The edits after which scripts, fixtures and configurations name the same files, once some files or folders move.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_analysis::{SourceFile, analyze};
use snout_fixture::FixtureFile;
use snout_ide::{Destination, FileEdits, PathRole, Project, ProjectError, ProjectScript, Readers, Respelled};
use snout_project::{CONFIG_FILE, MovedTarget, Moves, Workspace, buffer_or, read_text, real_path};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{FileRename, Url, WorkspaceEdit};

use crate::navigation::Locator;
use crate::profile::local_path;
use crate::session::Session;
use crate::survey::{Survey, crashed};

pub(crate) fn follow_renames(session: &Session, renames: &[FileRename]) -> Result<Option<WorkspaceEdit>> {
    let mut moves = Vec::new();
    for rename in renames {
        moves.extend(path_of(&rename.old_uri).zip(path_of(&rename.new_uri)));
    }
    let (moves, survey) = (Moves::new(moves), Survey::new(session));
    let readers = Readers::of_project(&survey).map_err(crashed)?;
    let respelled = in_scripts(&session.workspace, &survey, &readers, &moves);
    let Respelled { edits: mut all_edits, texts } = respelled.map_err(crashed)?;
    all_edits.extend(in_launchers(&session.workspace, &survey, &readers, &moves));
    for fixture in survey.find_files(snout_fixture::is_fixture) {
        let file = FixtureFile::open(&fixture.path, &survey.buffers);
        let edits = snout_fixture::follow_moves(&file, &moves, &texts);
        all_edits.push(FileEdits { file: file.source, edits });
    }
    for config in survey.find_files(|path| path.ends_with(CONFIG_FILE)) {
        let Ok(text) = buffer_or(&survey.buffers, &config.path, read_text) else { continue };
        let file = SourceFile { path: config.path.into(), text };
        all_edits.push(FileEdits { edits: moves.follow_in_configuration(&file), file });
    }
    all_edits.retain(|in_file| !in_file.edits.is_empty());
    if all_edits.is_empty() {
        return Ok(None);
    }
    Ok(Some(Locator::new(session, None).workspace_edit(all_edits)))
}

fn path_of(uri: &str) -> Option<PathBuf> {
    local_path(&Url::parse(uri).ok()?)
}

fn in_scripts(
    workspace: &Workspace,
    survey: &Survey<'_>,
    readers: &Readers,
    moves: &Moves,
) -> std::result::Result<Respelled, ProjectError> {
    let mut concerned = BTreeSet::<Arc<Path>>::new();
    for (file, scripts) in readers.files() {
        let names_a_move = |text: Arc<str>| moves.names().any(|name| text.contains(name));
        if moves.takes(file) || buffer_or(&survey.buffers, file, read_text).is_ok_and(names_a_move) {
            concerned.extend(scripts.iter().cloned());
        }
    }
    let found = survey.look_at_paths(&Vec::from_iter(concerned), |mut other| {
        let (context, is_guess) = (other.context.clone(), readers.is_fragment(&survey.real_path(&other.source.path)));
        let (db, script) = other.load();
        let mut paths = Vec::new();
        for path in snout_ide::named_paths(analyze(db, script)) {
            if let Some(target) = moves.target(workspace, &context, &path.need) {
                paths.push((path, Target { target, is_guess }));
            }
        }
        Some(paths)
    })?;
    let (stores, mut paths): (Vec<_>, Vec<_>) =
        found.into_iter().flatten().partition(|(path, _)| path.role == PathRole::Store);
    // An output that is moved aside is written again in its old place, where its readers must go on looking.
    let outputs = BTreeSet::from_iter(stores.iter().map(|(_, stored)| real_path(&stored.target.path)));
    paths.retain(|(_, read)| !real_path(&read.target.path).ancestors().any(|folder| outputs.contains(folder)));
    Ok(snout_ide::respell(&paths, |path| survey.real_path(path)))
}

fn in_launchers(workspace: &Workspace, survey: &Survey<'_>, readers: &Readers, moves: &Moves) -> Vec<FileEdits> {
    let mut by_file = BTreeMap::<Arc<Path>, FileEdits>::new();
    for script in readers.files().filter(|(file, _)| moves.takes(file)).flat_map(|(_, scripts)| scripts) {
        for launch in workspace.contexts(script).unwrap_or_default().into_iter().filter_map(|context| context.launch) {
            let Some((file, at, new)) = moves.follow_in_launcher(&launch, &survey.buffers) else { continue };
            let edits = &mut by_file.entry(file.path.clone()).or_insert(FileEdits { file, edits: Vec::new() }).edits;
            if let Err(index) = edits.binary_search_by_key(&at.start(), |(known, _)| known.start()) {
                edits.insert(index, (at, new));
            }
        }
    }
    by_file.into_values().collect()
}

struct Target<'a> {
    target: MovedTarget<'a>,
    is_guess: bool,
}

impl Destination for Target<'_> {
    fn is_found_by(&self, path: &str) -> bool {
        self.target.is_found_by(path)
    }

    fn keeps_start(&self, start: &str) -> bool {
        self.target.keeps_start(start)
    }

    fn spellings(&self) -> Vec<String> {
        self.target.spellings()
    }

    fn is_guess(&self) -> bool {
        self.is_guess
    }
}
