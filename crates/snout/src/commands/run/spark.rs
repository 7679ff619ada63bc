//! `snout run --engine spark`.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_project::{Buffers, Context, absolute};
use snout_spark::{Analysed, Submission, SubmitOptions};

use super::{Arguments, LocalFlags};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

pub(super) fn require_fit_flags(arguments: &Arguments) -> Result<(), Stop> {
    let LocalFlags { memory, threads, overwrite, .. } = arguments.local;
    for (flag, is_given) in [
        ("--memory", memory.is_some()),
        ("--threads", threads.is_some()),
        ("--overwrite", overwrite),
        ("--stats", arguments.stats),
        ("--dryrun", arguments.launcher.dry_run),
    ] {
        if is_given {
            return Err(Stop::usage(format!("`{flag}` does not apply to `--engine spark`")));
        }
    }
    if !arguments.is_local_mode() {
        return Err(Stop::usage(
            "`-x` hands the script to Pig; choose the cluster of `--engine spark` with `--master`",
        ));
    }
    Ok(())
}

pub(super) fn submit(arguments: &Arguments, context: Context, text: Arc<str>) -> Outcome {
    let master = arguments.master.as_deref().unwrap_or("local[*]");
    let script = Analysed::new(context, text, &Buffers::default());
    let submission = Submission::new(&script, &SubmitOptions { master, unconfined: arguments.local.unconfined })?;
    if !arguments.local.quiet {
        render::to_stderr(&submission.warnings);
    }
    if arguments.launcher.check {
        return Ok(Status::FINE);
    }
    let program = spark_submit()?;
    let cannot_start =
        |error| Stop::Message(Status::UNSUPPORTED, format!("cannot start `{}`: {error}", program.display()));
    let (mut command, _folder) = submission.command(&program).map_err(cannot_start)?;
    // Ctrl-C reaches Spark too, and this process stays to delete the folder.
    super::cancel_on_interrupt(Arc::default());
    Ok(match command.status().map_err(cannot_start)?.code() {
        Some(0) => Status::FINE,
        Some(130) | None => Status::INTERRUPTED,
        Some(_) => Status::FAILED,
    })
}

fn spark_submit() -> Result<PathBuf, Stop> {
    let found = match env::var_os("SPARK_HOME").filter(|home| !home.is_empty()) {
        Some(home) => which::which(Path::new(&home).join("bin").join("spark-submit")),
        None => which::which("spark-submit"),
    };
    let message = "cannot find `spark-submit`; put it on the PATH or set SPARK_HOME. `pip install pyspark` installs it";
    found.map(|path| absolute(&path)).map_err(|_| Stop::Message(Status::UNSUPPORTED, message.into()))
}
