//! The catalogue of Pig's built-in and piggybank functions, and the signatures of its loaders and storers.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod accumulators;
mod aggregate;
mod builtin;
mod call;
mod catalogue;
mod columns;
mod declare;
mod function;
mod java;
mod joda;
pub mod overload;
mod piggybank;
pub mod properties;
mod reference;
pub mod regex;
pub mod releases;
mod resolve;
mod role;
mod signature;
pub mod storage;
mod tokens;

pub use accumulators::Accumulators;
pub use aggregate::{Aggregate, AggregateOperation};
pub use builtin::bags::top_takes_least;
pub use call::{Body, CallSite, Environment, Failure, ReadFile};
pub use catalogue::{function, functions, is_bundled_class, is_in_piggybank};
pub use columns::ColumnBody;
pub use function::{Example, Function};
pub use reference::reference_page;
pub use resolve::{Refusal, Resolved};
pub use role::{DateField, Role, TimeUnit};
pub use tokens::Delimiters;
