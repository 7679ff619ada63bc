//! Works on many scripts on all cores.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rayon::prelude::*;

use crate::{DiscoveryError, FoundScript, STACK_BYTES};

/// The results, in the scripts' order. A state serves a few scripts in a row. A single script is worked on by the
/// calling thread.
pub(crate) fn each_script<State: Default, T: Send>(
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
