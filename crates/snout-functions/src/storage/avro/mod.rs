//! The arguments and schemas of the two AvroStorage classes, which checking and running share.

mod derive;
mod fit;
mod options;
mod parse;
mod schema;

pub use fit::{Consequence, Misfit, Slot};
pub use options::{AvroOptions, OptionError};
pub use schema::{AvroField, AvroName, AvroSchema, AvroType, LogicalType, TypeId};
