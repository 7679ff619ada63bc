//! `snout lsp`.

use std::io;

use clap::Args;
use snout_lsp::Ending;

use crate::arguments::ReleaseFlag;
use crate::exit::{Outcome, Status, Stop};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    version: ReleaseFlag,
    /// Changes nothing, but some clients always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(crate) fn main(arguments: &Arguments) -> Outcome {
    // The allocator's huge pages speed up a job, but they would double the memory that a server holds all day.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    match snout_lsp::serve(io::stdin().lock(), io::stdout(), arguments.version.release) {
        Ok(Ending::AfterShutdown) => Ok(Status::FINE),
        Ok(Ending::Abrupt) => Ok(Status::FAILED),
        Err(error) => Err(Stop::Message(Status::FAILED, format!("cannot serve the editor: {error}"))),
    }
}
