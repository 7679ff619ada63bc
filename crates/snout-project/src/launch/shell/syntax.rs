//! The parts of a shell script that decide which commands it runs, and with which words.

use std::ops::Range;
use std::rc::Rc;

#[derive(Debug)]
pub(super) enum Statement {
    Command(Command),
    Assign(Assignment),
    /// `export`, `local`, `declare` and the like.
    Declare {
        names: Vec<String>,
        assignments: Vec<Assignment>,
        is_local: bool,
        is_exported: bool,
    },
    /// These variables change in a way that is not followed, as in `((i++))`.
    Forget(Vec<String>),
    Test(Test),
    Sequence(Vec<Statement>),
    /// The `b` of `a && b`. It usually runs, but if it exits, the script may still go on.
    IfSucceeded(Box<Statement>),
    Subshell(Box<Statement>),
    Background(Box<Statement>),
    Pipeline(Vec<Statement>),
    /// Its standard output goes to a file.
    Redirected(Box<Statement>),
    /// The first branch whose condition holds is run. One without a condition always holds.
    Choice(Vec<(Option<Statement>, Statement)>),
    Loop(Loop),
    Function(String, Rc<Statement>),
}

#[derive(Debug)]
pub(super) struct Command {
    pub environment: Vec<Assignment>,
    pub words: Vec<Word>,
    pub range: Range<usize>,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Debug)]
pub(super) struct Assignment {
    pub name: String,
    /// The elements of an array, or the one word of a string.
    pub words: Vec<Word>,
    pub is_array: bool,
    pub appends: bool,
}

#[derive(Debug)]
pub(super) enum Test {
    IsEmpty(Word),
    Matches(Word, Vec<Word>),
    Not(Box<Test>),
    Other,
}

#[derive(Debug)]
pub(super) struct Loop {
    /// The variable and the list of a `for`.
    pub each: Option<(String, Vec<Word>)>,
    /// The variables that one turn may change for the next.
    pub assigned: Vec<String>,
    pub body: Box<Statement>,
}

pub(super) type Word = Vec<Part>;

#[derive(Debug)]
pub(super) enum Part {
    /// Its quotes and backslashes are removed.
    Text(String),
    Quoted(Word),
    Variable(Variable),
    /// `$(…)` or backticks.
    Output(Box<Statement>),
    /// Arithmetic, or anything else that is not worked out, as it is written.
    Unknown(String),
}

/// `$NAME`, or `${NAME[index]operator operand}`.
#[derive(Debug, Default)]
pub(super) struct Variable {
    pub name: String,
    pub index: Option<String>,
    pub operator: &'static str,
    pub operand: Word,
}
