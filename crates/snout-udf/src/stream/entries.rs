//! The files that a streamed command needs, or must not find, where it runs.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use snout_plan::Stream;

use crate::absolute_paths::AbsolutePaths;
use crate::mirror::{MirroredFile, MirroredFiles, add_wanted, cached_by_properties};
use crate::{Error, Setup, system};

pub(super) fn entries_for(setup: &Arc<Setup>, stream: &Stream) -> Result<MirroredFiles, Error> {
    refuse_absolute_paths(setup, stream)?;
    let mut entries = cached_by_properties(setup)?;
    for written in stream.ship.iter().chain(&stream.cache) {
        add_wanted(&mut entries, setup, written)?;
    }
    // A run leaves the outputs after the first in the working folder, as Pig's local mode does.
    let own_outputs = if setup.files.is_overlay() { stream.outputs.len() } else { 1 };
    for end in stream.inputs.iter().chain(stream.outputs.iter().take(own_outputs)) {
        if let Some(name) = end.file.as_deref().and_then(below_working_folder) {
            entries.insert(name, MirroredFile::Scratch);
        }
    }
    // Pig makes the program executable. See the conformance case contracts/stream-script-without-the-execute-bit.
    if let Some(program) = stream.command.split_whitespace().next().and_then(below_working_folder) {
        let file = match entries.get(&program) {
            Some(MirroredFile::Link(shipped)) => Some(shipped.clone()),
            _ => setup.existing(&setup.working_folder.join(&program)),
        };
        if let Some(file) = file
            && system::lacks_execute_bit(&file)
        {
            entries.insert(program, MirroredFile::ExecutableCopy(file));
        }
    }
    Ok(entries)
}

fn below_working_folder(written: &str) -> Option<PathBuf> {
    let mut path = PathBuf::new();
    for component in Path::new(written).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(path)
}

fn refuse_absolute_paths(setup: &Arc<Setup>, stream: &Stream) -> Result<(), Error> {
    let Some(paths) = AbsolutePaths::watch(setup, &[]) else { return Ok(()) };
    paths.check_text(&stream.command)?;
    for word in stream.command.split_whitespace().chain(stream.ship.iter().map(String::as_str)) {
        paths.check_program(&setup.local(word.trim_matches(['\'', '"'])))?;
    }
    Ok(())
}
