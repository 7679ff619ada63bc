//! Follows a field's name back to where it was given.
//!
//! Values are followed by [`Analysis::sources`], and a name goes along for as long as the source has it too. Prefixes
//! are only ever put in front, so a part of a name is counted from the end.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Column, FieldUse, Reference, Target};
use snout_data::Schema;
use snout_plan::{NodeId, Operator};
use snout_syntax::TextRange;
use snout_syntax::ast::{self, FieldDefinition, Nested, NestedStatement, OperatorKind};

use super::clauses::{
    declaration_of, declared_as, declared_by, inner_definitions, inputs_of, nested_statements, operators,
};
use super::statements::alias_in;
use super::written::defined;
use super::{References, Symbol, SymbolKind};

/// How many nested aliases and dots one name is followed through.
const STEPS_IN_STATEMENT: usize = 500;

pub(crate) struct Fields<'a> {
    pub analysis: &'a Analysis,
    /// The symbols that have met in one column, for each place where that was seen.
    pub meetings: Vec<Vec<Symbol>>,
    /// Of the symbols that have met, one of each name goes on, or a chain of UNIONs would have ever longer lists.
    origins: FxHashMap<(Column, usize), Rc<[Symbol]>>,
    statements: FxHashMap<usize, Rc<Parts<'a>>>,
    steps: usize,
}

/// What is looked up in a statement more than once.
struct Parts<'a> {
    /// In the order of the text.
    references: Vec<&'a Reference>,
    locals: Vec<&'a NestedStatement>,
    operators: Vec<&'a ast::Operator>,
}

/// A field that a statement can read.
#[derive(Clone)]
pub(crate) enum Holder<'a> {
    Column(Column),
    /// The AS of a nested FOREACH.
    Declared(&'a FieldDefinition),
}

enum Origin {
    Here(Symbol),
    Earlier(Column, usize),
}

