//! Follows a field's name back, from node to node, to where the name was given.
//!
//! [`Analysis::sources`] follows the values, and the name goes along for as long as the source has it too.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Column, FieldUse};
use snout_plan::{Form, NodeId, Operator};
use snout_syntax::TextRange;
use snout_syntax::ast::{self, OperatorKind};

use super::blocks::{BlockWalk, FieldHolder, StatementIndex};
use super::clauses::{declared_as, inner_definitions};
use super::columns::{columns_with, name_of, namesake, word_of, word_of_column};
use super::statements::alias_in;
use super::written::defined;
use super::{NameGiver, References, Symbol, SymbolKind};
use crate::script::operator_keyword;

/// A column, and one part of its name.
type ColumnPart = (Column, usize);

pub(crate) struct FieldTracer<'a> {
    pub analysis: &'a Analysis,
    /// Each list has symbols that flow into one column, as in a UNION, and so must be renamed together.
    pub meetings: Vec<Vec<Symbol>>,
    /// Where symbols meet, only one of each name goes on. Otherwise a chain of UNIONs would have ever longer lists.
    origins: FxHashMap<ColumnPart, Rc<[Symbol]>>,
    statements: FxHashMap<usize, StatementIndex<'a>>,
}

/// Where a part of a name comes from, one node back.
pub(super) enum NameOrigin {
    Here(Symbol),
    Earlier(Column, usize),
}

impl<'a> FieldTracer<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> FieldTracer<'a> {
        FieldTracer { analysis, meetings: Vec::new(), origins: FxHashMap::default(), statements: FxHashMap::default() }
    }

    /// Starts a walk through the nested aliases and dots of one statement.
    pub(super) fn walk(&mut self, statement: usize) -> BlockWalk<'_, 'a> {
        let analysis = self.analysis;
        self.statements.entry(statement).or_insert_with(|| StatementIndex::new(analysis, statement)).walk()
    }

    /// The column that a name or position reads, unless a nested FOREACH declares the field.
    pub(crate) fn column_read(&mut self, statement: usize, used: &FieldUse) -> Option<Column> {
        match self.walk(statement).holder(used)? {
            FieldHolder::Column(column) => Some(column),
            FieldHolder::Declared(_) => None,
        }
    }

    /// The symbols that gave one part of its name to the field that a statement reads.
    pub(super) fn named_by(&mut self, statement: usize, used: &FieldUse, part: usize) -> Vec<Symbol> {
        match self.walk(statement).origin_of_use(used, part) {
            Some(NameOrigin::Here(symbol)) => vec![symbol],
            Some(NameOrigin::Earlier(column, part)) => self.origins((column, part)).to_vec(),
            None => Vec::new(),
        }
    }

    /// Adds to [`Self::meetings`] for each column of a UNION that has this word in its name.
    pub(super) fn follow_unions(&mut self, word: &str) {
        for node in self.analysis.nodes() {
            if let Some(Operator::Union) = self.analysis.operator(node) {
                for named in columns_with(self.analysis, node, word) {
                    self.origins(named);
                }
            }
        }
    }

    /// Whether a relation has a field that the references name.
    pub(crate) fn carries(&mut self, node: NodeId, found: &References) -> bool {
        for named in columns_with(self.analysis, node, &found.name) {
            if self.origins(named).iter().any(|origin| found.symbols.contains(origin)) {
                return true;
            }
        }
        false
    }

    /// The symbols that gave a column one part of its name.
    ///
    /// A chain of statements may be longer than the stack is deep, so this keeps a stack of its own. Each column is
    /// visited twice: first to queue its direct origins, and then to combine their symbols.
    pub(crate) fn origins(&mut self, first: ColumnPart) -> Rc<[Symbol]> {
        let mut pending = vec![(first.clone(), None)];
        while let Some((key, direct)) = pending.pop() {
            if self.origins.contains_key(&key) {
                continue;
            }
            if let Some(direct) = direct {
                self.combine(key, direct);
                continue;
            }
            let mut direct = self.direct_origins(&key.0, key.1);
            direct.retain(|origin| !matches!(origin, NameOrigin::Earlier(column, _) if column.node >= key.0.node));
            let mut earlier = Vec::new();
            for origin in &direct {
                if let NameOrigin::Earlier(column, part) = origin {
                    earlier.push(((column.clone(), *part), None));
                }
            }
            pending.push((key, Some(direct)));
            pending.extend(earlier);
        }
        self.origins[&first].clone()
    }

    fn combine(&mut self, key: ColumnPart, direct: Vec<NameOrigin>) {
        let mut symbols = Vec::new();
        for origin in direct {
            match origin {
                NameOrigin::Here(symbol) => symbols.push(symbol),
                NameOrigin::Earlier(column, part) => symbols.extend_from_slice(&self.origins[&(column, part)]),
            }
        }
        let mut names = FxHashSet::default();
        let one_of_each_name = symbols.iter().filter(|symbol| names.insert(&symbol.name)).cloned().collect();
        self.origins.insert(key, one_of_each_name);
        if symbols.len() > 1 {
            self.meetings.push(symbols);
        }
    }

    fn direct_origins(&mut self, column: &Column, part: usize) -> Vec<NameOrigin> {
        let (analysis, node) = (self.analysis, column.node);
        let Some(word) = word_of_column(analysis, column, part) else { return Vec::new() };
        let statement = analysis.statement_of(node);
        if let Some(name) = declaration(analysis, column) {
            return vec![NameOrigin::Here(defined(analysis, statement, SymbolKind::Field, name, part))];
        }
        if let Some(item) = item_of(analysis, column)
            && let Some(symbol) = self.walk(statement).declared_in_block(item, word)
        {
            return vec![NameOrigin::Here(symbol)];
        }
        let mut found = Vec::new();
        match (analysis.operator(node), &column.path[..]) {
            (Some(Operator::Union), _) => {
                for source in sources_in_order(analysis, column) {
                    if word_of_column(analysis, &source, part) == Some(word) {
                        found.push(NameOrigin::Earlier(source, part));
                    }
                }
            }
            // The column of a RANK and the bags of a GROUP are named after the inputs' aliases.
            (Some(Operator::Rank { .. }), [0]) => found.extend(alias_of_input(analysis, node, 0)),
            (Some(Operator::Group(_)), [0]) => {}
            (Some(Operator::Group(_)), [bag]) => found.extend(alias_of_input(analysis, node, bag - 1)),
            _ => found.extend(self.origin_among_sources(column, part)),
        }
        // A column that UNION ONSCHEMA fills with nulls gives no name.
        // See the conformance case operators/union-onschema-pads-missing-columns.
        if found.is_empty() && *analysis.form(node) != Form::UnionArrangement {
            found.push(NameOrigin::Here(given_by_operator(analysis, node, word)));
        }
        found
    }

    fn origin_among_sources(&mut self, column: &Column, part: usize) -> Option<NameOrigin> {
        let analysis = self.analysis;
        let name = name_of(analysis, column)?;
        let word = word_of(name, part)?;
        let sources = sources_in_order(analysis, column);
        if let Some(source) = sources.iter().find_map(|source| namesake(analysis, source, name)) {
            if word_of_column(analysis, &source, part).is_some() {
                return Some(NameOrigin::Earlier(source, part));
            }
            // The part is the prefix that this node adds, which for JOIN and CROSS is the input's alias.
            if let Some(Operator::Join { .. } | Operator::Cross) = analysis.operator(column.node) {
                return alias_of(analysis, source.node);
            }
        }
        let item = item_of(analysis, column)?;
        if let Some(origin) = self.walk(analysis.statement_of(column.node)).prefix(item, word) {
            return Some(origin);
        }
        // UNION ONSCHEMA may have given the column a shorter name.
        // See the conformance case operators/union-onschema-matches-qualified-names.
        let source = sources.into_iter().find(|source| word_of_column(analysis, source, part) == Some(word))?;
        Some(NameOrigin::Earlier(source, part))
    }
}

