//! Holds a script that another engine will run to the limits of `snout run` on what may be deleted or replaced.

use std::path::Path;

use snout_analysis::{Database, Script};
use snout_plan::{Action, Command, FileCommand, FileVerb, Operator, Step, Store};
use snout_project::Buffers;
use snout_storage::{FileError, FileSystem, Overwrite};

use super::outputs;
use crate::Subject;
use crate::session::Session;
use crate::stopped::{Refusal, Stopped};

/// Goes through the STOREs and file commands on an overlay, and computes no rows. Unless the engine `is_local`, no
/// path is known to be on this machine, so nothing may be deleted or replaced.
pub fn rehearse(subject: &Subject, is_local: bool) -> Result<(), Stopped> {
    let (Subject { context, text, answers }, buffers, db) = (subject, Buffers::default(), Database::default());
    let script = Script::new(&db, context.script.clone(), text.clone(), context.settings.clone(), answers.clone());
    let real = FileSystem::real(&context.working_folder).with_mappings(context.mappings.clone());
    let files = real.clone().with_confinement(context.confinement.clone()).rehearsal();
    let session = Session::new(db, script, context, &buffers, files, Default::default());
    let steps = &session.analysis().steps;
    let is_local = is_local && !steps.iter().any(sets_file_system);
    let is_here = |path: &str, folder: Option<&Path>| is_local && real.target(path, folder).is_ok();
    let mut has_run_shell = false;
    for step in steps {
        let folder = step.origin.folder.as_deref();
        match &step.action {
            Action::Sink(node) if let Operator::Store(store) = &*session.plan()[*node].operator => {
                let facts = store.storer.facts();
                if facts.uses_files() && is_here(&store.path, folder) {
                    store_here(&session, step, store, has_run_shell)?;
                } else if facts.overwrites {
                    return Err(elsewhere(&session, step, &store.path));
                }
            }
            Action::Command(Command::Files(command)) => {
                let changed = command.changed_paths();
                match changed.iter().find(|path| !is_here(path, folder)) {
                    Some(_) if only_adds(command) => {}
                    Some(path) => return Err(elsewhere(&session, step, path)),
                    None if changed.is_empty() => {}
                    None => {
                        let allowed = session.files.rehearse_command(command, folder);
                        allowed.map_err(|error| Stopped::by_file(session.analysis(), step, &error))?;
                    }
                }
            }
            Action::Command(Command::Shell(_)) => has_run_shell = true,
            _ => {}
        }
    }
    Ok(())
}

fn store_here(session: &Session<'_>, step: &Step, store: &Store, has_run_shell: bool) -> Result<(), Stopped> {
    let folder = step.origin.folder.as_deref();
    if store.storer.facts().overwrites {
        outputs::check(session, std::slice::from_ref(step))?;
    } else if let Err(error @ (FileError::Exists(_) | FileError::Irreplaceable { .. })) =
        session.files.check_output(&store.path, folder, Overwrite::Never)
        && !has_run_shell
    {
        // The engine would refuse this too, but only after it has started.
        let note = matches!(error, FileError::Exists(_)).then_some("remove it first, for instance with `rmf`");
        return Err(Refusal::Failed(error.to_string()).at_span(session.analysis(), step.span, note));
    }
    // A STORE that cannot be written fails in the engine, and replaces nothing.
    _ = session.files.pretend_stored(&store.path, folder);
    Ok(())
}

/// Relative paths then lead to another file system.
fn sets_file_system(step: &Step) -> bool {
    matches!(&step.action, Action::Set { key: Some(key), .. } if key.starts_with("fs.default"))
}

/// Whether a command fails rather than replace what is there.
fn only_adds(command: &FileCommand) -> bool {
    const ADDING: [&str; 7] = ["-mkdir", "-touchz", "-cp", "-put", "-get", "-copyFromLocal", "-copyToLocal"];
    match &command.verb {
        FileVerb::Fs(verb) => ADDING.contains(&verb.as_str()) && !command.words.iter().any(|word| word == "-f"),
        verb => *verb == FileVerb::Mkdir,
    }
}

fn elsewhere(session: &Session<'_>, step: &Step, path: &str) -> Stopped {
    let message =
        format!("snout will not delete, move or replace `{path}`: it may be on a cluster, outside the project");
    Refusal::Unsupported(message).at_span(session.analysis(), step.span, Some("pass `--unconfined` to allow it"))
}
