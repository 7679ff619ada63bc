//! Drives a script. [`run()`] executes all of it, and a [`Shell`] one statement at a time. [`preview()`] computes the
//! first rows of some relations for an editor, and [`Trials`] the parts that a test asks for. Those two change no file.

mod before_code;
mod code_inputs;
mod dependencies;
mod examples;
mod fingerprint;
mod hosts;
mod illustration;
pub mod inspect;
mod partitioners;
mod preview;
mod properties;
mod replay;
mod run;
mod runnable;
mod session;
mod shell;
mod stopped;
mod trail;
mod trial;

pub use before_code::relations_before_users_code;
pub use examples::Examples;
pub use fingerprint::{Fingerprint, Fingerprinter};
pub use illustration::{NARROWEST_CELL, heading, on_one_line, shorten};
pub use preview::{Preview, PreviewOptions, Rows, WhenToIllustrate, preview};
pub use run::{Console, RunOptions, Work, rehearse, run};
pub use shell::Shell;
pub use snout_udf::Transcript;
pub use stopped::{Missing, Stopped};
pub use trail::Stage;
pub use trial::{Subject, Trial, Trials, Tried};
