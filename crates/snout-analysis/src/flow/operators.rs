//! The flow through one relational operator.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::{Schema, Type};
use snout_plan::{Expr, ExprKind, Foreach, Item, NodeId, Operator};
use snout_syntax::TextRange;

use super::expressions::Row;
use super::layout::{Layout, Share};
use super::unseen::has_unseen_names;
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
    /// The parts of nested aliases that have been asked for. Each is followed once, because a chain of aliases that
    /// each read the last one twice would otherwise take exponential time.
    asked: FxHashSet<(usize, Vec<Key>, Flow)>,
    /// Those of them that have not been followed yet.
    pending: Vec<(usize, Vec<Key>, Flow)>,
    layouts: FxHashMap<LayoutOf, Arc<Layout>>,
}

#[derive(PartialEq, Eq, Hash)]
enum LayoutOf {
    /// The inputs of the node's JOIN or CROSS.
    Inputs,
    /// The items of a GENERATE, which are identified by their address.
    Items(*const Item),
}

impl<'a> Flows<'a> {
    pub fn new(analysis: &'a Analysis, node: NodeId) -> Flows<'a> {
        Flows { follows_names: true, ..Flows::of_seen(analysis, node) }
    }

    /// Flows that do not follow unseen columns.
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
        // Among unseen columns, an operator that moves columns may change what a position such as `$2` means.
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
                for key in keys {
                    self.expr(&key.key, &[], Flow::Computed, &self.first_row());
                }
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
                if let Some(input) = analysis.inputs(node).nth(bag - 1) {
                    self.emit(input, rest, flow);
                }
            }
            (Some(Operator::Join { .. } | Operator::Cross), [Key::Named(name), rest @ ..]) => {
                self.joined_by_name(name, rest, flow)
            }
            (Some(Operator::Join { .. } | Operator::Cross), [key, rest @ ..]) => {
                let Some(layout) = self.layout() else { return Vec::new() };
                for share in layout.shares(Some(key)) {
                    self.input_share(share, rest);
                }
            }
            (Some(Operator::Union), [Key::At(_), ..]) if analysis.schema(node).is_some_and(is_all_unseen) => {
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
            Some(Union) => !self.analysis.schema(self.node).is_some_and(is_all_unseen),
            _ => false,
        }
    }

    /// Where the item of a FOREACH that gives a column is written.
    pub fn formula(&mut self, position: usize) -> Option<TextRange> {
        let foreach = self.foreach()?;
        Some(foreach.items[self.layout()?.locate(position)?.0].value.range)
    }

    /// In a row without a schema, how many columns come before the first open piece: an item or input whose
    /// width cannot be told.
    pub fn counted(&mut self) -> usize {
        let is_ranked = matches!(self.analysis.operator(self.node), Some(Operator::Rank { .. }));
        match self.layout() {
            Some(layout) => layout.counted(),
            None => usize::from(is_ranked),
        }
    }

    /// The position in the node's row of a column that has this position in the source of the first open piece.
    pub fn landing(&mut self, position: usize) -> usize {
        let mut skipped = 0;
        if let Some(foreach) = self.foreach()
            && let Some(layout) = self.layout()
            && let Some(open) = layout.open()
            && let ExprKind::ColumnsFrom(first) = foreach.items[open].value.kind
        {
            skipped = first;
        }
        self.counted() + position.saturating_sub(skipped)
    }

    /// The sources of the columns after the first open piece, whose positions cannot be told.
    pub fn unplaced(&mut self) -> Vec<(Part, Flow)> {
        let Some(layout) = self.layout() else { return Vec::new() };
        for piece in layout.unplaced() {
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
        if let Some(foreach) = self.foreach()
            && std::ptr::eq(&foreach.items[..], items)
            && let Some(kept) = self.analysis.item_layout(self.node)
            && kept.starts().len() == items.len()
        {
            return kept.clone();
        }
        let entry = self.layouts.entry(LayoutOf::Items(items.as_ptr()));
        entry.or_insert_with(|| Arc::new(Layout::new(items.iter().map(evident_width)))).clone()
    }

    fn foreach(&self) -> Option<&'a Foreach> {
        if let Some(Operator::Foreach(foreach)) = self.analysis.operator(self.node) { Some(foreach) } else { None }
    }

    fn layout(&mut self) -> Option<Arc<Layout>> {
        let (analysis, node) = (self.analysis, self.node);
        match analysis.operator(node)? {
            Operator::Foreach(foreach) => Some(self.layout_of(&foreach.items)),
            Operator::Join { .. } | Operator::Cross => {
                let entry = self.layouts.entry(LayoutOf::Inputs);
                Some(entry.or_insert_with(|| Arc::new(layout_of_inputs(analysis, node))).clone())
            }
            _ => None,
        }
    }

    fn each_input(&mut self, path: &[Key], flow: Flow) {
        let analysis = self.analysis;
        for input in analysis.inputs(self.node) {
            self.emit(input, path, flow);
        }
    }

    fn input_share(&mut self, share: Share, rest: &[Key]) {
        let input = self.analysis.inputs(self.node).nth(share.piece);
        if let Some(input) = input {
            self.emit(input, &share.path(rest), share.flow);
        }
    }

    /// An unseen column of a JOIN belongs to the input that its prefix names, or else to any with unseen names.
    fn joined_by_name(&mut self, name: &str, rest: &[Key], flow: Flow) {
        let (analysis, node) = (self.analysis, self.node);
        if let Some((prefix, name)) = name.split_once("::")
            && let Some(input) = analysis.inputs(node).find(|input| analysis.linked(*input).relation.name == prefix)
        {
            return self.emit(input, &joined(Key::Named(name.into()), rest), flow);
        }
        let candidates: Vec<NodeId> =
            analysis.inputs(node).filter(|input| analysis.schema(*input).is_some_and(has_unseen_names)).collect();
        let flow = if candidates.len() > 1 { Flow::Possible } else { flow };
        for input in candidates {
            self.emit(input, &joined(Key::Named(name.into()), rest), flow);
        }
    }
}

fn layout_of_inputs(analysis: &Analysis, node: NodeId) -> Layout {
    // If the node has a schema, a run of unseen columns takes one position in it.
    let has_schema = analysis.schema(node).is_some();
    let mut widths = Vec::new();
    for input in analysis.inputs(node) {
        widths.push(match analysis.schema(input) {
            Some(row) if has_schema || row.unseen_columns().is_none() => Some(row.len()),
            _ => None,
        });
    }
    Layout::new(widths.into_iter())
}

fn is_all_unseen(row: &Schema) -> bool {
    matches!(&row[..], [only] if matches!(only.ty, Type::UnseenColumns(_)))
}

/// What an item's type alone says of its width.
fn evident_width(item: &Item) -> Option<usize> {
    match &item.value.ty {
        _ if matches!(item.value.kind, ExprKind::ColumnsFrom(_)) => None,
        _ if !item.flatten => Some(1),
        Type::Map(_) => Some(2),
        Type::Tuple(_) | Type::Bag(_) => match item.value.ty.fields()?.len() {
            0 => None,
            width => Some(width),
        },
        Type::Bytearray | Type::Unseen(_) | Type::UnseenColumns(_) => None,
        _ => Some(1),
    }
}