/// The columns that a column's values come from, in the order of the node's inputs.
fn sources_in_order(analysis: &Analysis, column: &Column) -> Vec<Column> {
    let mut sources: Vec<Column> = analysis.sources(column).into_iter().map(|(source, _)| source).collect();
    sources.sort_by_cached_key(|source| analysis.inputs(column.node).position(|input| input == source.node));
    sources
}

fn given_by_operator(analysis: &Analysis, node: NodeId, word: &str) -> Symbol {
    let giver = match analysis.form(node) {
        Form::Load => NameGiver::Load,
        Form::Foreach | Form::ForeachBeforeCasts | Form::AsCasts => NameGiver::Foreach,
        _ => NameGiver::Operator { keyword: operator_keyword(analysis, node) },
    };
    Symbol { giver: Some(giver), ..Symbol::new(SymbolKind::GivenField, word, Some(analysis.keyword_of(node))) }
}

/// A column's name in the AS clause of its own operator.
fn declaration<'a>(analysis: &'a Analysis, column: &Column) -> Option<&'a ast::Name> {
    let (Operator::Load(_) | Operator::Stream(_) | Operator::Native { .. } | Operator::Foreach(_)) =
        analysis.operator(column.node)?
    else {
        return None;
    };
    let position = column.path[0];
    let top_name = name_of(analysis, &Column { node: column.node, path: vec![position] });
    let mut definition = match &analysis.syntax_of(column.node)?.kind {
        OperatorKind::Load(ast::Load { schema, .. }) | OperatorKind::Stream { schema, .. } => {
            let fields = &schema.as_ref()?.fields;
            declared_as(fields, top_name?).or(fields.get(position))?
        }
        OperatorKind::Native { load, .. } => load.schema.as_ref()?.fields.get(position)?,
        OperatorKind::Foreach { generate, .. } => {
            let value = item_of(analysis, column)?;
            let names = generate.iter().find(|item| item.range.contains_range(value))?.names.as_ref()?;
            let unnamed_first = names.first().filter(|first| first.name.is_none());
            declared_as(names, top_name?).or(unnamed_first)?
        }
        _ => return None,
    };
    for index in &column.path[1..] {
        definition = inner_definitions(definition).get(*index)?;
    }
    let name = definition.name.as_ref()?;
    (name.text == name_of(analysis, column)?).then_some(name)
}

/// Where the value of a FOREACH's column is written.
fn item_of(analysis: &Analysis, column: &Column) -> Option<TextRange> {
    let Operator::Foreach(foreach) = analysis.operator(column.node)? else { return None };
    let item = analysis.item_positions(column.node).partition_point(|first| *first <= column.path[0]).checked_sub(1)?;
    Some(foreach.items.get(item)?.value.range)
}

fn alias_of_input(analysis: &Analysis, node: NodeId, input: usize) -> Option<NameOrigin> {
    alias_of(analysis, analysis.inputs(node).nth(input)?)
}

pub(super) fn alias_of(analysis: &Analysis, mut node: NodeId) -> Option<NameOrigin> {
    while let Some(Operator::Assert { .. }) = analysis.operator(node) {
        node = analysis.inputs(node).next()?;
    }
    alias_in(analysis, analysis.alias(node)?, analysis.statement_of(node)).map(NameOrigin::Here)
}
