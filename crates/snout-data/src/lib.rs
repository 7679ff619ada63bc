//! Pig's types, schemas and values.

mod operators;
mod schema;
mod types;
mod value;

pub use operators::{Arithmetic, Comparison};
pub use schema::{Field, FieldName, Name, Schema};
pub use types::{Hidden, Type};
pub use value::{Bag, BagBuilder, Bytes, DateTime, Map, Text, Tuple, Value};