impl<'a> Fields<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Fields<'a> {
        let (meetings, origins, statements) = Default::default();
        Fields { analysis, meetings, origins, statements, steps: 0 }
    }

    fn parts(&mut self, statement: usize) -> Rc<Parts<'a>> {
        let placed = &self.analysis.statements[statement];
        let collect = || {
            let mut references: Vec<_> = placed.checked.iter().flat_map(|checked| &checked.references).collect();
            references.sort_by_key(|reference| reference.range.start());
            Rc::new(Parts { references, locals: nested_statements(placed), operators: operators(placed).collect() })
        };
        self.statements.entry(statement).or_insert_with(collect).clone()
    }

    pub(super) fn target(&mut self, statement: usize, range: TextRange) -> Option<&'a Target> {
        self.parts(statement).within(range).first().map(|reference| &reference.target)
    }

    pub(super) fn local(&mut self, statement: usize, local: usize) -> Option<Symbol> {
        let alias = &self.parts(statement).locals.get(local).copied()?.alias;
        Some(defined(self.analysis, statement, SymbolKind::NestedAlias, alias, 0))
    }

    /// What gave a part of its name to the field that a statement reads.
    pub(super) fn named_by(&mut self, statement: usize, used: &FieldUse, part: usize) -> Vec<Symbol> {
        self.steps = 0;
        match self.origin_of_use(statement, used, part) {
            Some(Origin::Here(symbol)) => vec![symbol],
            Some(Origin::Earlier(column, part)) => self.origins(column, part).to_vec(),
            None => Vec::new(),
        }
    }

    /// Notes the meetings in each column of a UNION that has this word in its name.
    pub(super) fn follow_unions(&mut self, word: &str) {
        let analysis = self.analysis;
        let unions = analysis.nodes().filter(|node| matches!(analysis.operator(*node), Some(Operator::Union)));
        for (column, part) in unions.flat_map(|node| columns_with(analysis, node, word)) {
            self.origins(column, part);
        }
    }

    /// Whether a relation has a field that the references name.
    pub(crate) fn carries(&mut self, node: NodeId, found: &References) -> bool {
        let mut named = columns_with(self.analysis, node, &found.name).into_iter();
        named.any(|(column, part)| self.origins(column, part).iter().any(|origin| found.symbols.contains(origin)))
    }

    /// It loops, since a chain of statements may be longer than the stack is deep.
    fn origins(&mut self, column: Column, part: usize) -> Rc<[Symbol]> {
        let first = (column, part);
        let mut pending = vec![(first.clone(), None)];
        while let Some((key, known)) = pending.pop() {
            if self.origins.contains_key(&key) {
                continue;
            }
            let Some(step): Option<Vec<Origin>> = known else {
                let mut step = self.step(&key.0, key.1);
                step.retain(|origin| !matches!(origin, Origin::Earlier(column, _) if column.node >= key.0.node));
                let earlier = step.iter().filter_map(|origin| match origin {
                    Origin::Earlier(column, part) => Some(((column.clone(), *part), None)),
                    Origin::Here(_) => None,
                });
                let earlier: Vec<_> = earlier.collect();
                pending.push((key, Some(step)));
                pending.extend(earlier);
                continue;
            };
            let symbols = step.into_iter().flat_map(|origin| match origin {
                Origin::Here(symbol) => vec![symbol],
                Origin::Earlier(column, part) => self.origins[&(column, part)].to_vec(),
            });
            let (symbols, mut names): (Vec<Symbol>, _) = (symbols.collect(), FxHashSet::default());
            self.origins.insert(key, symbols.iter().filter(|symbol| names.insert(&symbol.name)).cloned().collect());
            if symbols.len() > 1 {
                self.meetings.push(symbols);
            }
        }
        self.origins[&first].clone()
    }

    fn step(&mut self, column: &Column, part: usize) -> Vec<Origin> {
        let (analysis, node) = (self.analysis, column.node);
        let Some(name) = name_of(analysis, column) else { return Vec::new() };
        let Some(word) = name.rsplit("::").nth(part) else { return Vec::new() };
        let statement = analysis.statement_of(node);
        self.steps = 0;
        let item = item_of(analysis, column);
        let own = self.declaration(column).map(|name| defined(analysis, statement, SymbolKind::Field, name, part));
        if let Some(own) = own.or_else(|| self.given_in_block(statement, item?, word)) {
            return vec![Origin::Here(own)];
        }
        let mut sources: Vec<Column> = analysis.sources(column).into_iter().map(|(source, _)| source).collect();
        sources.sort_by_cached_key(|source| analysis.inputs(node).position(|input| input == source.node));
        let mut same = sources.iter().filter_map(|source| namesake(analysis, source, name));
        let has_part = |source: &Column| name_of(analysis, source).is_some_and(|own| part < length(own));
        let alias = |input: Option<NodeId>| alias_of(analysis, input?).map(Origin::Here);
        let found: Vec<Origin> = match (analysis.operator(node), &column.path[..]) {
            (Some(Operator::Union), _) => {
                let named = sources.into_iter().filter(|source| has_word(analysis, source, part, word));
                named.map(|source| Origin::Earlier(source, part)).collect()
            }
            (Some(Operator::Rank { .. }), [0]) => alias(analysis.inputs(node).next()).into_iter().collect(),
            (Some(Operator::Group(_)), [0]) => Vec::new(),
            (Some(Operator::Group(_)), [bag]) => alias(analysis.inputs(node).nth(bag - 1)).into_iter().collect(),
            (operator, _) => match (same.next(), operator, item) {
                (Some(source), ..) if has_part(&source) => Some(Origin::Earlier(source, part)),
                (Some(source), Some(Operator::Join { .. } | Operator::Cross), _) => alias(Some(source.node)),
                (_, _, Some(item)) => self.prefix(statement, item, word).or_else(|| {
                    // UNION ONSCHEMA may have given the column a shorter name.
                    let source = sources.iter().find(|source| has_word(analysis, source, part, word))?;
                    Some(Origin::Earlier(source.clone(), part))
                }),
                _ => None,
            }
            .into_iter()
            .collect(),
        };
        let given = Symbol { kind: SymbolKind::GivenField, name: word.into(), at: Some(analysis.keyword_of(node)) };
        if found.is_empty() && !sources_are_absent(analysis, column) { vec![Origin::Here(given)] } else { found }
    }

    /// The name in the AS of a column's own operator.
    fn declaration(&mut self, column: &Column) -> Option<&'a ast::Name> {
        let analysis = self.analysis;
        if !matches!(
            analysis.operator(column.node)?,
            Operator::Load(_) | Operator::Stream(_) | Operator::Native { .. } | Operator::Foreach(_)
        ) {
            return None;
        }
        let statement = analysis.statement_of(column.node);
        let is_own = |operator: &&ast::Operator| {
            analysis.statements[statement].span_of(operator.keyword) == analysis.keyword_of(column.node)
        };
        let top = Column { node: column.node, path: column.path[..1].to_vec() };
        let mut definition = match &self.parts(statement).operators.iter().copied().find(is_own)?.kind {
            OperatorKind::Load(ast::Load { schema, .. }) | OperatorKind::Stream { schema, .. } => {
                declared_as(&schema.as_ref()?.fields, name_of(analysis, &top)?)
                    .or(schema.as_ref()?.fields.get(top.path[0]))
            }
            OperatorKind::Native { load, .. } => load.schema.as_ref()?.fields.get(top.path[0]),
            OperatorKind::Foreach { generate, .. } => {
                let value = item_of(analysis, column)?;
                let names = generate.iter().find(|item| item.range.contains_range(value))?.names.as_ref()?;
                declared_as(names, name_of(analysis, &top)?).or(names.first().filter(|first| first.name.is_none()))
            }
            _ => None,
        }?;
        for index in &column.path[1..] {
            definition = inner_definitions(definition).get(*index)?;
        }
        definition.name.as_ref().filter(|name| Some(name.text.as_str()) == name_of(analysis, column))
    }

    /// The nested alias, or AS of a nested FOREACH, that gives a word to the value written at a range.
    fn given_in_block(&mut self, statement: usize, range: TextRange, word: &str) -> Option<Symbol> {
        let parts = self.parts(statement);
        parts.within(range).iter().find_map(|reference| {
            let Target::Local(index) = reference.target else { return None };
            let local = parts.locals.get(index).filter(|_| self.may_go_on())?;
            if let Some(name) = declared_by(local).find_map(|definition| declaration_of(definition, word)) {
                let part = name.text.rsplit("::").position(|part| part == word)?;
                return Some(defined(self.analysis, statement, SymbolKind::Field, name, part));
            }
            inputs_of(local).into_iter().find_map(|input| self.given_in_block(statement, input, word))
        })
    }

    /// What has a word as its name, among all that the value at a range is made of. FLATTEN makes it a prefix.
    fn prefix(&mut self, statement: usize, range: TextRange, word: &str) -> Option<Origin> {
        let parts = self.parts(statement);
        parts.within(range).iter().rev().find_map(|reference| match &reference.target {
            _ if !self.may_go_on() => None,
            Target::Local(index) => {
                let local = parts.locals.get(*index)?;
                let is_column = matches!(&local.value, Nested::Expr(ast::Expr { kind: ast::ExprKind::Column(_), .. }));
                if local.alias.text == word && !is_column {
                    return self.local(statement, *index).map(Origin::Here);
                }
                inputs_of(local).into_iter().find_map(|input| self.prefix(statement, input, word))
            }
            Target::Field(used) => {
                let part = used_name(used)?.rsplit("::").position(|part| part == word)?;
                self.origin_of_use(statement, used, part)
            }
            _ => None,
        })
    }

    fn origin_of_use(&mut self, statement: usize, used: &FieldUse, part: usize) -> Option<Origin> {
        let analysis = self.analysis;
        let word = used_name(used)?.rsplit("::").nth(part)?;
        match self.holder(statement, used) {
            Some(Holder::Column(column)) if has_word(analysis, &column, part, word) => {
                Some(Origin::Earlier(column, part))
            }
            Some(Holder::Declared(FieldDefinition { name: Some(name), .. })) if part < length(&name.text) => {
                Some(Origin::Here(defined(analysis, statement, SymbolKind::Field, name, part)))
            }
            _ => self.prefix(statement, used.owner, word),
        }
    }

    /// The field that a name or position reads.
    pub(crate) fn holder(&mut self, statement: usize, used: &FieldUse) -> Option<Holder<'a>> {
        let node = self.analysis.statements[statement].node(used.input);
        let parts = self.parts(statement);
        let is_inline = parts.operators.iter().any(|operator| operator.range == used.owner);
        if is_inline || matches!(parts.within(used.owner), [Reference { target: Target::Relation(_), .. }]) {
            return Some(Holder::Column(Column { node, path: vec![used.index?] }));
        }
        self.inside(statement, used.owner, used_name(used)?)
    }

    /// The field of this name in the tuple or bag that is written at a range.
    fn inside(&mut self, statement: usize, range: TextRange, name: &str) -> Option<Holder<'a>> {
        let (analysis, parts) = (self.analysis, self.parts(statement));
        parts.within(range).iter().rev().find_map(|reference| match &reference.target {
            _ if !self.may_go_on() => None,
            Target::Local(index) => {
                let local = *parts.locals.get(*index)?;
                let is_it = |own: &&FieldDefinition| own.name.as_ref().is_some_and(|own| ends_with(name, &own.text));
                let declared = declared_by(local).find(is_it).map(Holder::Declared);
                declared.or_else(|| inputs_of(local).into_iter().find_map(|input| self.inside(statement, input, name)))
            }
            Target::Field(used) => match self.holder(statement, used)? {
                Holder::Column(column) => child(analysis, &column, name).map(Holder::Column),
                Holder::Declared(outer) => declared_as(inner_definitions(outer), name).map(Holder::Declared),
            },
            _ => None,
        })
    }

    fn may_go_on(&mut self) -> bool {
        self.steps += 1;
        self.steps <= STEPS_IN_STATEMENT
    }
}

