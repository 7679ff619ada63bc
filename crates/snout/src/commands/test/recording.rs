//! `snout test --update`.

use std::io::{self, Write};
use std::path::Path;

use snout_fixture::{Recorder, Recording, RunOptions};
use snout_project::Workspace;

use super::choosing::Choice;
use crate::exit::{Outcome, Status};
use crate::render;
use crate::selection::save;

/// Runs the tests, and writes what they gave. The run that follows shows whether they pass now.
pub(super) fn record(workspace: &Workspace, choice: &Choice, options: &RunOptions) -> Outcome {
    let files = choice.files(workspace)?;
    let cases = choice.cases(&files)?;
    let recorder = Recorder::new(workspace, &cases);
    let tested = super::run(workspace, &cases, options, |_, _| true)?;
    let updates: Vec<_> = tested.iter().map(|(case, outcome)| (case.file, &outcome.update)).collect();
    let mut status = Status::FINE;
    for recording in recorder.recordings(&updates) {
        let (path, is_saved) = match &recording {
            Recording::Changed(rewrite) => (&rewrite.path, save(rewrite)),
            Recording::New(path, text) => {
                let created = create(path, text);
                if let Err(error) = &created {
                    render::error(&format!("cannot write `{}`: {error}", render::path(path)));
                }
                (path, created.is_ok())
            }
            Recording::Refused(path, objection) => {
                render::error(&format!("`{}` is not updated, because it {objection}", render::path(path)));
                (path, false)
            }
            Recording::Disputed(path) => {
                let name = render::path(path);
                render::warning(&format!(
                    "`{name}` is left as it is, because the tests that read it want different rows"
                ));
                continue;
            }
        };
        if is_saved {
            render::aside(&format!("Updated {}.", render::path(path)));
        } else {
            status = Status::USAGE;
        }
    }
    Ok(status)
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    std::fs::File::create_new(path)?.write_all(text.as_bytes())
}
