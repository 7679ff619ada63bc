//! Follows a field's name inside one statement, through nested aliases and dots.

use snout_analysis::{Analysis, Column, FieldUse, Reference, Target, is_found_by};
use snout_syntax::TextRange;
use snout_syntax::ast::{self, FieldDefinition, Nested, NestedStatement};

use super::clauses::{declaration_of, declared_as, declared_by, inner_definitions, inputs_of, nested_statements};
use super::columns::{child, part_of, used_name, word_of, word_of_column};
use super::fields::NameOrigin;
use super::written::defined;
use super::{Symbol, SymbolKind};
use crate::script::references_in;

/// How many nested aliases and dots one walk passes through. Without a bound, the work could be exponential.
const MOST_HOPS: usize = 500;

/// The parts of a statement that walks look up again and again.
pub(super) struct StatementIndex<'a> {
    analysis: &'a Analysis,
    statement: usize,
    /// The references are in the order of the text.
    references: Vec<&'a Reference>,
    locals: Vec<&'a NestedStatement>,
}

/// A field that a statement can read.
pub(super) enum FieldHolder<'a> {
    Column(Column),
    /// A field that the AS of a nested FOREACH declares.
    Declared(&'a FieldDefinition),
}

pub(super) struct BlockWalk<'i, 'a> {
    index: &'i StatementIndex<'a>,
    hops: usize,
}

impl<'a> StatementIndex<'a> {
    pub(super) fn new(analysis: &'a Analysis, statement: usize) -> StatementIndex<'a> {
        let placed = &analysis.statements[statement];
        let mut references = Vec::from_iter(references_in(placed));
        references.sort_by_key(|reference| reference.range.start());
        StatementIndex { analysis, statement, references, locals: nested_statements(placed) }
    }

    pub(super) fn walk(&self) -> BlockWalk<'_, 'a> {
        BlockWalk { index: self, hops: 0 }
    }

    fn references_within(&self, range: TextRange) -> &[&'a Reference] {
        let first = self.references.partition_point(|reference| reference.range.start() < range.start());
        let end = self.references.partition_point(|reference| reference.range.start() < range.end());
        &self.references[first..end]
    }

    fn defined(&self, kind: SymbolKind, name: &ast::Name, part: usize) -> Symbol {
        defined(self.analysis, self.statement, kind, name, part)
    }
}

impl<'a> BlockWalk<'_, 'a> {
    /// What the name that is written at a range refers to.
    pub(super) fn target(&self, range: TextRange) -> Option<&'a Target> {
        Some(&self.index.references_within(range).first()?.target)
    }

    pub(super) fn nested_alias(&self, local: usize) -> Option<Symbol> {
        Some(self.index.defined(SymbolKind::NestedAlias, &self.index.locals.get(local)?.alias, 0))
    }

    /// The field in the AS of a nested FOREACH that gives a word to the value written at a range.
    pub(super) fn declared_in_block(&mut self, range: TextRange, word: &str) -> Option<Symbol> {
        let index = self.index;
        for reference in index.references_within(range) {
            let Target::Local(number) = reference.target else { continue };
            let Some(local) = index.locals.get(number) else { continue };
            self.hop()?;
            for definition in declared_by(local) {
                if let Some(name) = declaration_of(definition, word) {
                    return Some(index.defined(SymbolKind::Field, name, part_of(&name.text, word)?));
                }
            }
            for input in inputs_of(local) {
                if let Some(symbol) = self.declared_in_block(input, word) {
                    return Some(symbol);
                }
            }
        }
        None
    }

    /// The nested alias or field that is called `word`, among all that the value at a range is made of. FLATTEN turns
    /// such a name into a prefix.
    pub(super) fn prefix(&mut self, range: TextRange, word: &str) -> Option<NameOrigin> {
        for reference in self.index.references_within(range).iter().rev() {
            self.hop()?;
            let found = match &reference.target {
                Target::Local(number) => self.prefix_from_local(*number, word),
                Target::Field(used) => self.prefix_from_field(used, word),
                _ => None,
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn prefix_from_local(&mut self, number: usize, word: &str) -> Option<NameOrigin> {
        let local = *self.index.locals.get(number)?;
        let is_column = matches!(&local.value, Nested::Expr(ast::Expr { kind: ast::ExprKind::Column(_), .. }));
        if local.alias.text == word && !is_column {
            return self.nested_alias(number).map(NameOrigin::Here);
        }
        inputs_of(local).into_iter().find_map(|input| self.prefix(input, word))
    }

    fn prefix_from_field(&mut self, used: &FieldUse, word: &str) -> Option<NameOrigin> {
        self.origin_of_use(used, part_of(used_name(used)?, word)?)
    }

    pub(super) fn origin_of_use(&mut self, used: &FieldUse, part: usize) -> Option<NameOrigin> {
        let word = word_of(used_name(used)?, part)?;
        match self.holder(used) {
            Some(FieldHolder::Column(column)) if word_of_column(self.index.analysis, &column, part) == Some(word) => {
                Some(NameOrigin::Earlier(column, part))
            }
            Some(FieldHolder::Declared(FieldDefinition { name: Some(name), .. }))
                if word_of(&name.text, part).is_some() =>
            {
                Some(NameOrigin::Here(self.index.defined(SymbolKind::Field, name, part)))
            }
            _ => self.prefix(used.owner, word),
        }
    }

    /// The field that a name or position reads.
    pub(super) fn holder(&mut self, used: &FieldUse) -> Option<FieldHolder<'a>> {
        if !used.is_column_of_input {
            return self.field_inside(used.owner, used_name(used)?);
        }
        let node = self.index.analysis.statements[self.index.statement].node(used.input);
        Some(FieldHolder::Column(Column { node, path: vec![used.index?] }))
    }

    /// The field of this name in the tuple or bag that is written at a range.
    fn field_inside(&mut self, range: TextRange, name: &str) -> Option<FieldHolder<'a>> {
        for reference in self.index.references_within(range).iter().rev() {
            self.hop()?;
            let found = match &reference.target {
                Target::Local(number) => self.field_of_local(*number, name),
                Target::Field(outer) => self.field_of_field(outer, name),
                _ => None,
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn field_of_local(&mut self, number: usize, name: &str) -> Option<FieldHolder<'a>> {
        let local = *self.index.locals.get(number)?;
        for definition in declared_by(local) {
            if let Some(own) = &definition.name
                && is_found_by(name, &own.text)
            {
                return Some(FieldHolder::Declared(definition));
            }
        }
        inputs_of(local).into_iter().find_map(|input| self.field_inside(input, name))
    }

    fn field_of_field(&mut self, outer: &FieldUse, name: &str) -> Option<FieldHolder<'a>> {
        match self.holder(outer)? {
            FieldHolder::Column(column) => child(self.index.analysis, &column, name).map(FieldHolder::Column),
            FieldHolder::Declared(outer) => declared_as(inner_definitions(outer), name).map(FieldHolder::Declared),
        }
    }

    /// Counts one hop. `None` means that the walk must give up.
    fn hop(&mut self) -> Option<()> {
        self.hops += 1;
        (self.hops <= MOST_HOPS).then_some(())
    }
}
