//! `snout run --stats`, `snout trace` and `snout show`.
