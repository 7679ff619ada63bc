//! Drives a script in three ways: [`run()`] executes all of it, [`preview()`] computes the first rows of some relations
//! for an editor, and [`Trials`] computes the parts that a test asks for. Only a run changes files on disk.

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
mod stopped;
mod trail;
mod trial;

pub use before_code::relations_before_users_code;
pub use examples::Examples;
pub use fingerprint::{Fingerprint, fingerprint};
pub use illustration::{heading, on_one_line};
pub use preview::{Preview, PreviewOptions, Rows, WhenToIllustrate, preview};
pub use run::{Console, RunOptions, run};
pub use snout_udf::Transcript;
pub use stopped::{Missing, Stopped};
pub use trail::Stage;
pub use trial::{Subject, Trial, Trials, Tried};
