//! The flow through one relational operator.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::{Schema, Type};
use snout_plan::{Expr, ExprKind, Foreach, Item, NodeId, Operator};
use snout_syntax::TextRange;

use super::expressions::Row;
use super::layout::{Layout, Share};
use super::unseen::has_hidden_names;
use super::{Flow, Key, Part, joined};
use crate::Analysis;

/// Answers questions about one node. It keeps what they share, so asking about every column takes linear time.
pub struct Flows<'a> {
    pub(super) analysis: &'a Analysis,
    pub(super) node: NodeId,
    pub(super) locals: &'a [Expr],
    /// Whether a column that we cannot see is followed by the name that is written for it.
    pub(super) follows_names: bool,
    pub(super) found: Vec<(Part, Flow)>,
    /// Each question about a nested alias is put once, or aliases that read each other twice would double the work.
    asked: FxHashSet<(usize, Vec<Key>, Flow)>,
    pending: Vec<(usize, Vec<Key>, Flow)>,
    /// By the address of a GENERATE's items. That of the node's inputs is under null.
    layouts: FxHashMap<*const Item, Arc<Layout>>,
}

impl<'a> Flows<'a> {
    pub fn new(analysis: &'a Analysis, node: NodeId) -> Flows<'a> {
        Flows { follows_names: true, ..Flows::of_seen(analysis, node) }
    }

    pub(super) fn of_seen(analysis: &'a Analysis, node: NodeId) -> Flows<'a> {
        Flows {
            analysis,
            node,
            locals: if let Some(Operator::Foreach(foreach)) = analysis.operator(node) { &foreach.locals } else { &[] },
            follows_names: false,
            found: Vec::new(),
            asked: FxHashSet::default(),
            pending: Vec::new(),
            layouts: FxHashMap::default(),
        }
    }

    /// The parts of the node's inputs and scalars from which one of its own is made. A LOAD's has none.
    pub fn sources(&mut self, path: &[Key]) -> Vec<(Part, Flow)> {
        let (analysis, node) = (self.analysis, self.node);
        // Where columns cannot be counted, a position does not survive an operator that moves them.
        let is_position = matches!(path, [Key::Named(name), ..] if name.starts_with('$'));
        let flow = if is_position { Flow::Possible } else { Flow::Copied };
        match (analysis.operator(node), path) {
            (None | Some(Operator::Load(_)), _) => {}
            (_, [Key::Rows]) => self.each_input(path, Flow::Copied),
            (Some(Operator::Stream(_) | Operator::Native { .. } | Operator::Unchecked(_)), _) => {
                self.each_input(&[], Flow::Possible)
            }
            (Some(Operator::Foreach(foreach)), _) => {
                self.items(&foreach.items, analysis.schema(node), path, flow, &self.first_row())
            }
            (Some(Operator::Rank { keys, .. }), [Key::At(0), ..]) => {
                keys.iter().for_each(|key| self.expr(&key.key, &[], Flow::Computed, &self.first_row()));
            }
            (Some(Operator::Rank { .. }), [Key::At(at), rest @ ..]) => {
                self.each_input(&joined(Key::At(at - 1), rest), flow)
            }
            (Some(Operator::Rank { .. }), [Key::From(at)]) => self.each_input(&[Key::From(at.saturating_sub(1))], flow),
            (Some(Operator::Rank { .. }), _) => self.each_input(path, flow),
            (Some(Operator::Group(keyed)), [Key::At(0), rest @ ..]) => {
                for (input, keyed) in analysis.inputs(node).zip(keyed) {
                    match &keyed.keys[..] {
                        [only] => self.expr(only, rest, flow, &Row::Input(input)),
                        keys => self.tuple(keys, rest, flow, &Row::Input(input)),
                    }
                }
            }
            (Some(Operator::Group(_)), [Key::At(bag), rest @ ..]) => {
                analysis.inputs(node).nth(bag - 1).into_iter().for_each(|input| self.emit(input, rest, flow));
            }
            (Some(Operator::Join { .. } | Operator::Cross), [Key::Named(name), rest @ ..]) => {
                self.joined_by_name(name, rest, flow)
            }
            (Some(Operator::Join { .. } | Operator::Cross), [key, rest @ ..]) => {
                for share in self.layout().iter().flat_map(|layout| layout.shares(Some(key))) {
                    self.input_share(share, rest);
                }
            }
            (Some(Operator::Union), [Key::At(_), ..]) if analysis.schema(node).is_some_and(is_all_hidden) => {
                self.each_input(&[], flow)
            }
            _ => self.each_input(path, Flow::Copied),
        }
        self.finish()
    }

    /// Whether each of the node's columns is just where its inputs have it.
    pub fn keeps_places(&self) -> bool {
        use Operator::*;
        match self.analysis.operator(self.node) {
            Some(Store(_) | Filter(_) | Assert { .. } | Distinct | Order { .. } | Limit(_) | Sample(_)) => true,
            Some(Union) => !self.analysis.schema(self.node).is_some_and(is_all_hidden),
            _ => false,
        }
    }

    /// Where the item of a FOREACH that gives a column is written.
    pub fn formula(&mut self, position: usize) -> Option<TextRange> {
        let foreach = self.foreach()?;
        Some(foreach.items[self.layout()?.locate(position)?.0].value.range)
    }

    /// In a row without a schema, how many columns come before the first piece of unknown width.
    pub fn counted(&mut self) -> usize {
        let is_ranked = matches!(self.analysis.operator(self.node), Some(Operator::Rank { .. }));
        self.layout().map_or(usize::from(is_ranked), |layout| layout.counted())
    }

    /// Where a position in the source of that piece comes to lie.
    pub fn landing(&mut self, position: usize) -> usize {
        let open = self.foreach().zip(self.layout().and_then(|layout| layout.open()));
        let skipped = match open.map(|(foreach, item)| &foreach.items[item].value.kind) {
            Some(ExprKind::ColumnsFrom(first)) => *first,
            _ => 0,
        };
        self.counted() + position.saturating_sub(skipped)
    }

    /// The sources of the columns after that piece, whose positions nobody can tell.
    pub fn unplaced(&mut self) -> Vec<(Part, Flow)> {
        for piece in self.layout().iter().flat_map(|layout| layout.unplaced()) {
            match self.foreach() {
                Some(foreach) => self.expr(&foreach.items[piece].value, &[], Flow::Copied, &self.first_row()),
                None => self.input_share(Share { piece, key: None, flow: Flow::Copied }, &[]),
            }
        }
        self.finish()
    }

    pub(super) fn ask_local(&mut self, index: usize, path: &[Key], flow: Flow) {
        if index < self.locals.len() && self.asked.insert((index, path.to_vec(), flow)) {
            self.pending.push((index, path.to_vec(), flow));
        }
    }

    pub(super) fn finish(&mut self) -> Vec<(Part, Flow)> {
        let locals = self.locals;
        while let Some((index, path, flow)) = self.pending.pop() {
            self.expr(&locals[index], &path, flow, &self.first_row());
        }
        self.asked = FxHashSet::default();
        let mut found = std::mem::take(&mut self.found);
        found.sort();
        found.dedup();
        found
    }

    pub(super) fn first_row(&self) -> Row<'static> {
        Row::Input(self.analysis.inputs(self.node).next().unwrap_or(self.node))
    }

    /// The checker keeps the layout of the node's own items, if it has a schema, but not that of nested ones.
    pub(super) fn layout_of(&mut self, items: &[Item]) -> Arc<Layout> {
        let is_own = self.foreach().is_some_and(|foreach| std::ptr::eq(&foreach.items[..], items));
        let kept = self.analysis.item_layout(self.node).filter(|kept| is_own && kept.starts().len() == items.len());
        let new = || Arc::new(Layout::new(items.iter().map(evident_width)));
        kept.unwrap_or_else(|| self.layouts.entry(items.as_ptr()).or_insert_with(new)).clone()
    }

    fn foreach(&self) -> Option<&'a Foreach> {
        if let Some(Operator::Foreach(foreach)) = self.analysis.operator(self.node) { Some(foreach) } else { None }
    }

