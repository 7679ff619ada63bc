//! A relation as the generated code holds it.

use crate::python::Py;

/// The one column of a relation that has no schema. It is an array of the row's values as text.
pub(crate) const FIELDS: &str = "_fields";

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    /// The DataFrame. Its columns have the types of the node's schema, and the names that `types::field_names` gives.
    pub frame: Py,
}