impl<'a> Parts<'a> {
    fn within(&self, range: TextRange) -> &[&'a Reference] {
        let [first, end] = [range.start(), range.end()]
            .map(|offset| self.references.partition_point(|reference| reference.range.start() < offset));
        &self.references[first..end]
    }
}

/// UNION ONSCHEMA fills in a column that an input lacks, which names nothing.
fn sources_are_absent(analysis: &Analysis, column: &Column) -> bool {
    let is_arranged = matches!(analysis.operator(column.node), Some(Operator::Foreach(_)));
    let keyword = || super::text_at(analysis, analysis.keyword_of(column.node));
    is_arranged && !keyword().eq_ignore_ascii_case("foreach") && !keyword().eq_ignore_ascii_case("cube")
}

/// Where the value of a FOREACH's column is written.
fn item_of(analysis: &Analysis, column: &Column) -> Option<TextRange> {
    let Operator::Foreach(foreach) = analysis.operator(column.node)? else { return None };
    let item = analysis.item_positions(column.node).partition_point(|first| *first <= column.path[0]).checked_sub(1)?;
    Some(foreach.items.get(item)?.value.range)
}

fn alias_of(analysis: &Analysis, mut node: NodeId) -> Option<Symbol> {
    while let Some(Operator::Assert { .. }) = analysis.operator(node) {
        node = analysis.inputs(node).next()?;
    }
    alias_in(analysis, analysis.alias(node)?, analysis.statement_of(node))
}

