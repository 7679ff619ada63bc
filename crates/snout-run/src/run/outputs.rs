//! Stops a STORE from replacing what the script reads, or what another job wrote.
//!
//! The file system refuses whatever is not a job's output. The rules here are those that need the whole script.

use std::path::{Path, PathBuf};

use snout_analysis::ParameterSource;
use snout_paths::PathMap;
use snout_plan::{Class, NodeId, Operator, Step};
use snout_storage::{FileError, Overwrite, resolve, resolve_parent};

use crate::dependencies::{loaded, stored};
use crate::session::Session;
use crate::stopped::Stopped;

/// Refuses the STOREs among these steps that could not run on the files as they are now.
///
/// The steps must be the first of the script's STOREs that have not run.
pub(super) fn check(session: &Session<'_>, steps: &[Step]) -> Result<(), Stopped> {
    for step in steps {
        let Some(node) = step.output() else { continue };
        let Operator::Store(store) = &*session.plan()[node].operator else { continue };
        let folder = step.origin.folder.as_deref();
        let overwrite = Overwrite::new(session.execution.overwrite, store.storer.facts().overwrites);
        let mut verdict = match store.storer.class {
            // Only the class knows where it writes and whether it overwrites, so the executor asks it and checks then.
            Class::User(_) => Ok(()),
            Class::Bundled(_) => session.files.check_output(&store.path, folder, overwrite).map(drop),
        };
        let output = session.files.written_place(&store.path, folder);
        if output.exists()
            && let Some(reason) = reason_to_keep(session, &output, node, steps[0].output().unwrap_or(node))
        {
            verdict = Err(FileError::Irreplaceable { path: store.path.clone(), reason });
        }
        verdict.map_err(|error| Stopped::by_file(session.analysis(), step, &error))?;
    }
    Ok(())
}

/// Why an output that exists must stay. No STORE from `first_pending` on has run yet.
fn reason_to_keep(session: &Session<'_>, output: &Path, store: NodeId, first_pending: NodeId) -> Option<String> {
    let shown = |path: &Path| path.strip_prefix(session.files.working_folder()).unwrap_or(path).display().to_string();
    if let Some((_, input)) = inputs_before(session, store).within(output) {
        return Some(format!("the script reads `{}` before it stores there", shown(input)));
    }
    if !session.files.is_confined() {
        return None;
    }
    let mut still_to_store = PathMap::default();
    for (path, folder) in session.plan().nodes[first_pending.0 as usize..].iter().filter_map(stored) {
        still_to_store.insert(session.files.written_place(path, folder), ());
    }
    let other = session.files.outputs_below(output).into_iter().find(|other| still_to_store.get(other).is_none())?;
    Some(format!("it holds `{}`, which is the output of another job", shown(&other)))
}

/// The script's own files, and the data that it loads before a STORE without having stored it first.
///
/// Each file is listed under its resolved paths. The value is the path by which the script reaches it.
fn inputs_before(session: &Session<'_>, store: NodeId) -> PathMap<PathBuf> {
    let mut paths = session.code_files();
    paths.push(session.context.script.to_path_buf());
    for source in &session.context.settings.parameters {
        if let ParameterSource::File(path) = source {
            paths.push(path.into());
        }
    }
    let mut already_stored = PathMap::default();
    for node in &session.plan().nodes[..store.0 as usize] {
        if let Some((path, folder)) = stored(node) {
            already_stored.insert(session.files.written_place(path, folder), ());
        }
        let Some((path, folder)) = loaded(node) else { continue };
        for file in session.files.present_inputs(path, folder) {
            if already_stored.holding(&resolve(&file)).is_none() {
                paths.push(file);
            }
        }
    }
    let mut inputs = PathMap::default();
    for path in paths {
        inputs.insert(resolve(&path), path.clone());
        inputs.insert(resolve_parent(&path), path);
    }
    inputs
}
