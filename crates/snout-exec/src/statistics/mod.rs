//! What each step of a script did, for `snout run --stats`. See docs/explaining-runs.md.
