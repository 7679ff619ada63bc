//! The signatures of users' functions, read from class files and from Python, JavaScript and Ruby sources.
//!
//! Nothing here runs the user's code or does I/O: the caller hands over bytes and text. A result that cannot be
//! known from reading alone is [`DeclaredOutput::Computed`].

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod java;
mod script;
mod tree;

use std::sync::Arc;

pub use java::{
    ClassNames, Constructor, JavaClass, JavaDeclaration, Member, Memory, Obstacle, Role, declaration_in_source,
    platform_result,
};
pub use script::{Language, Problem, ScriptFile, ScriptFunction, ScriptSource};
use snout_data::Type;

/// How a function declares its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DeclaredOutput {
    /// A column without a name.
    Type(Type),
    /// A schema in Pig Latin, which may be malformed.
    Written(Arc<str>),
    /// Only running the user's code can tell.
    Computed,
}
