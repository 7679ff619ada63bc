//! The command line.

mod arguments;
mod commands;
mod exit;
mod logging;
mod pig_spelling;
mod render;
mod selection;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

use crate::arguments::{Arguments, Command};
use crate::exit::{Outcome, Stop};

/// A run makes and frees large buffers on every thread, which the system's allocator would map anew each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Arguments::parse_from(pig_spelling::translate(std::env::args_os()));
    let outcome = run_on_large_stack(arguments.command);
    snout_udf::stop_idle_jvms();
    outcome.unwrap_or_else(Stop::report).into()
}

/// Analysis recurses more deeply than the main thread's stack allows.
fn run_on_large_stack(command: Command) -> Outcome {
    let worker = match thread::Builder::new().stack_size(snout_project::STACK_BYTES).spawn(|| run(command)) {
        Ok(worker) => worker,
        Err(error) => return Err(Stop::usage(format!("cannot start a thread: {error}"))),
    };
    match worker.join() {
        Ok(outcome) => outcome,
        Err(panic) => std::panic::resume_unwind(panic),
    }
}

fn run(command: Command) -> Outcome {
    logging::start()?;
    match command {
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
        Command::Test(arguments) => commands::test::main(*arguments),
        Command::Diff(arguments) => commands::diff::main(*arguments),
        Command::Translate(arguments) => commands::translate::main(arguments),
        Command::Setup(arguments) => commands::setup::main(arguments),
        Command::Explain(arguments) => commands::explain::main(arguments),
        Command::Lsp(_) => commands::lsp::main(),
        Command::Completions(arguments) => commands::completions::main(arguments),
    }
}
