//! Two columns with one name, which Pig refuses. See its class SchemaAliasVisitor.

use rustc_hash::FxHashMap;
use snout_data::{Field, FieldName, Name, Schema};
use snout_plan::ExprKind;
use snout_syntax::{Code, Diagnostic, TextRange};

use super::generate::CheckedItem;
use super::{Checker, mistake};

impl Checker<'_> {
    /// A schema of the fields, each given with the place that it comes from. A repeated name is reported and dropped.
    pub(super) fn without_duplicates(&mut self, fields: impl IntoIterator<Item = (Field, TextRange)>) -> Schema {
        let fields = fields.into_iter();
        let mut row = Vec::with_capacity(fields.size_hint().0);
        let mut seen = FxHashMap::<Name, TextRange>::default();
        let mut last_reported = None;
        for (mut field, at) in fields {
            // An unseen column may have a prefix that sets it apart.
            if let Some(name) = field.name()
                && field.ty.unseen_cause().is_none()
                && let Some(first) = seen.insert(name.clone(), at)
            {
                if last_reported != Some(at) {
                    self.fault(duplicate_field(at, first, format!("this gives a second column named `{name}`")));
                    last_reported = Some(at);
                }
                field.name = FieldName::Unseen(mistake());
            }
            row.push(field);
        }
        row.into()
    }

    /// A name that Pig made up with a running number is repeated only if the same column is generated twice.
    pub(super) fn refuse_repeated_numbered_name(&mut self, items: &[CheckedItem]) {
        let mut seen = FxHashMap::default();
        for item in items {
            if !item.flatten
                && let ExprKind::Column(index) = item.value.expr.kind
                && let Some([column]) = item.columns.as_deref()
                && matches!(column.field.name, FieldName::Numbered(_))
                && let Some(first) = seen.insert(index, column.at)
            {
                let message = format!("this gives `${index}` a second time, under the name that Pig made up for it");
                return self.fault(duplicate_field(column.at, first, message));
            }
        }
    }
}

fn duplicate_field(at: TextRange, first: TextRange, message: String) -> Diagnostic<TextRange> {
    let mut diagnostic = Diagnostic::error(Code::DuplicateField, at, message).pig_error(1108);
    if first != at {
        diagnostic = diagnostic.related(first, "the first comes from here");
    }
    diagnostic.note("give one of them another name with AS")
}
