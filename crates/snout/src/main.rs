//! The command line.

mod arguments;
mod commands;
mod exit;
mod logging;
mod pig_spelling;
mod render;
mod selection;

use std::path::Path;
use std::process::ExitCode;
use std::{env, thread};

use clap::Parser;

use crate::arguments::{Arguments, Command};
use crate::commands::run::as_pig;
use crate::exit::{Outcome, Stop};

/// A run makes and frees large buffers on every thread, which the system's allocator would map anew each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = on_large_stack(run);
    snout_udf::stop_idle_jvms();
    outcome.unwrap_or_else(Stop::report).into()
}

/// Analysis recurses more deeply than the main thread's stack allows.
fn on_large_stack(work: fn() -> Outcome) -> Outcome {
    let worker = match thread::Builder::new().stack_size(snout_project::STACK_BYTES).spawn(work) {
        Ok(worker) => worker,
        Err(error) => return Err(Stop::usage(format!("cannot start a thread: {error}"))),
    };
    match worker.join() {
        Ok(outcome) => outcome,
        Err(panic) => std::panic::resume_unwind(panic),
    }
}

fn run() -> Outcome {
    logging::start()?;
    let mut words = env::args_os().peekable();
    if words.next_if(|program| as_pig::is_pigs_name(Path::new(program))).is_some() {
        return as_pig::main(words.collect());
    }
    match Arguments::parse_from(pig_spelling::translate(words)).command {
        Command::Check(arguments) => commands::check::main(*arguments),
        Command::Fmt(arguments) => commands::fmt::main(arguments),
        Command::Describe(arguments) => commands::describe::main(arguments),
        Command::Run(arguments) => commands::run::main(*arguments),
        Command::Illustrate(arguments) => commands::illustrate::main(arguments),
        Command::Init(arguments) => commands::init::main(arguments),
        Command::Show(arguments) => commands::inspect::show::main(arguments),
        Command::Trace(arguments) => commands::inspect::trace::main(arguments),
        Command::Graph(arguments) => commands::graph::main(arguments),
        Command::Lineage(arguments) => commands::lineage::main(arguments),
        Command::Shell(arguments) => commands::shell::main(*arguments),
        Command::Test(arguments) => commands::test::main(*arguments),
        Command::Diff(arguments) => commands::diff::main(*arguments),
        Command::Translate(arguments) => commands::translate::main(*arguments),
        Command::Setup(arguments) => commands::setup::main(arguments),
        Command::Explain(arguments) => commands::explain::main(arguments),
        Command::Bridge(arguments) => commands::bridge::main(*arguments),
        Command::Lsp(arguments) => commands::lsp::main(&arguments),
        Command::Completions(arguments) => commands::completions::main(arguments),
    }
}
