//! Tells from the start of a statement what may come next. It looks at nothing to the right, and needs nothing to
//! parse.

mod brackets;
mod calls;
mod expressions;
mod operators;
mod row;

use brackets::{Item, after_last, joined, outside};
pub(crate) use calls::{Compared, OpenCall, compared, open_call};
pub(crate) use expressions::type_names;
pub(crate) use row::{DUMMY, Row};
use snout_syntax::TokenKind;

pub(crate) type Keywords = &'static [&'static str];

#[derive(Debug)]
pub(crate) enum Place {
    /// Only these words can come here, or something that cannot be foreseen, such as a path or a new name.
    Keywords(Vec<&'static str>),
    Statement,
    /// After `alias =`.
    Operator,
    Relation(Keywords),
    /// The start of an operand.
    Value {
        row: Row,
        operand: Operand,
        keywords: Vec<&'static str>,
    },
    /// After a dot. `receiver` ends with it.
    Member {
        row: Row,
        receiver: String,
    },
    /// A class. `package` is empty or ends with a dot.
    Class {
        role: Role,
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
pub(crate) enum Role {
    Loader,
    Storer,
    Streamer,
    /// After DEFINE.
    Any,
}

const NOTHING: Place = Place::Keywords(Vec::new());

impl Place {
    pub(crate) fn after(start_of_statement: &str) -> Place {
        let items = brackets::items(start_of_statement);
        let mut items = &items[..];
        // The body of a macro whose brace is not closed yet has not been cut into statements.
        if items.first().is_some_and(|first| first.is("DEFINE"))
            && let Some([brace, body @ ..]) = items.get(outside(items).len()..)
            && brace.is("{")
        {
            items = after_last(body, &[";"]).unwrap_or(body);
        }
        statement(items)
    }
}

fn keywords(words: &[&'static str]) -> Place {
    Place::Keywords(words.to_vec())
}

fn statement(items: &[Item<'_>]) -> Place {
    let [first, rest @ ..] = items else { return Place::Statement };
    let targets = items.iter().take_while(|item| item.is_name() || item.is(",")).count();
    if items.get(targets).is_some_and(|item| item.is_any(&["=", "=>"])) {
        return operators::operator(&items[targets + 1..]);
    }
    match (first.text.to_ascii_uppercase().as_str(), rest) {
        ("DUMP" | "DESCRIBE" | "EXPLAIN" | "ILLUSTRATE", []) => Place::Relation(&[]),
        ("DEFINE", [_, definition @ ..]) => define(definition),
        ("REGISTER", [.., last]) if last.is("USING") => {
            keywords(&["jython", "streaming_python", "javascript", "jruby", "groovy"])
        }
        ("REGISTER", [.., using, _]) if using.is("USING") => keywords(&["AS"]),
        ("REGISTER", [path]) if path.kind == Some(TokenKind::String) => keywords(&["USING"]),
        _ => operators::operator(items),
    }
}

fn define(items: &[Item<'_>]) -> Place {
    match items {
        [command, clauses @ ..] if command.kind == Some(TokenKind::Command) => match clauses {
            _ if outside(clauses).len() == clauses.len() => keywords(&["SHIP", "CACHE", "INPUT", "OUTPUT", "STDERR"]),
            [.., clause, last] if last.is("(") && clause.is("INPUT") => keywords(&["stdin"]),
            [.., clause, last] if last.is("(") && clause.is("OUTPUT") => keywords(&["stdout"]),
            _ => match clauses.iter().rposition(|item| item.is("USING")) {
                Some(using) => class(&clauses[using + 1..], Role::Streamer).unwrap_or(NOTHING),
                None => NOTHING,
            },
        },
        [parameters] if parameters.is_parenthesised() => keywords(&["RETURNS"]),
        [_, returns] if returns.is("RETURNS") => keywords(&["void"]),
        _ => class(items, Role::Any).unwrap_or(NOTHING),
    }
}

/// The place in a class's name, unless the name is finished.
fn class(items: &[Item<'_>], role: Role) -> Option<Place> {
    let is_package = items.chunks(2).all(|pair| matches!(pair, [_, dot] if dot.is(".")));
    is_package.then(|| Place::Class { role, package: joined(items, "") })
}
