//! Tells from the start of a statement what may come next. It looks at nothing to the right, and needs nothing to
//! parse.

mod brackets;
mod calls;
mod expressions;
mod operators;
mod row;

use brackets::{Piece, after_last, joined, outside};
pub(crate) use calls::{Compared, OpenCall, compared, open_call};
pub(crate) use expressions::type_names;
pub(crate) use row::{DUMMY, RowScope};
use snout_syntax::TokenKind;

pub(crate) type Keywords = &'static [&'static str];

/// What may come next in a statement.
#[derive(Debug)]
pub(crate) enum Expected {
    /// Only these words can come here, or something that cannot be foreseen, such as a path or a new name.
    Keywords(Vec<&'static str>),
    Statement,
    /// After `alias =`.
    Operator,
    Relation(Keywords),
    /// The start of an operand.
    Value {
        row: RowScope,
        operand: Operand,
        keywords: Vec<&'static str>,
    },
    /// After a dot. `receiver` ends with it.
    Member {
        row: RowScope,
        receiver: String,
    },
    /// A class. `package` is empty or ends with a dot.
    Class {
        role: ClassRole,
        package: String,
    },
    /// After THROUGH.
    Command,
    Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Any,
    /// After a parenthesis that may begin a cast.
    AnyOrType,
    /// A key to sort by.
    Column,
    /// The input of a nested operator.
    Bag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassRole {
    Loader,
    Storer,
    Streamer,
    /// After DEFINE.
    Any,
}

const NOTHING: Expected = Expected::Keywords(Vec::new());

impl Expected {
    pub(crate) fn after(start_of_statement: &str) -> Expected {
        let items = brackets::items(start_of_statement);
        let mut items = &items[..];
        // The body of a macro whose brace is not closed yet has not been cut into statements.
        if matches!(items, [first, ..] if first.is("DEFINE"))
            && let Some([brace, body @ ..]) = items.get(outside(items).len()..)
            && brace.is("{")
        {
            items = after_last(body, &[";"]).unwrap_or(body);
        }
        statement(items)
    }
}

fn keywords(words: &[&'static str]) -> Expected {
    Expected::Keywords(words.to_vec())
}

fn statement(items: &[Piece<'_>]) -> Expected {
    let [first, rest @ ..] = items else { return Expected::Statement };
    let targets = items.iter().take_while(|item| item.is_name() || item.is(",")).count();
    if let [equals, value @ ..] = &items[targets..]
        && equals.is_any(&["=", "=>"])
    {
        return operators::operator(value);
    }
    match (first.text.to_ascii_uppercase().as_str(), rest) {
        ("DUMP" | "DESCRIBE" | "EXPLAIN" | "ILLUSTRATE", []) => Expected::Relation(&[]),
        ("DEFINE", [_, definition @ ..]) => define(definition),
        ("REGISTER", [.., last]) if last.is("USING") => {
            keywords(&["jython", "streaming_python", "javascript", "jruby", "groovy"])
        }
        ("REGISTER", [.., using, _]) if using.is("USING") => keywords(&["AS"]),
        ("REGISTER", [path]) if path.kind == Some(TokenKind::String) => keywords(&["USING"]),
        _ => operators::operator(items),
    }
}

fn define(items: &[Piece<'_>]) -> Expected {
    match items {
        [command, clauses @ ..] if command.kind == Some(TokenKind::Command) => match clauses {
            _ if outside(clauses).len() == clauses.len() => keywords(&["SHIP", "CACHE", "INPUT", "OUTPUT", "STDERR"]),
            [.., clause, last] if last.is("(") && clause.is("INPUT") => keywords(&["stdin"]),
            [.., clause, last] if last.is("(") && clause.is("OUTPUT") => keywords(&["stdout"]),
            _ => match clauses.iter().rposition(|item| item.is("USING")) {
                Some(using) => class(&clauses[using + 1..], ClassRole::Streamer).unwrap_or(NOTHING),
                None => NOTHING,
            },
        },
        [parameters] if parameters.is_parenthesised() => keywords(&["RETURNS"]),
        [_, returns] if returns.is("RETURNS") => keywords(&["void"]),
        _ => class(items, ClassRole::Any).unwrap_or(NOTHING),
    }
}

/// Expects more of a class's name. `None` if the name is finished.
fn class(items: &[Piece<'_>], role: ClassRole) -> Option<Expected> {
    let is_package = items.chunks(2).all(|pair| matches!(pair, [_, dot] if dot.is(".")));
    if is_package { Some(Expected::Class { role, package: joined(items, "") }) } else { None }
}