    fn layout(&mut self) -> Option<Arc<Layout>> {
        let (analysis, node) = (self.analysis, self.node);
        let new = || {
            let is_known = |row: &&Schema| analysis.schema(node).is_some() || row.unseen_columns().is_none();
            let widths =
                analysis.inputs(node).map(|input| analysis.schema(input).filter(is_known).map(|row| row.len()));
            Arc::new(Layout::new(widths.collect::<Vec<_>>().into_iter()))
        };
        match analysis.operator(node)? {
            Operator::Foreach(foreach) => Some(self.layout_of(&foreach.items)),
            Operator::Join { .. } | Operator::Cross => {
                Some(self.layouts.entry(std::ptr::null()).or_insert_with(new).clone())
            }
            _ => None,
        }
    }

    fn each_input(&mut self, path: &[Key], flow: Flow) {
        let analysis = self.analysis;
        analysis.inputs(self.node).for_each(|input| self.emit(input, path, flow));
    }

    fn input_share(&mut self, Share { piece, key, flow }: Share, rest: &[Key]) {
        let input = self.analysis.inputs(self.node).nth(piece);
        if let Some(input) = input {
            self.emit(input, &key.map_or_else(Vec::new, |key| joined(key, rest)), flow);
        }
    }

    /// A hidden column of a JOIN belongs to the input that its prefix names, or else to any that hides columns.
    fn joined_by_name(&mut self, name: &str, rest: &[Key], flow: Flow) {
        let (analysis, node) = (self.analysis, self.node);
        if let Some((prefix, name)) = name.split_once("::")
            && let Some(input) = analysis.inputs(node).find(|input| analysis.linked(*input).relation.name == prefix)
        {
            return self.emit(input, &joined(Key::Named(name.into()), rest), flow);
        }
        let hides = |input: &NodeId| analysis.schema(*input).is_some_and(has_hidden_names);
        let hiding: Vec<NodeId> = analysis.inputs(node).filter(hides).collect();
        let flow = if hiding.len() > 1 { Flow::Possible } else { flow };
        hiding.into_iter().for_each(|input| self.emit(input, &joined(Key::Named(name.into()), rest), flow));
    }
}

fn is_all_hidden(row: &Schema) -> bool {
    matches!(&row[..], [only] if matches!(only.ty, Type::UnseenColumns(_)))
}

/// What an item's type alone says of its width.
fn evident_width(item: &Item) -> Option<usize> {
    match &item.value.ty {
        _ if matches!(item.value.kind, ExprKind::ColumnsFrom(_)) => None,
        _ if !item.flatten => Some(1),
        Type::Map(_) => Some(2),
        Type::Tuple(_) | Type::Bag(_) => item.value.ty.fields().map(|fields| fields.len()).filter(|width| *width > 0),
        Type::Bytearray | Type::Unseen(_) | Type::UnseenColumns(_) => None,
        _ => Some(1),
    }
}
