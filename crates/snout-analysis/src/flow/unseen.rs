//! Follows the columns that we cannot see, by the names that the script writes for them.

use std::rc::Rc;

use snout_data::{FieldName, Schema, Type};
use snout_plan::{Expr, NodeId};
use snout_syntax::{TextRange, ast};

use super::expressions::{Row, is_uncounted};
use super::{Flow, Flows, Key, Part, positions_named};
use crate::{Placed, Reference, Target};

/// A name, and the fields that are written after it.
#[derive(Clone)]
struct Chain {
    start: Start,
    path: Vec<Key>,
    range: TextRange,
    flow: Flow,
}

#[derive(Clone, Copy)]
enum Start {
    Row,
    Local(usize),
    Scalar(NodeId),
}

impl<'a> Flows<'a> {
    /// Adds a source. A name becomes a position where the schema has it, and is dropped where the schema cannot.
    pub(super) fn emit(&mut self, node: NodeId, path: &[Key], flow: Flow) {
        let (mut row, mut path) = (self.analysis.schema(node), path.to_vec());
        for key in &mut path {
            let Some(fields) = row else { break };
            if let Key::Named(name) = key {
                match position_of(fields, name) {
                    Some(position) => *key = Key::At(position),
                    None if has_hidden_names(fields) => {}
                    None => return,
                }
            }
            row = if let Key::At(at) = key { fields.get(*at).and_then(|field| field.ty.fields()) } else { None };
        }
        self.found.push((Part { node, path }, flow));
    }

    /// The plan says nothing of what it could not check, so the names in its text are read.
    pub(super) fn unseen(&mut self, expr: &Expr, path: &[Key], flow: Flow, row: &Row<'_>) {
        if is_uncounted(&expr.ty) {
            return self.row(row, if matches!(path, [Key::Named(_), ..]) { path } else { &[] }, Flow::Possible);
        }
        let chains = self.chains(expr.range);
        let is_projection = expr.ty.fields().is_some_and(|fields| fields.len() == chains.len());
        match (&chains[..], path) {
            (_, [Key::At(at), rest @ ..]) if is_projection && *at < chains.len() => {
                self.follow(&chains[*at], rest, flow, row)
            }
            ([only], _) if only.range == expr.range && !matches!(expr.ty, Type::Bag(_)) => {
                self.follow(only, path, flow, row)
            }
            _ => chains.iter().for_each(|chain| self.follow(chain, &[], flow.max(Flow::Computed), row)),
        }
    }

    pub(super) fn text(&self, range: TextRange) -> &'a str {
        self.placed().text().get(std::ops::Range::from(range)).unwrap_or_default()
    }

    fn placed(&self) -> &'a Placed {
        &self.analysis.statements[self.analysis.statement_of(self.node)]
    }

    fn follow(&mut self, chain: &Chain, rest: &[Key], flow: Flow, row: &Row<'_>) {
        let (path, flow) = ([&chain.path, rest].concat(), flow.max(chain.flow));
        match chain.start {
            Start::Row => self.row(row, &path, flow),
            Start::Local(index) => self.ask_local(index, &path, flow),
            Start::Scalar(node) => self.emit(node, &path, flow),
        }
    }

    fn chains(&self, within: TextRange) -> Vec<Chain> {
        let placed = self.placed();
        let sorted = || {
            let mut all: Vec<&Reference> = placed.checked.iter().flat_map(|checked| &checked.references).collect();
            all.sort_by_key(|reference| reference.range.start());
            all.dedup_by_key(|reference| reference.range);
            Rc::from(all)
        };
        let references = self.references.get_or_init(sorted);
        let first = references.partition_point(|reference| reference.range.start() < within.start());
        let mut chains: Vec<Chain> = Vec::new();
        for Reference { range, target } in references[first..].iter().take_while(|it| it.range.end() <= within.end()) {
            let chain = |start, path| Chain { start, path, range: *range, flow: Flow::Copied };
            match target {
                Target::Local(index) => chains.push(chain(Start::Local(*index), Vec::new())),
                Target::Relation(slot) => chains.push(chain(Start::Scalar(placed.node(*slot)), Vec::new())),
                Target::Field(used) if ast::placeholder_in(self.text(*range)).is_none() => {
                    let key = used.index.map_or_else(|| Key::Named(self.text(*range).into()), Key::At);
                    match chains.last_mut().filter(|_| used.after_dot) {
                        Some(last) if used.owner.contains_range(last.range) => {
                            last.path.push(key);
                            last.range = last.range.cover(*range);
                        }
                        // It is a later field of `bag.(a, b)`.
                        Some(last) => {
                            let mut sibling = last.clone();
                            sibling.path.pop();
                            sibling.path.push(key);
                            chains.push(sibling);
                        }
                        None => {
                            let scalar = self.possible_scalar(*range).filter(|_| used.index.is_none());
                            let flow = if scalar.is_some() { Flow::Possible } else { Flow::Copied };
                            chains.extend(scalar);
                            chains.push(Chain { flow, ..chain(Start::Row, vec![key]) });
                        }
                    }
                }
                _ => {}
            }
        }
        chains
    }

    /// `totals.n` reads the relation `totals`, unless one of the hidden columns has that name.
    fn possible_scalar(&self, name: TextRange) -> Option<Chain> {
        let after = self.placed().text()[name.end().into()..].strip_prefix('.')?;
        let field = after.split(|next: char| !next.is_ascii_alphanumeric() && !"_:$".contains(next)).next()?;
        let node = self.analysis.alias_before(self.text(name), self.analysis.statement_of(self.node))?;
        let path = vec![Key::Named(field.into())];
        (node < self.node).then_some(Chain { start: Start::Scalar(node), path, range: name, flow: Flow::Possible })
    }
}

pub(super) fn has_hidden_names(row: &Schema) -> bool {
    row.iter().any(|field| matches!(field.name, FieldName::Unseen(_)))
}

fn position_of(row: &Schema, name: &str) -> Option<usize> {
    if let Some(digits) = name.strip_prefix('$') {
        return digits.parse().ok().filter(|position| *position < row.len() && row.unseen_columns().is_none());
    }
    // A hidden column is known by the name that first found it, which may lack a prefix that it has.
    let unprefixed = || {
        let (_, last) = name.rsplit_once("::")?;
        row.iter().position(|field| field.ty.unseen_cause().is_some() && field.name().is_some_and(|own| own == last))
    };
    if let [only] = positions_named(row, name)[..] { Some(only) } else { unprefixed() }
}