fn used_name(used: &FieldUse) -> Option<&str> {
    Some(used.among.as_ref()?.get(used.index?)?.name()?)
}

fn name_of<'a>(analysis: &'a Analysis, column: &Column) -> Option<&'a str> {
    Some(analysis.field(column)?.name()?)
}

fn length(name: &str) -> usize {
    name.split("::").count()
}

fn has_word(analysis: &Analysis, column: &Column, part: usize, word: &str) -> bool {
    name_of(analysis, column).and_then(|name| name.rsplit("::").nth(part)) == Some(word)
}

/// Whether a name is another, perhaps after a prefix.
fn ends_with(name: &str, end: &str) -> bool {
    name.strip_suffix(end).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with("::"))
}

/// The source itself if it has the name or else, as for a function that passes tuples on, its field that does.
fn namesake(analysis: &Analysis, source: &Column, name: &str) -> Option<Column> {
    let is_same = name_of(analysis, source).is_some_and(|own| ends_with(name, own));
    if is_same { Some(source.clone()) } else { child(analysis, source, name) }
}

fn child(analysis: &Analysis, parent: &Column, name: &str) -> Option<Column> {
    let fields = analysis.field(parent)?.ty.fields()?.iter().enumerate();
    let named = fields.filter_map(|(index, field)| Some((index, field.name().filter(|own| ends_with(name, own))?)));
    let (index, _) = named.max_by_key(|(_, own)| own.len())?;
    Some(Column { node: parent.node, path: [&parent.path[..], &[index]].concat() })
}

/// The fields of a relation, at any depth, that have a word in their names, each with the part that has it.
fn columns_with(analysis: &Analysis, node: NodeId, word: &str) -> Vec<(Column, usize)> {
    let mut found = Vec::new();
    let mut pending: Vec<(Vec<usize>, &Schema)> =
        analysis.schema(node).map(|row| (Vec::new(), row)).into_iter().collect();
    while let Some((outer, row)) = pending.pop() {
        for (index, field) in row.iter().enumerate() {
            let path = || [&outer[..], &[index]].concat();
            let parts = field.name().into_iter().flat_map(|name| name.rsplit("::").enumerate());
            let parts = parts.filter(|(_, part)| part.strip_prefix("rank_") == Some(word) || *part == word);
            found.extend(parts.map(|(part, _)| (Column { node, path: path() }, part)));
            pending.extend(field.ty.fields().map(|inner| (path(), inner)));
        }
    }
    found
}
