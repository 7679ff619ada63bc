//! Which parts of constants, paths and options come from parameters.

use std::ops::Range;

use snout_data::Name;
use snout_diagnostic::Span;
use text_size::TextRange;

/// A text of which at least one part comes from a parameter, such as the path in `LOAD 'logs/$DAY'`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterisedText {
    pub role: TextRole,
    /// The value of a string, or any other constant as it is spelled after substitution.
    pub text: String,
    /// They are in the order of the text, and do not overlap.
    pub parameters: Vec<Substitution>,
}

/// Where a node or step uses a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextRole {
    /// The constant whose expression has this range.
    Constant(TextRange),
    LoadPath,
    StorePath,
    /// An index into the loader's options, which a DEFINE may have given.
    LoaderOption(usize),
    StorerOption(usize),
    /// An index into the options of the call that has this range.
    CallOption(TextRange, usize),
    /// In a step: a word of a command, the value of a SET or the path of a REGISTER.
    Word,
}

/// The part of a text that one parameter gave.
///
/// A macro's parameter is followed to the argument of the call. A parameter whose value is empty gave no part. If a
/// value holds an unset parameter, only the unset parameter is listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Substitution {
    pub name: Name,
    /// The bytes of the text that are the parameter's value, or its placeholder if it is unset.
    pub range: Range<usize>,
    pub is_set: bool,
    /// Where the statement has the parameter, or the macro's parameter that it is passed for.
    pub at: Span,
}
