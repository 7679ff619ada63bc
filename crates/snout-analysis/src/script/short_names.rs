//! `pig.store.schema.disambiguate`, which drops prefixes such as `a::` from the names that STORE writes and
//! DESCRIBE shows.

use rustc_hash::FxHashSet;
use snout_data::{Behaviour, Field, Schema, Type};
use snout_plan::{Action, NodeId};
use snout_syntax::{Code, Diagnostic};

use super::Walker;
use crate::Analysis;
use crate::environment::Moment;
use crate::infer::Reach;

impl Walker<'_> {
    /// Pig builds its plan again at each barrier, so the value that counts is the one that is set by then.
    /// See the conformance case front-end-edges/short-names-set-after-the-store.
    pub(super) fn track_stores(&mut self, action: &Action) {
        match action {
            Action::Sink(store) => self.pending_stores.push(*store),
            Action::Dump(_) | Action::Barrier | Action::Return | Action::Command(_) => self.settle_stored_names(),
            _ => {}
        }
    }

    pub(super) fn settle_stored_names(&mut self) {
        for store in std::mem::take(&mut self.pending_stores) {
            if let Some(schema) = self.out.without_prefixes(store) {
                self.check_short_names(store, &schema);
                self.out.short_schemas.push((store, schema));
            }
        }
    }

    fn check_short_names(&mut self, store: NodeId, schema: &Schema) {
        let mut seen = FxHashSet::default();
        let Some(name) = schema.iter().filter_map(Field::name).find(|name| !seen.insert(*name)) else { return };
        let message = format!("without their prefixes, two of the stored fields are named `{name}`");
        let diagnostic = Diagnostic::error(Code::DuplicateField, self.out.keyword_of(store), message)
            .note("`pig.store.schema.disambiguate` is off, so rename or drop one of them before the STORE");
        let statement = self.out.statement_of(store);
        let call = self.out.statements[statement].call.clone();
        self.report_in(statement, diagnostic.pig_error(1108), call.as_ref(), Reach::Readers);
    }
}

impl Analysis {
    /// The schema that DESCRIBE shows.
    pub fn described_schema(&self, node: NodeId) -> Option<Schema> {
        self.without_prefixes(node).or(self.schema(node).cloned())
    }

    /// A relation's schema as it would be stored, if the property is off by now.
    pub(crate) fn without_prefixes(&self, node: NodeId) -> Option<Schema> {
        let latest = Moment { namespace: 0, statement: usize::MAX };
        let is_on = self.environment.property("pig.store.schema.disambiguate", latest)?.eq_ignore_ascii_case("true");
        if is_on || !self.release().has(Behaviour::ShortStoredNames) {
            return None;
        }
        Some(shortened(self.schema(node)?, self.release().has(Behaviour::ShortInnerNames)))
    }
}

fn shortened(fields: &Schema, goes_inside: bool) -> Schema {
    fields.iter().map(|field| without_prefix(field, goes_inside)).collect()
}

fn without_prefix(field: &Field, goes_inside: bool) -> Field {
    let ty = match &field.ty {
        Type::Tuple(Some(fields)) if goes_inside => Type::Tuple(Some(shortened(fields, true))),
        Type::Bag(Some(tuple)) if goes_inside => Type::Bag(Some(without_prefix(tuple, true).into())),
        Type::Map(Some(values)) if goes_inside => Type::Map(Some(without_prefix(values, true).into())),
        other => other.clone(),
    };
    match field.name().and_then(|name| name.rsplit_once(':')) {
        Some((_, name)) => Field::named(name, ty),
        None => field.with_type(ty),
    }
}
