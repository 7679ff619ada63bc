//! The signatures of users' functions, read from class files and from Python, JavaScript and Ruby sources.
//!
//! Nothing here runs the user's code or does I/O: the caller hands over bytes and text. Whatever reading alone cannot
//! be sure of is [`Output::Computed`].

mod java;
mod script;
mod tree;

use std::sync::Arc;

pub use java::{
    ClassNames, Constructor, JavaClass, JavaDeclaration, Member, Obstacle, Role, declaration_in_source, platform_result,
};
pub use script::{Language, Problem, ScriptFile, ScriptFunction, Source};
use snout_data::Type;

/// How a function declares its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// A column without a name.
    Type(Type),
    /// A schema in Pig Latin, which may be malformed.
    Written(Arc<str>),
    /// Only running the user's code can tell.
    Computed,
}
