//! The names that the script itself gives: aliases, fields and macros.

use rustc_hash::FxHashSet;
use snout_analysis::{FieldUse, Target, shortest_names};
use snout_data::{Field, Schema, Type};
use snout_plan::NodeId;

use super::{Completion, CompletionKind, List};
use crate::hover::macro_signature;
use crate::markup::abridged;
use crate::place::{DUMMY, Operand, Row};

const DETAIL_BYTES: usize = 80;

impl List<'_> {
    pub(super) fn aliases(&mut self) {
        let aliases = self.visible_aliases();
        self.add_aliases(aliases);
    }

    /// The other relations, whose only row an expression may read.
    pub(super) fn scalars(&mut self, row: &Row) {
        let input = self.site.spellings.written(&row.input);
        let names = self.out.items.iter().filter(|item| item.kind != CompletionKind::Keyword);
        let taken: FxHashSet<&str> = names.map(|item| item.label.as_str()).chain([input.as_str()]).collect();
        let mut aliases = self.visible_aliases();
        aliases.retain(|(name, _)| !taken.contains(name.as_str()));
        self.add_aliases(aliases);
    }

    /// The latest comes first.
    fn visible_aliases(&self) -> Vec<(String, Option<NodeId>)> {
        let (analysis, before) = (self.site.analysis, self.site.before);
        let mut aliases = Vec::new();
        for spelling in self.site.spellings.iter() {
            let node = analysis.alias_before(&spelling.expanded, before);
            // Until the macro is called, any of its parameters may be a relation.
            if node.is_some() || spelling.expanded.starts_with('$') {
                aliases.push((spelling.written.to_string(), node));
            }
        }
        if self.site.placed.is_some_and(|placed| placed.call.is_none()) {
            let listed = analysis.aliases_before(before).into_iter().filter(|(name, _)| !name.contains('$'));
            aliases.extend(listed.map(|(name, node)| (name.into(), Some(node))));
        }
        aliases.reverse();
        aliases
    }

    fn add_aliases(&mut self, aliases: Vec<(String, Option<NodeId>)>) {
        for (name, node) in self.bounded(aliases) {
            let detail =
                node.and_then(|node| self.site.analysis.schema(node)).map(|schema| abridged(schema, DETAIL_BYTES));
            self.out.items.push(Completion { detail, ..Completion::new(CompletionKind::Alias, name) });
        }
    }

    /// Those of the macro in hand.
    pub(super) fn parameters(&mut self) {
        for spelling in self.site.spellings.iter().filter(|spelling| spelling.written.starts_with('$')) {
            if !self.out.items.iter().any(|item| item.label == spelling.written) {
                self.out.items.push(Completion::new(CompletionKind::Parameter, spelling.written.as_str()));
            }
        }
    }

    pub(super) fn fields(&mut self, row: &Row, receiver: &str, operand: Operand) {
        let Some((probe, Target::Field(FieldUse { among, locals, .. }))) = row.resolve(self.site, receiver, DUMMY)
        else {
            return;
        };
        let fits = |field: &Field| operand != Operand::Bag || matches!(field.ty, Type::Bag(_) | Type::Unseen(_));
        let mut taken = FxHashSet::default();
        for local in probe.checked.locals[locals].iter().rev().filter(|_| operand != Operand::Column) {
            // A nested operator cannot read the block's other bags.
            let is_in_reach = row.bag.is_none() || !matches!(local.ty, Type::Bag(_));
            if let Some(name) = local.name().filter(|name| taken.insert(name.as_str()) && is_in_reach && fits(local)) {
                let item = Completion::new(CompletionKind::NestedAlias, name.as_str());
                self.out.items.push(Completion {
                    ty: Some(local.ty.keyword()),
                    ..item.detail(abridged(&local.ty, DETAIL_BYTES))
                });
            }
        }
        let schema = among.unwrap_or_default();
        let mut labels = self.labels(&schema);
        labels.retain(|(label, field)| fits(field) && !taken.contains(label.as_str()));
        for (label, field) in self.bounded(labels) {
            let ty = abridged(&field.ty, DETAIL_BYTES);
            let full = field.name().map(|name| self.site.spellings.written(name)).filter(|full| *full != label);
            let detail = full.map_or(ty.clone(), |full| format!("{full}: {ty}"));
            let item = Completion::new(CompletionKind::Field, label).detail(detail);
            self.out.items.push(Completion { ty: Some(field.ty.keyword()), ..item });
        }
    }

    /// For each column, the shortest name that finds it and goes on from what has been typed.
    fn labels<'s>(&self, schema: &'s Schema) -> Vec<(String, &'s Field)> {
        let spellings = &self.site.spellings;
        let prefix = self.typed.rfind("::").map(|end| &self.typed[..end + 2]);
        let wants_positions = self.typed.starts_with('$') && !self.site.in_macro;
        let is_counted = schema.unseen_columns().is_none();
        let label = |position: usize, field: &Field, shortest: Option<&str>| match (shortest, prefix) {
            (Some(shortest), Some(prefix)) => {
                let (full, shortest) = (spellings.written(field.name()?), spellings.written(shortest));
                let endings = full.rmatch_indices("::").map(|(at, _)| &full[at + 2..]).chain([full.as_str()]);
                let mut unambiguous = endings.filter(|ending| ending.len() >= shortest.len());
                unambiguous.find(|ending| ending.starts_with(prefix)).map(str::to_owned)
            }
            (Some(shortest), None) if !wants_positions => Some(spellings.written(shortest)),
            _ => (is_counted && prefix.is_none()).then(|| format!("${position}")),
        };
        let columns = schema.iter().zip(shortest_names(schema)).enumerate();
        columns.filter_map(|(position, (field, shortest))| Some((label(position, field, shortest)?, field))).collect()
    }

    pub(super) fn macros(&mut self) {
        for (name, defined) in self.site.analysis.macros_before(self.site.definitions_before()) {
            self.out.items.push(Completion::new(CompletionKind::Macro, name.as_str()).detail(macro_signature(defined)));
        }
    }
}
