//! `snout run`.

pub(super) mod console;
mod flags;
mod launcher;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use flags::{Arguments, bytes};
use flags::{Engine, LocalFlags, Mode};
use snout_analysis::{Database, analyze};
use snout_functions::properties::DEFAULT_STATEMENTS;
use snout_project::{Buffers, Context, Finding, Workspace, absolute, load, write_private_file};
use snout_run::{RunOptions, Stopped};

use crate::arguments::{Assumptions, read_script};
use crate::exit::{Outcome, Status, Stop};
use crate::render;

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (path, text) = match arguments.script() {
        Some(path) => read_script(path)?,
        None => (absolute(Path::new("<statements>")), statements(&arguments.execute)),
    };
    let is_local = matches!(arguments.mode, Mode::Local | Mode::TezLocal | Mode::SparkLocal);
    let is_ours = is_local && arguments.engine == Engine::Snout;
    // Pig runs the backticks of a script that it is handed, and they should not run twice.
    let assumptions = Assumptions { strict: is_ours && arguments.launcher.check, trust: is_ours };
    let mut context = context(&arguments, assumptions, &path)?;
    if arguments.script().is_none() {
        // Pig reads no default statements before those of `-e`.
        context.settings.properties.remove(DEFAULT_STATEMENTS);
    }

    if !is_ours {
        if arguments.local != LocalFlags::default() {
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
        Ok(Status::FINE)
    } else if arguments.launcher.dry_run {
        dry_run(context, text)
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

fn dry_run(mut context: Context, text: Arc<str>) -> Outcome {
    context.settings.strict = true;
    let mut db = Database::default();
    let script = load(&mut db, &context, text, &Buffers::default());
    let analysis = analyze(&db, script);
    let path = context.script.with_added_extension("substituted");
    let name = render::path(&path);
    let substituted = analysis.substituted.as_deref().map_or("", |text| text.as_str());
    // The values of parameters may be secrets.
    write_private_file(&path, substituted.as_bytes())
        .map_err(|error| Stop::Message(Status::FAILED, format!("`{name}` {error}")))?;
    render::aside(&format!("Wrote {name}."));
    let errors = Finding::errors(analysis);
    render::to_stderr(&errors);
    Ok(Status::of(&errors))
}

fn run(arguments: &Arguments, context: &Context, text: Arc<str>) -> Outcome {
    let LocalFlags { memory, threads, overwrite, unconfined, stats, quiet } = arguments.local;
    let optimise = !arguments.launcher.optimizer_off.iter().any(|rule| rule.eq_ignore_ascii_case("all"));
    let statistics = stats.then(Arc::default);
    let execution = snout_exec::Options { memory, threads, overwrite, optimise, statistics, ..Default::default() };
    cancel_on_interrupt(execution.cancel.clone());
    let options = RunOptions { execution, unconfined, store_at_once: arguments.launcher.no_multiquery };
    let result =
        console::with(&options.execution.progress, quiet, |console| snout_run::run(context, text, &options, console));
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
