//! The catalogue of Pig's built-in and piggybank functions, and the signatures of its loaders and storers.

mod function;
pub mod storage;

pub use function::{Accumulator, Aggregate, Body, CallSite, Environment, Failure, Function, Refusal, Resolved};

/// Finds a function as Pig does: by its class name, which may leave out the default packages.
pub fn function(_name: &str) -> Option<&'static Function> {
    todo!()
}

pub fn functions() -> impl Iterator<Item = &'static Function> {
    std::iter::empty()
}

/// Whether a class of this name comes with Pig or piggybank, be it a function or not.
pub fn is_bundled_class(_name: &str) -> bool {
    todo!()
}
