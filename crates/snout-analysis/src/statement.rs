//! The queries over one statement.

use std::sync::Arc;

use snout_data::Name;
use snout_syntax::ast::{self, FunctionSpec, Quoted};
use snout_syntax::{Diagnostic, Dialect, Parsed, TextRange, parse_statement};

use crate::infer::{Checked, Inputs, PREVIOUS, check_statement};
use crate::names::{Mention, mentions};

#[salsa::interned]
pub(crate) struct StatementText<'db> {
    #[returns(deref)]
    pub text: String,
    #[returns(copy)]
    dialect: Dialect,
}

/// A parsed statement. Its ranges count from its own start.
#[derive(Debug)]
pub struct Statement {
    pub syntax: ast::Statement,
    pub(crate) diagnostics: Vec<Diagnostic<TextRange>>,
    pub(crate) uses: Uses,
}

/// What must be looked up before a statement is checked. Relations, classes and commands are sorted, each once.
#[derive(Debug, Default)]
pub(crate) struct Uses {
    /// Each name that may be a relation. The range is given where the name must be one.
    pub relations: Vec<(Name, Option<TextRange>)>,
    pub classes: Vec<ast::Name>,
    pub commands: Vec<Name>,
    pub loads: Vec<(Quoted, Option<FunctionSpec>)>,
    /// The statement has a STORE without USING.
    pub default_storer: bool,
    pub placeholders: Vec<Name>,
}

impl Statement {
    /// The names of functions, loaders, storers and commands in it, any of which a DEFINE may have given.
    pub fn defined_names_used(&self) -> impl Iterator<Item = &str> {
        self.uses.classes.iter().map(|class| class.text.as_str()).chain(self.uses.commands.iter().map(Name::as_str))
    }

    pub(crate) fn parse(text: &str, dialect: Dialect) -> Statement {
        let Parsed { statement, diagnostics } = parse_statement(text, dialect);
        let placeholders = ast::placeholders(text).map(|placeholder| placeholder.name.into()).collect();
        let uses = Uses { placeholders, ..Uses::of(&statement) };
        Statement { syntax: statement, diagnostics, uses }
    }
}

impl Uses {
    /// Where a name is written that must be a relation.
    pub(crate) fn range_of(&self, relation: &str) -> TextRange {
        match self.relations.iter().find(|(name, _)| name == relation) {
            Some((_, Some(range))) => *range,
            _ => TextRange::default(),
        }
    }

    fn of(statement: &ast::Statement) -> Uses {
        let mut uses = Uses::default();
        for mention in mentions(statement) {
            match mention {
                Mention::Input(name) | Mention::RealiasSource(name) => {
                    uses.relations.push((name.text.clone(), Some(name.range)))
                }
                Mention::Previous(range) => uses.relations.push((PREVIOUS.into(), Some(range))),
                Mention::Column(name) | Mention::NestedField(name) => uses.relations.push((name.text.clone(), None)),
                Mention::Class(name) => uses.classes.push(name.clone()),
                Mention::Command(name) => uses.commands.push(name.text.clone()),
                Mention::Load(load) => uses.loads.push((load.path.clone(), load.using.clone())),
                Mention::Store(store) => uses.default_storer |= store.using.is_none(),
                _ => {}
            }
        }
        // Of several uses of one name, one where it must be a relation is kept.
        uses.relations.sort_by(|left, right| (&left.0, left.1.is_none()).cmp(&(&right.0, right.1.is_none())));
        uses.relations.dedup_by(|later, first| later.0 == first.0);
        uses.classes.sort_by(|left, right| left.text.cmp(&right.text));
        uses.classes.dedup_by(|later, first| later.text == first.text);
        uses.commands.sort();
        uses.commands.dedup();
        uses
    }
}

#[salsa::tracked(returns(ref), no_eq)]
pub(crate) fn parse<'db>(db: &'db dyn salsa::Database, text: StatementText<'db>) -> Arc<Statement> {
    Arc::new(Statement::parse(text.text(db), text.dialect(db)))
}

#[salsa::interned]
pub(crate) struct StatementInContext<'db> {
    #[returns(copy)]
    text: StatementText<'db>,
    pub inputs: Inputs,
}

#[salsa::tracked(returns(ref), no_eq)]
pub(crate) fn infer<'db>(db: &'db dyn salsa::Database, statement: StatementInContext<'db>) -> Arc<Checked> {
    let text = statement.text(db);
    Arc::new(check_statement(text.text(db), &parse(db, text).syntax, statement.inputs(db)))
}
