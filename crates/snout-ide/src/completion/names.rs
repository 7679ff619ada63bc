//! The names that the script itself gives: aliases, fields and macros.

use rustc_hash::FxHashSet;
use snout_analysis::{FieldUse, Target, shortest_names};
use snout_data::{Field, FieldName, Type};
use snout_plan::NodeId;
use snout_syntax::is_reserved;

use super::{Completion, CompletionBuilder, CompletionKind};
use crate::expected::{DUMMY, Operand, RowScope};
use crate::hover::macro_signature;
use crate::markup::abridged;

const DETAIL_BYTES: usize = 80;

impl CompletionBuilder<'_> {
    pub(super) fn aliases(&mut self) {
        let aliases = self.visible_aliases();
        self.add_aliases(aliases);
    }

    /// Lists the other relations, which an expression may read as scalars.
    pub(super) fn scalars(&mut self, row: &RowScope) {
        let input = self.cursor.spellings.written(&row.input);
        let mut taken = FxHashSet::from_iter([input.as_str()]);
        for item in &self.out.items {
            if item.kind != CompletionKind::Keyword {
                taken.insert(item.label.as_str());
            }
        }
        let mut aliases = self.visible_aliases();
        aliases.retain(|(name, _)| !taken.contains(name.as_str()));
        self.add_aliases(aliases);
    }

    /// The latest alias comes first.
    fn visible_aliases(&self) -> Vec<(String, Option<NodeId>)> {
        let (analysis, before) = (self.cursor.analysis, self.cursor.before);
        let mut aliases = Vec::new();
        for spelling in self.cursor.spellings.iter() {
            let node = analysis.alias_before(&spelling.expanded, before);
            // Until the macro is called, any of its parameters may be a relation.
            if node.is_some() || spelling.is_unset {
                aliases.push((spelling.written.to_string(), node));
            }
        }
        if let Some(placed) = self.cursor.placed
            && placed.call.is_none()
        {
            for (name, node) in analysis.aliases_before(before) {
                if !name.contains('$') {
                    aliases.push((name.into(), Some(node)));
                }
            }
        }
        aliases.reverse();
        aliases
    }

    fn add_aliases(&mut self, aliases: Vec<(String, Option<NodeId>)>) {
        for (name, node) in self.bounded(aliases) {
            let mut item = Completion::new(CompletionKind::Alias, name);
            if let Some(node) = node
                && let Some(schema) = self.cursor.analysis.schema(node)
            {
                item.detail = Some(abridged(schema, DETAIL_BYTES));
            }
            self.out.items.push(item);
        }
    }

    /// Lists the parameters of the macro that the cursor is in.
    pub(super) fn parameters(&mut self) {
        for spelling in self.cursor.spellings.iter() {
            if spelling.parameter.is_some() && !self.has_label(&spelling.written) {
                self.out.items.push(Completion::new(CompletionKind::Parameter, spelling.written.as_str()));
            }
        }
    }

    pub(super) fn fields(&mut self, row: &RowScope, receiver: &str, operand: Operand) {
        let Some((probe, Target::Field(FieldUse { among, locals, .. }))) = row.resolve(self.cursor, receiver, DUMMY)
        else {
            return;
        };
        let locals = if operand == Operand::Column { &[] } else { &probe.checked.locals[locals] };
        let shadowed = self.nested_aliases(row, locals, operand);
        let schema = among.unwrap_or_default();
        let mut labelled = Vec::new();
        let has_positions = schema.unseen_columns().is_none();
        for (position, (field, shortest)) in schema.iter().zip(shortest_names(&schema)).enumerate() {
            if let Some(label) = self.label(field, shortest, has_positions.then_some(position))
                && fits(field, operand)
                && !shadowed.contains(label.as_str())
            {
                labelled.push((label, field));
            }
        }
        for (label, field) in self.bounded(labelled) {
            let mut detail = abridged(&field.ty, DETAIL_BYTES);
            if let Some(name) = field.name() {
                let full = self.cursor.spellings.written(name);
                if full != label {
                    detail = format!("{full}: {detail}");
                }
            }
            let item = Completion::new(CompletionKind::Field, label).detail(detail);
            self.out.items.push(Completion { ty: Some(field.ty.keyword()), ..item });
        }
        if schema.iter().any(|field| matches!(field.name, FieldName::Unseen(_))) {
            self.unseen_field();
        }
    }

    /// Lists the typed word itself, since it may name an unseen column. Enter would otherwise turn `id` into `INDEXOF`.
    fn unseen_field(&mut self) {
        if !self.typed.starts_with(|first: char| first.is_ascii_lowercase()) {
            return;
        }
        self.out.is_incomplete = true;
        if !is_reserved(self.typed) && !self.out.items.iter().any(|item| item.label.starts_with(self.typed)) {
            self.out.items.push(Completion::new(CompletionKind::Field, self.typed).detail("may be an unseen column"));
        }
    }

    /// Lists the nested aliases that fit, and returns the names of all of them, since each shadows a field.
    fn nested_aliases<'f>(&mut self, row: &RowScope, locals: &'f [Field], operand: Operand) -> FxHashSet<&'f str> {
        let mut names = FxHashSet::default();
        for local in locals.iter().rev() {
            let Some(name) = local.name() else { continue };
            let is_latest = names.insert(name.as_str());
            // A nested operator cannot read the block's other bags.
            let is_in_reach = row.bag.is_none() || !matches!(local.ty, Type::Bag(_));
            if is_latest && is_in_reach && fits(local, operand) {
                let detail = abridged(&local.ty, DETAIL_BYTES);
                let item = Completion::new(CompletionKind::NestedAlias, name.as_str()).detail(detail);
                self.out.items.push(Completion { ty: Some(local.ty.keyword()), ..item });
            }
        }
        names
    }

    /// The shortest name or position that finds a column and continues what has been typed.
    fn label(&self, field: &Field, shortest: Option<&str>, position: Option<usize>) -> Option<String> {
        let spellings = &self.cursor.spellings;
        if let Some(separator) = self.typed.rfind("::") {
            let prefix = &self.typed[..separator + "::".len()];
            let (full, shortest) = (spellings.written(field.name()?), spellings.written(shortest?));
            let endings = full.rmatch_indices("::").map(|(at, _)| &full[at + "::".len()..]);
            for ending in endings.chain([full.as_str()]) {
                let is_unambiguous = ending.len() >= shortest.len();
                if is_unambiguous && ending.starts_with(prefix) {
                    return Some(ending.to_owned());
                }
            }
            return None;
        }
        let wants_position = self.typed.starts_with('$') && !self.cursor.in_macro;
        match shortest {
            Some(shortest) if !wants_position => Some(spellings.written(shortest)),
            _ => Some(format!("${}", position?)),
        }
    }

    pub(super) fn macros(&mut self) {
        for (name, defined) in self.cursor.analysis.macros_before(self.cursor.definitions_before()) {
            self.out.items.push(Completion::new(CompletionKind::Macro, name.as_str()).detail(macro_signature(defined)));
        }
    }
}

fn fits(field: &Field, operand: Operand) -> bool {
    operand != Operand::Bag || matches!(field.ty, Type::Bag(_) | Type::Unseen(_))
}
