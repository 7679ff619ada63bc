//! The edits with which fixtures follow a rename or a file move.

pub(crate) mod edits;
mod moves;
mod rename;

pub use moves::follow_moves;
pub use rename::FixtureSearch;
