//! Finds where a script runs something that a stub can stand in for.

use snout_analysis::{Analysis, Definition, Mention, Need, mentions};
use snout_data::Name;
use snout_plan::{Call, Expr, ExprKind, NodeId};
use snout_syntax::Code;
use snout_syntax::ast::{self, Statement};

use crate::format::suggesting;
use crate::{Mistake, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Function,
    Loader,
    Storer,
    Stream,
    Backtick,
}

/// One use of a function, loader, storer or command.
#[derive(Debug)]
pub(crate) struct CodeUse {
    pub written: Name,
    /// The class or command behind a DEFINE's name, or else the same as `written`.
    pub meant: Name,
    pub(super) role: Role,
    /// An index into [`Analysis::statements`].
    statement: usize,
}

impl CodeUse {
    /// A key may leave out the package of a class.
    fn is_named_by(&self, key: &str) -> bool {
        self.written == key || self.meant == key || self.meant.rsplit('.').next() == Some(key)
    }
}

pub(crate) fn uses(analysis: &Analysis) -> Vec<CodeUse> {
    let mut found = vec![];
    for (statement, placed) in analysis.statements.iter().enumerate() {
        if matches!(placed.statement.syntax, Statement::Define { .. }) {
            continue;
        }
        let mentions = mentions(&placed.statement.syntax);
        for mention in &mentions {
            let (written, role) = match mention {
                Mention::Class(name) => (name.text.clone(), role_of_class(name, &mentions)),
                Mention::Command(name) => (name.text.clone(), Role::Stream),
                Mention::Operator(ast::Operator {
                    kind: ast::OperatorKind::Stream { through: ast::Through::Command(line), .. },
                    ..
                }) => (in_backticks(&line.value), Role::Stream),
                _ => continue,
            };
            found.push(CodeUse { meant: meaning(analysis, &written, statement), written, role, statement });
        }
    }
    for need in &analysis.needs {
        if let Need::Command(line) = need {
            let line = in_backticks(line);
            found.push(CodeUse { written: line.clone(), meant: line, role: Role::Backtick, statement: 0 });
        }
    }
    found
}

fn in_backticks(line: &str) -> Name {
    format!("`{line}`").into()
}

fn role_of_class(name: &ast::Name, mentions: &[Mention<'_>]) -> Role {
    for mention in mentions {
        let (using, role) = match mention {
            Mention::Load(ast::Load { using: Some(using), .. }) => (using, Role::Loader),
            Mention::Store(ast::Store { using: Some(using), .. }) => (using, Role::Storer),
            _ => continue,
        };
        if using.name.range == name.range {
            return role;
        }
    }
    Role::Function
}

fn meaning(analysis: &Analysis, written: &Name, statement: usize) -> Name {
    match analysis.definitions_before(statement).into_iter().find(|(name, _)| *name == written) {
        Some((_, Definition::Function { class, .. })) => class.clone(),
        Some((_, Definition::Command(stream))) => in_backticks(&stream.command),
        _ => written.clone(),
    }
}

/// The uses that a stub's key names. There is at least one.
pub(super) fn named_uses(key: &Word, analysis: &Analysis) -> Result<Vec<CodeUse>, Mistake> {
    let (named, others): (Vec<_>, Vec<_>) = uses(analysis).into_iter().partition(|used| used.is_named_by(&key.value));
    if !named.is_empty() {
        return Ok(named);
    }
    let mut known = Vec::new();
    for other in &others {
        known.extend([other.written.as_str(), other.meant.as_str()]);
    }
    known.sort_unstable();
    known.dedup();
    let message = format!("the script uses no function, loader, storer or command `{}`", key.value);
    Err(suggesting(Mistake::error(Code::UnknownStub, key.at, message), key, &known))
}

/// The nodes of the statements that have these uses.
pub(super) fn nodes_of(analysis: &Analysis, uses: &[CodeUse]) -> Vec<NodeId> {
    analysis.nodes().filter(|node| uses.iter().any(|used| used.statement == analysis.statement_of(*node))).collect()
}

/// The call, if an expression is a call that is written with the name of one of these uses.
pub(super) fn matching_call<'a>(expr: &'a Expr, uses: &[CodeUse]) -> Option<&'a Call> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let written = call.written_name.as_ref()?;
    uses.iter().any(|used| used.written == *written).then_some(call)
}
