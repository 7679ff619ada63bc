//! The salsa database from a script's text to its typed plan. It does no I/O: it asks, and is answered.

mod analysis;
mod database;
mod needs;
mod settings;

pub use analysis::{Action, Analysis, Registration, Step};
pub use database::{Database, Script};
pub use needs::{Answer, Answers, FileRole, Need, SourceFile};
pub use settings::{Declared, ParameterSource, Settings};

#[salsa::tracked(returns(ref), no_eq)]
pub fn analyze(_db: &dyn salsa::Database, _script: Script) -> Analysis {
    todo!()
}
