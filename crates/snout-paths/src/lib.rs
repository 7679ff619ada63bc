//! How Hadoop reads the text of a path, and how paths lie to each other. Nothing here looks at a file.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod glob;
mod overlap;
mod spelling;

pub use glob::{GlobError, NameMatcher, before_glob, expand_braces, is_glob, name_matcher, split_list};
pub use overlap::PathMap;
pub use spelling::{comparable, file_uri, normalize, segments, split_scheme, without_file_scheme};
