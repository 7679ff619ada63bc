//! Whole statements, and Grunt's commands.

use text_size::TextRange;

use super::{Expr, FunctionSpec, Name, Operator, Quoted, Relation};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Empty,
    /// `alias = OPERATOR`. There is no alias after `=>`, or before a lone STORE or ASSERT.
    Operator {
        alias: Option<Name>,
        operator: Operator,
    },
    /// `alias = source;`
    Realias {
        alias: Name,
        source: Name,
    },
    Split(Split),
    Define {
        name: Name,
        definition: Definition,
    },
    Macro(MacroDefinition),
    MacroCall(MacroCall),
    Import(Quoted),
    Register(Register),
    Command(Command),
    /// The statement does not parse, because of a syntax error or a placeholder.
    Unreadable(Unreadable),
}

/// The names that an unreadable statement seems to define, so that later uses of them are not reported too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unreadable {
    pub aliases: Vec<Name>,
    /// The function, command or macro of a DEFINE.
    pub defined: Option<Name>,
    /// A placeholder stands where whole statements could, so it may define anything.
    pub anything: bool,
}

impl Unreadable {
    /// The words in an unreadable statement's text that may name its inputs: those after the `=`, outside strings.
    pub fn possible_inputs(text: &str) -> Vec<&str> {
        let Some((_, operator)) = text.split_once('=') else { return Vec::new() };
        let mut words = Vec::new();
        for unquoted in operator.split('\'').step_by(2) {
            words.extend(unquoted.split(|next: char| !next.is_alphanumeric() && next != '_'));
        }
        words
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub input: Relation,
    pub branches: Vec<(Name, Expr)>,
    pub otherwise: Option<Otherwise>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Otherwise {
    pub alias: Name,
    pub keyword: TextRange,
    /// `OTHERWISE ALL`, which also takes the rows whose conditions are null.
    pub all: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    Function(FunctionSpec),
    Command(StreamCommand),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamCommand {
    pub command: Quoted,
    pub clauses: Vec<(StreamClause, TextRange)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StreamClause {
    Ship(Vec<Quoted>),
    Cache(Vec<Quoted>),
    Input(Vec<StreamEnd>),
    Output(Vec<StreamEnd>),
    Stderr { folder: Option<Quoted>, limit: Option<u32> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamEnd {
    /// `None` for `stdin` and `stdout`.
    pub file: Option<Quoted>,
    pub using: Option<FunctionSpec>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroDefinition {
    pub name: Name,
    pub parameters: Vec<Name>,
    /// Empty for `RETURNS void`.
    pub results: Vec<Name>,
    /// The text between the braces. It is parsed only when the macro is called.
    pub body: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroCall {
    pub results: Vec<Name>,
    pub name: Name,
    /// The text that each argument passes: a string loses its quotes and keeps its escapes.
    pub arguments: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    pub path: Quoted,
    pub language: Option<Name>,
    pub namespace: Option<Name>,
}

/// A Grunt command. An alias of `@`, which is kept as a name, and a missing alias both mean the last relation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Dump(Option<Name>),
    Describe(Option<Name>),
    Explain(Inspect),
    Illustrate(Inspect),
    /// The value has lost its quotes.
    Set {
        key: Option<Name>,
        value: Option<Name>,
    },
    /// `run` shares the caller's aliases, and `exec` does not.
    Script {
        shares_aliases: bool,
        script: ScriptCall,
    },
    /// `quit`, after which nothing is read.
    Quit,
    /// Any other command, such as `fs`, `rmf`, `cd` or `sh`, with its keyword in lower case.
    Other {
        keyword: Name,
        words: Vec<Name>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inspect {
    pub alias: Option<Name>,
    pub script: ScriptCall,
    pub out: Option<Name>,
    /// `-brief`, `-dot` and `-xml`, in lower case.
    pub flags: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScriptCall {
    pub path: Option<Name>,
    pub parameters: Vec<Name>,
    pub parameter_files: Vec<Name>,
}
