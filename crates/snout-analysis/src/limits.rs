//! Bounds on what a script may grow to. Each is far above what real scripts need.

/// Macros that call macros, and files that import or run files.
pub(crate) const NESTING: usize = 100;
/// All the text that macro calls, `run` and `exec` add to one script, in bytes.
pub(crate) const EXPANDED_TEXT: usize = 32 << 20;
/// The calls of macros that one call in the script leads to.
pub(crate) const NESTED_CALLS: usize = 10_000;
/// The reads of files by files that the script itself imports or runs.
pub(crate) const NESTED_READS: usize = 10_000;
/// The length of one relation's schema when it is printed, in bytes.
pub(crate) const SCHEMA_SIZE: u32 = 4 << 20;
/// Tuples, bags and maps inside each other.
pub(crate) const SCHEMA_DEPTH: u32 = 500;
/// The dimensions of a CUBE that is run. A product of CUBEs and ROLLUPs may make as many combinations as these do.
pub(crate) const CUBE_DIMENSIONS: usize = 20;
/// The parts of one statement's expressions, once ranges, IN, CASE and nested aliases are written out.
pub(crate) const EXPRESSION_PARTS: usize = 2_000_000;
