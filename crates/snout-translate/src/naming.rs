//! Where a DataFrame's columns need not have the names of Pig's schema, and the better ones that they get there.

use snout_data::Field;
use snout_plan::{NodeId, Operator};

use crate::context::Context;
use crate::operators::passes_rows_on;
use crate::python::Py;
use crate::relation::{ColumnNames, column_names, fields_of};

/// Whether all readers take a node's columns by position, or through [`Relation::row`](crate::relation::Relation::row).
pub(crate) fn is_free(cx: &Context<'_>, id: NodeId) -> bool {
    let allows_any_name = |reader: &NodeId| match &*cx.plan[*reader].operator {
        // The calls of a macro share a function only if they see the same names.
        _ if cx.plan[*reader].macro_calls != cx.plan[id].macro_calls => false,
        Operator::Foreach(_) | Operator::Group(_) | Operator::Store(_) => true,
        operator => passes_rows_on(operator),
    };
    let is_free = |id: NodeId| !cx.usage.is_scalar(id) && cx.usage.readers(id).iter().all(allows_any_name);
    fields_of(&cx.plan[id]).is_some() && cx.usage.carriers(cx.plan, id).into_iter().all(is_free)
}

/// For each of a node's columns, the name that it must have. There is none where any name will do, and the script's is
/// missing or only `group`.
pub(crate) fn fixed_names(cx: &Context<'_>, id: NodeId) -> Vec<Option<String>> {
    let (names, is_free) = (column_names(&cx.plan[id]), is_free(cx, id));
    let says_little = |field: &Field| field.name().is_none_or(|name| name == "group");
    let mut fixed: Vec<_> = names.into_iter().map(Some).collect();
    for (name, field) in fixed.iter_mut().zip(fields_of(&cx.plan[id]).unwrap_or_default()) {
        if is_free && says_little(field) {
            *name = None;
        }
    }
    fixed
}

/// The names for a node's values. Where it may, a column keeps the name that it has, such as `city` or `sum_price`.
pub(crate) fn of_values(cx: &Context<'_>, id: NodeId, values: &[Py]) -> Vec<String> {
    let mut names = column_names(&cx.plan[id]);
    let mut taken = ColumnNames::default();
    for name in &names {
        taken.take(name);
    }
    for ((name, fixed), value) in names.iter_mut().zip(fixed_names(cx, id)).zip(values) {
        // A name that starts with an underscore is a position, or that of a helper's column.
        if let (None, Some(own)) = (fixed, value.own_name())
            && !own.starts_with('_')
            && !taken.has(own)
        {
            *name = taken.take(own);
        }
    }
    names
}
