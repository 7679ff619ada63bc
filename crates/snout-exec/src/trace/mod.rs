//! Follows chosen rows through a run, for `snout trace`. See docs/explaining-runs.md.
