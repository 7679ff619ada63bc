//! `snout run`.

pub(crate) mod as_pig;
pub(super) mod console;
mod dry_run;
mod flags;
mod launcher;
mod spark;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use flags::{Arguments, LocalFlags, bytes};
pub(super) use launcher::is_this_program;
use snout_analysis::{Database, analyze};
use snout_functions::properties::DEFAULT_STATEMENTS;
use snout_project::{Buffers, Context, Finding, Workspace, absolute, load};
use snout_run::{RunOptions, Stopped};

use self::flags::Engine;
use crate::arguments::{Assumptions, read_script};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (path, text) = match arguments.script() {
        Some(path) => read_script(path)?,
        None => (absolute(Path::new("<statements>")), statements(&arguments.execute)),
    };
    let (is_ours, is_for_spark) = (arguments.is_ours(), arguments.engine == Engine::Spark);
    if is_for_spark {
        spark::require_fit_flags(&arguments)?;
    } else if arguments.master.is_some() {
        return Err(Stop::usage("`--master` needs `--engine spark`"));
    }
    // Pig runs the backticks of a script that it is handed, and they should not run twice.
    let assumptions = Assumptions { strict: is_ours && arguments.launcher.check, trust: is_ours || is_for_spark };
    let mut context = context(&arguments, assumptions, &path)?;
    if arguments.script().is_none() {
        // Pig reads no default statements before those of `-e`.
        context.settings.properties.remove(DEFAULT_STATEMENTS);
    }

    if is_for_spark {
        spark::submit(&arguments, context, text)
    } else if !is_ours {
        if arguments.local != LocalFlags::default() || arguments.stats {
            return Err(Stop::usage(
                "--memory, --threads, --overwrite, --unconfined, --stats and --quiet cannot be passed on to Pig",
            ));
        }
        if !arguments.no_check {
            check(&context, &text)?;
        }
        launcher::hand_over(&arguments, &context, &text)
    } else if arguments.launcher.check {
        check(&context, &text)?;
        if arguments.is_as_pig {
            render::aside(&format!("{} syntax OK", render::path(&path)));
        }
        Ok(Status::FINE)
    } else if arguments.launcher.dry_run {
        dry_run::dry_run(context, text)
    } else {
        run(&arguments, &context, text)
    }
}

/// A launcher's parameters name the real job's outputs, so they apply only if the user names the launch.
fn context(arguments: &Arguments, assumptions: Assumptions, script: &Path) -> Result<Context, Stop> {
    let workspace = Workspace::new(arguments.pig.options(assumptions)?);
    let Some(wanted) = &arguments.launch else { return Ok(workspace.context_for_running(script)?) };
    let mut names = Vec::new();
    for mut context in workspace.contexts(script)? {
        let Some(launch) = context.launch.clone() else { continue };
        if launch.name == *wanted {
            // No launcher will fill these in, so they are ordinary unset parameters.
            context.settings.launcher_placeholders.clear();
            return Ok(context);
        }
        names.push(format!("`{}`", launch.name));
    }
    let known = match &names[..] {
        [] => "no launcher in snout.toml starts it".to_owned(),
        _ => format!("its launches are {}", names.join(", ")),
    };
    Err(Stop::usage(format!("the script has no launch `{wanted}`; {known}")))
}

/// Pig supplies the last semicolon after `-e`.
fn statements(words: &[String]) -> Arc<str> {
    let text = words.join(" ");
    if text.trim_end().ends_with(';') { text.into() } else { format!("{text};").into() }
}

fn check(context: &Context, text: &Arc<str>) -> Result<(), Stop> {
    let mut db = Database::default();
    let script = load(&mut db, context, text.clone(), &Buffers::default());
    let errors = Finding::errors(analyze(&db, script));
    if errors.is_empty() { Ok(()) } else { Err(Stop::Findings(Status::FAILED, errors)) }
}

fn run(arguments: &Arguments, context: &Context, text: Arc<str>) -> Outcome {
    let mut options = RunOptions { store_at_once: arguments.launcher.no_multiquery, ..arguments.local.run_options() };
    options.execution.optimise = !arguments.launcher.optimizer_off.iter().any(|rule| rule.eq_ignore_ascii_case("all"));
    options.execution.statistics = arguments.stats.then(Arc::default);
    cancel_on_interrupt(options.execution.cancel.clone());
    let (result, work, has_stored) = console::with(&options.execution.progress, arguments.local.quiet, |console| {
        (snout_run::run(context, text, &options, console), console.work, console.has_stored)
    });
    if let Some(statistics) = &options.execution.statistics {
        let steps = statistics.steps();
        // An error already says why nothing ran.
        if result.is_ok() || !steps.is_empty() {
            for line in render::steps::statistics(&steps, &context.script) {
                render::aside(&line);
            }
        }
    }
    match result {
        Ok(()) | Err(Stopped::ClosedPipe) => Ok(Status::FINE),
        Err(Stopped::Failed(errors)) if arguments.is_as_pig => {
            render::to_stderr(&errors);
            Ok(as_pig::status_of_failure(&errors, work, has_stored))
        }
        Err(stopped) => Err(stopped.into()),
    }
}

/// The first Ctrl-C lets the run remove what it has half written. A second one does not wait for that.
pub(super) fn cancel_on_interrupt(cancel: Arc<AtomicBool>) {
    // Without a handler Ctrl-C still ends the process, and no output appears in part.
    _ = ctrlc::set_handler(move || {
        if cancel.swap(true, Ordering::Relaxed) {
            std::process::exit(Status::INTERRUPTED.0.into());
        }
    });
}
