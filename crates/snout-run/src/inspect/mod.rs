//! Looks at real rows without changing a file, for `snout show` and `snout trace`.
