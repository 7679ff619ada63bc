//! JsonLoader and JsonStorage.

mod reader;
mod tokens;
mod writer;

pub(crate) use reader::JsonReader;
pub(crate) use writer::JsonWriter;
