//! A small syntax tree of Python, and its printer. Users' text enters the output only through this module.

mod layout;
mod names;
mod printer;
mod statements;
mod strings;
mod tree;

pub(crate) use names::{Names, identifier, snake_case};
pub(crate) use statements::{Function, Parameter, Statement, print_module};
pub(crate) use tree::{BinaryOperator, Piece, Py, UnaryOperator, col, f, lit, pig};
