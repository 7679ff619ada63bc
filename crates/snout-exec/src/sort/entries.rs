//! Sorts keys eight bytes at a time, so that nearly every comparison is of two integers side by side in memory.

use rayon::prelude::*;

use crate::encoding::Keys;

/// The window of a sorted entry whose key differs from the one before it.
pub(crate) const STARTS_GROUP: u64 = 1;

/// Fewer entries than this are not worth sharing among threads.
pub(super) const SHARED_FROM: usize = 32 << 10;

/// So many records fit in the processor's first cache.
pub(super) const WARMED_AT_ONCE: usize = 192;

/// Keys that agree this far are compared whole, which also bounds the recursion.
const DEEPEST: usize = 128;

#[derive(Clone, Copy, Default)]
pub(crate) struct SortEntry {
    /// The eight bytes of the key that are being compared.
    pub window: u64,
    /// Tells the caller where the key is, and orders equal keys.
    pub place: u64,
}

/// Finds the key of each place.
pub(crate) trait KeySource: Sync {
    fn key(&self, place: u64) -> &[u8];

    /// Brings scattered keys into the cache together, rather than waiting for each in turn.
    fn warm(&self, _entries: &[SortEntry]) {}
}

/// A place is a row.
impl KeySource for Keys {
    #[inline(always)]
    fn key(&self, place: u64) -> &[u8] {
        self.get(place as usize)
    }
}

impl SortEntry {
    #[inline]
    pub(crate) fn new(key: &[u8], place: u64) -> SortEntry {
        SortEntry { window: window(key, 0), place }
    }
}

/// Sorts by key and then by place, and marks where groups start. `shared` lets it use the current thread pool.
pub(crate) fn sort_entries(entries: &mut [SortEntry], keys: &impl KeySource, shared: bool) {
    sort_windows(entries, keys, 0, shared);
}

/// The keys agree in their first `depth` bytes, and each entry has the window after those.
pub(super) fn sort_windows(entries: &mut [SortEntry], keys: &impl KeySource, depth: usize, shared: bool) {
    let same = |left: &SortEntry, right: &SortEntry| left.window == right.window;
    if shared && entries.len() >= SHARED_FROM {
        sort_halves(entries, rayon::current_num_threads());
        entries.par_chunk_by_mut(same).for_each(|run| refine(run, keys, depth + 8, true));
    } else {
        entries.sort_unstable_by_key(|entry| entry.window);
        entries.chunk_by_mut(same).for_each(|run| refine(run, keys, depth + 8, false));
    }
}

/// The standard sort is much faster than rayon's, so the threads only share out parts for it.
fn sort_halves(entries: &mut [SortEntry], threads: usize) {
    if threads < 2 || entries.len() < SHARED_FROM {
        return entries.sort_unstable_by_key(|entry| entry.window);
    }
    let (low, _, high) = entries.select_nth_unstable_by_key(entries.len() / 2, |entry| entry.window);
    rayon::join(|| sort_halves(low, threads.div_ceil(2)), || sort_halves(high, threads.div_ceil(2)));
}

/// Sorts entries whose keys agree in their first `depth` bytes.
#[inline]
fn refine(run: &mut [SortEntry], keys: &impl KeySource, depth: usize, shared: bool) {
    if run.len() == 1 {
        run[0].window = STARTS_GROUP;
    } else if keys.key(run[0].place).len() <= depth {
        // No key is the start of another, so if one has ended they are all equal.
        run.sort_unstable_by_key(|entry| entry.place);
        for entry in &mut *run {
            entry.window = 0;
        }
        run[0].window = STARTS_GROUP;
    } else if depth < DEEPEST {
        let load = |entries: &mut [SortEntry]| {
            keys.warm(entries);
            for entry in entries {
                entry.window = window(keys.key(entry.place), depth);
            }
        };
        if shared && run.len() >= SHARED_FROM {
            run.par_chunks_mut(WARMED_AT_ONCE).for_each(load)
        } else {
            run.chunks_mut(WARMED_AT_ONCE).for_each(load)
        }
        sort_windows(run, keys, depth, shared);
    } else {
        run.sort_unstable_by_key(|entry| (&keys.key(entry.place)[depth..], entry.place));
        for index in 0..run.len() {
            let starts = index == 0 || keys.key(run[index].place) != keys.key(run[index - 1].place);
            run[index].window = if starts { STARTS_GROUP } else { 0 };
        }
    }
}

/// Bytes past the end of the key count as zero.
#[inline(always)]
pub(super) fn window(key: &[u8], depth: usize) -> u64 {
    let end = key.len().min(depth + 8);
    match key[..end].last_chunk() {
        Some(bytes) => u64::from_be_bytes(*bytes).unbounded_shl(8 * (depth + 8 - end) as u32),
        None => {
            let whole =
                key.iter().zip((0..8).rev()).fold(0, |word, (&byte, place)| word | u64::from(byte) << (8 * place));
            whole.unbounded_shl(8 * depth as u32)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_keys_of_any_length_and_marks_groups() {
        let keys: Vec<String> = (0..3000).map(|n| format!("{}{};", "k".repeat(n * 7 % 150), n % 11)).collect();
        let keys: Keys = keys.iter().map(String::as_bytes).collect();
        let key = |place: u64| keys.key(place);
        let mut entries: Vec<SortEntry> = (0..3000).map(|place| SortEntry::new(key(place), place)).collect();
        sort_entries(&mut entries, &keys, false);
        for pair in entries.windows(2) {
            assert!((key(pair[0].place), pair[0].place) < (key(pair[1].place), pair[1].place));
            assert_eq!(pair[1].window == STARTS_GROUP, key(pair[0].place) != key(pair[1].place));
        }
    }
}
