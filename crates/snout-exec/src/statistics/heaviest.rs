//! The few keys with the most rows. Each key is offered once, with all of its rows, so the counts are exact.

use std::cmp::Reverse;

use super::HeavyKey;

const KEYS_KEPT: usize = 3;

/// Ties go to the key that sorts first, so that the result does not depend on the order of the offers.
#[derive(Default)]
pub(super) struct Heaviest(Vec<Candidate>);

struct Candidate {
    total: u64,
    encoded: Vec<u8>,
    key: HeavyKey,
}

impl Heaviest {
    /// The fewest rows with which a key can still get in.
    pub(super) fn floor(&self) -> u64 {
        self.0.get(KEYS_KEPT - 1).map_or(0, |last| last.total)
    }

    /// `sorts_before` compares the offered key with an encoded one. It is asked only in a tie.
    #[inline]
    pub(super) fn has_room_for(&self, total: u64, sorts_before: impl FnOnce(&[u8]) -> bool) -> bool {
        let Some(last) = self.0.get(KEYS_KEPT - 1) else { return true };
        total > last.total || total == last.total && sorts_before(&last.encoded)
    }

    pub(super) fn insert(&mut self, encoded: Vec<u8>, key: HeavyKey) {
        self.0.push(Candidate { total: key.rows.iter().sum(), encoded, key });
        self.0.sort_by(|one, other| (Reverse(one.total), &one.encoded).cmp(&(Reverse(other.total), &other.encoded)));
        self.0.truncate(KEYS_KEPT);
    }

    pub(super) fn merge(&mut self, other: Heaviest) {
        for candidate in other.0 {
            self.insert(candidate.encoded, candidate.key);
        }
    }

    pub(super) fn keys(&self) -> Vec<HeavyKey> {
        self.0.iter().map(|candidate| candidate.key.clone()).collect()
    }
}
