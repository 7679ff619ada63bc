//! The memory budget, which the stages that hold rows share.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::Options;

/// Any machine has this much to spare, so a job that needs less never asks how much there is.
const ALWAYS_AVAILABLE: usize = 32 << 20;

/// The memory that is assumed when the operating system does not report it.
const USUAL_MEMORY: u64 = 4 << 30;

pub(crate) struct Memory {
    budget: OnceLock<usize>,
    machine: OnceLock<u64>,
    used: AtomicUsize,
    holders: AtomicUsize,
    pub spilled: AtomicU64,
}

/// The bytes that one stage holds.
pub(crate) struct Reservation<'r> {
    memory: &'r Memory,
    bytes: usize,
}

impl Memory {
    pub(crate) fn new(options: &Options) -> Memory {
        let budget = options.memory.map(usable).map_or_else(OnceLock::new, OnceLock::from);
        let machine = options.machine_memory.map_or_else(OnceLock::new, OnceLock::from);
        Memory { budget, machine, used: 0.into(), holders: 0.into(), spilled: 0.into() }
    }

    pub(crate) fn reserve(&self) -> Reservation<'_> {
        self.holders.fetch_add(1, Relaxed);
        Reservation { memory: self, bytes: 0 }
    }

    pub(crate) fn allows(&self, bytes: usize) -> bool {
        (bytes <= ALWAYS_AVAILABLE && self.budget.get().is_none()) || bytes <= self.budget()
    }

    /// Whether there is room for something that cannot spill. It may pass the budget, but not the machine's memory.
    pub(crate) fn could_hold(&self, bytes: usize) -> bool {
        self.allows(bytes) || bytes <= usable(self.machine())
    }

    pub(crate) fn budget(&self) -> usize {
        *self.budget.get_or_init(|| usable(self.machine() / 2).max(ALWAYS_AVAILABLE))
    }

    fn machine(&self) -> u64 {
        *self.machine.get_or_init(machine_memory)
    }
}

/// A quarter is left for the batches in flight and the allocator's slack.
fn usable(bytes: u64) -> usize {
    (bytes / 4 * 3).try_into().unwrap_or(usize::MAX)
}

fn machine_memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return USUAL_MEMORY };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let installed = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    // Under `ulimit -v`, threads' stacks and the allocator's reserves count too, and take about half.
    #[cfg(unix)]
    if let Some(address_space) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return installed.min(address_space / 2);
    }
    installed
}

impl Reservation<'_> {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn set(&mut self, bytes: usize) {
        self.memory.used.fetch_add(bytes.wrapping_sub(self.bytes), Relaxed);
        self.bytes = bytes;
    }

    /// Whether more than one `share`th of the budget is in use, and this holder has enough of it to be worth freeing.
    pub(crate) fn is_over(&self, share: usize) -> bool {
        let (used, holders) = (self.memory.used.load(Relaxed), self.memory.holders.load(Relaxed));
        !self.memory.allows(used * share) && !self.memory.allows(self.bytes.saturating_mul(4 * holders))
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.set(0);
        self.memory.holders.fetch_sub(1, Relaxed);
    }
}
