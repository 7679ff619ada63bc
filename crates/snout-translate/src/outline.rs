//! What the text of a script says that its plan does not: its comments, macro calls and parameters.

use snout_data::{Name, Unseen};
use snout_diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In the order in which Pig reads them. A macro call is followed by the macro's statements.
    pub statements: Vec<SourceStatement>,
    /// For each node of the plan, the index of its statement.
    pub statement_of_node: Vec<usize>,
    /// Each comes after those that its definition mentions.
    pub parameters: Vec<ScriptParameter>,
    /// The comments at the top of the script that belong to no statement.
    pub opening: Vec<Remark>,
    /// The comments after the last statement.
    pub closing: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// One line, without the marks of a comment.
    Comment(String),
    BlankLine,
}

#[derive(Clone, Debug, Default)]
pub struct SourceStatement {
    pub span: Span,
    /// As it is written. It is empty for a statement of a macro that nothing calls.
    pub text: String,
    /// The comments before it, in it and at the end of its last line.
    pub remarks: Vec<Remark>,
    /// The index of the macro call that it comes from.
    pub caller: Option<usize>,
    /// What it calls, if it is a macro call.
    pub call: Option<MacroUse>,
    /// What keeps the whole statement from view, such as an absent file that it imports.
    pub unseen: Option<Unseen>,
}

#[derive(Clone, Debug, Default)]
pub struct MacroUse {
    pub name: Name,
    /// The name, without its extension, of the imported file that defines the macro.
    pub imported_from: Option<String>,
    /// The comments before the definition.
    pub remarks: Vec<Remark>,
    /// Each parameter, and the text that the call passes for it.
    pub arguments: Vec<(Name, Name)>,
    /// Each name after RETURNS, and the alias that the call gives it.
    pub results: Vec<(Name, Name)>,
    pub body: String,
}

#[derive(Clone, Debug, Default)]
pub struct ScriptParameter {
    pub name: Name,
    /// `None` if it is unset.
    pub value: Option<Name>,
    /// It has several values in turn, or a value with escapes. No one variable can stand for it.
    pub is_irregular: bool,
    /// Where it is used. A use as a macro's argument is followed into the macro's body.
    pub uses: Vec<Span>,
    /// Its `%declare`, or else its first `%default`.
    pub definition: Option<ParameterDefinition>,
}

#[derive(Clone, Debug, Default)]
pub struct ParameterDefinition {
    /// It is a `%default`, which a flag overrides.
    pub is_default: bool,
    /// The value is the output of the command that the parts spell.
    pub is_command: bool,
    pub parts: Vec<ValuePart>,
}

#[derive(Clone, Debug)]
pub enum ValuePart {
    Text(String),
    Parameter(Name, Span),
}

impl Outline {
    /// The macro calls that a statement comes from, the outermost first.
    pub(crate) fn callers(&self, mut statement: usize) -> Vec<usize> {
        let mut callers = Vec::new();
        while let Some(caller) = self.statements.get(statement).and_then(|statement| statement.caller) {
            callers.insert(0, caller);
            statement = caller;
        }
        callers
    }
}
