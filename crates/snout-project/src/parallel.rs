//! Works on many scripts on all cores.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rayon::prelude::*;
use snout_analysis::Database;

use crate::{Context, DiscoveryError, FoundScript, STACK_BYTES, Workspace};

impl Workspace {
    /// What `look` finds in each script, in their order. A broken `snout.toml` is ignored.
    pub fn survey<T: Send>(
        &self,
        scripts: &[FoundScript],
        look: impl Fn(&mut Database, Context) -> Option<T> + Sync,
    ) -> Result<Vec<T>, DiscoveryError> {
        let results = each_script(scripts, |db, path| Ok(look(db, self.context_or_unconfigured(path))));
        results.into_iter().filter_map(Result::transpose).collect()
    }
}

/// The results, in the scripts' order. One `State` is reused for a few scripts in a row. A single script is worked on by the
/// calling thread.
pub fn each_script<State: Default, T: Send>(
    scripts: &[FoundScript],
    work: impl Fn(&mut State, &Path) -> Result<T, DiscoveryError> + Sync,
) -> Vec<Result<T, DiscoveryError>> {
    let one = |state: &mut State, script: &FoundScript| {
        // One script that trips a bug must not cost the results of all the others.
        match catch_unwind(AssertUnwindSafe(|| work(state, &script.path))) {
            Ok(result) => result,
            Err(_) => Err(DiscoveryError::Crashed(script.path.clone())),
        }
    };
    if scripts.len() > 1
        && let Ok(pool) = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()
    {
        return pool.install(|| scripts.par_iter().with_max_len(64).map_init(State::default, one).collect());
    }
    scripts.iter().map(|script| one(&mut State::default(), script)).collect()
}
