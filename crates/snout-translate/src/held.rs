//! Which variable of `main` holds which relation, so that a test can give or read its rows.

use rustc_hash::FxHashMap;
use snout_data::{Field, Schema};
use snout_plan::NodeId;

use crate::context::Context;
use crate::python::Statement;
use crate::relation::FIELDS;
use crate::types;
use crate::variables::assigned_by;

/// A relation whose DataFrame is in a variable of `main`, with exactly the columns of its schema.
#[derive(Clone, Debug)]
pub struct Held {
    pub node: NodeId,
    /// Such as `sales`. If `main` assigns that name several times, `sales#2` is the second.
    pub variable: String,
    pub schema: Option<Schema>,
    /// Those of the DataFrame's columns.
    pub names: Vec<String>,
}

impl Held {
    /// In Spark's DDL.
    pub fn columns(&self) -> String {
        let Some(fields) = self.fields() else { return format!("{FIELDS} array<string>") };
        let mut named = fields.to_vec();
        for (field, name) in named.iter_mut().zip(&self.names) {
            *field = Field::named(name.as_str(), field.ty.clone());
        }
        types::columns_type(&named)
    }

    pub(crate) fn fields(&self) -> Option<&[Field]> {
        self.schema.as_deref().filter(|fields| !fields.is_empty())
    }
}

/// The variables that some statements assign, in order.
pub(crate) fn assignments(body: &[Statement]) -> Vec<String> {
    body.iter().flat_map(assigned_by).cloned().collect()
}

/// `numbers` and `names` are the [`assignments`] of `main`, before and after its variables were named.
pub(crate) fn held(cx: &Context<'_>, numbers: &[String], names: &[String]) -> Vec<Held> {
    let mut held = Vec::new();
    let (mut counts, mut totals) = (FxHashMap::<&str, usize>::default(), FxHashMap::<&str, usize>::default());
    for name in names {
        *totals.entry(name).or_default() += 1;
    }
    for (number, name) in numbers.iter().zip(names) {
        let count = counts.entry(name).or_default();
        *count += 1;
        let Some((node, columns)) = cx.plain_relations.get(number) else { continue };
        let is_reused = totals[name.as_str()] > 1;
        let variable = if is_reused { format!("{name}#{count}") } else { name.clone() };
        held.push(Held { node: *node, variable, schema: cx.plan[*node].schema.clone(), names: columns.clone() });
    }
    held
}
