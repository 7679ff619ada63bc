//! Works on many scripts on all cores.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rayon::prelude::*;
use snout_analysis::Database;

use crate::{Context, DiscoveryError, FoundScript, STACK_BYTES, Workspace};

impl Workspace {
    /// What `look` finds in each script, in their order. It goes on without a `snout.toml` that is broken.
    pub fn survey<T: Send>(
        &self,
        scripts: &[FoundScript],
        look: impl Fn(&mut Database, Context) -> Option<T> + Sync,
    ) -> Result<Vec<T>, DiscoveryError> {
        let context = |path: &Path| self.context(path).unwrap_or_else(|_| self.unconfigured_context(path));
        each_script(scripts, |db, path| Ok(look(db, context(path)))).into_iter().filter_map(Result::transpose).collect()
    }
}

/// The results, in the scripts' order. A state serves a few scripts in a row. A single script is worked on by the
/// calling thread.
pub fn each_script<State: Default, T: Send>(
    scripts: &[FoundScript],
    work: impl Fn(&mut State, &Path) -> Result<T, DiscoveryError> + Sync,
) -> Vec<Result<T, DiscoveryError>> {
    let one = |state: &mut State, script: &FoundScript| {
        // One script that trips a bug must not cost the results of all the others.
        let result = catch_unwind(AssertUnwindSafe(|| work(state, &script.path)));
        result.unwrap_or_else(|_| Err(DiscoveryError::Crashed(script.path.clone())))
    };
    let pool = (scripts.len() > 1).then(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());
    match pool.flatten() {
        Some(pool) => pool.install(|| scripts.par_iter().with_max_len(64).map_init(State::default, one).collect()),
        None => scripts.iter().map(|script| one(&mut State::default(), script)).collect(),
    }
}
