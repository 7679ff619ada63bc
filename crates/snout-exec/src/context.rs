//! What all the stages and threads of one run share.

use std::num::NonZero;
use std::sync::atomic::Ordering;
use std::sync::{LazyLock, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use snout_data::{Release, Tuple, Value};
use snout_functions::Environment;
use snout_functions::regex::CancelScope;

use crate::fault::{Fault, Result};
use crate::memory::Memory;
use crate::{ErrorKind, Options};

/// Expressions and values are walked by recursion, as deep as the checker lets them nest.
pub(crate) const STACK_BYTES: usize = 64 << 20;

pub(crate) struct Context<'r> {
    pub options: &'r Options,
    pub environment: Environment,
    pub release: Release,
    pub memory: Memory,
    pub scalars: Vec<OnceLock<Tuple>>,
    pool: OnceLock<Option<ThreadPool>>,
}

impl<'r> Context<'r> {
    pub(crate) fn new(
        options: &'r Options,
        environment: Environment,
        release: Release,
        scalar_count: usize,
    ) -> Context<'r> {
        let (memory, scalars) = (Memory::new(options), vec![OnceLock::new(); scalar_count]);
        Context { options, environment, release, memory, scalars, pool: OnceLock::new() }
    }

    pub(crate) fn threads(&self) -> usize {
        // Asking reads several files, which would be most of the cost of a tiny job.
        static CORES: LazyLock<Option<NonZero<usize>>> = LazyLock::new(|| std::thread::available_parallelism().ok());
        self.options.threads.or_else(|| *CORES).map_or(1, NonZero::get)
    }

    /// Threads for sorting. A small job never starts them.
    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        let start = || ThreadPoolBuilder::new().num_threads(self.threads()).build().ok();
        self.pool.get_or_init(|| if self.threads() > 1 { start() } else { None }).as_ref()
    }

    /// A scalar of an empty relation is null. See the conformance case operators/scalar-from-empty-relation-is-null.
    pub(crate) fn scalar(&self, slot: usize, column: usize) -> Value {
        self.scalars[slot].get().and_then(|row| row.get(column)).cloned().unwrap_or_default()
    }

    /// Until the result is dropped, cancelling the run also ends a regular expression's search on this thread.
    pub(crate) fn cancel_scope(&self) -> CancelScope {
        CancelScope::enter(&self.options.cancel)
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        let cancelled = self.options.cancel.load(Ordering::Relaxed);
        if cancelled { Err(Fault::of_kind(ErrorKind::Cancelled, "the run was cancelled")) } else { Ok(()) }
    }
}
