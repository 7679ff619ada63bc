//! Keys and rows as bytes, for sorting, hashing and spilling.

mod keys;
mod rows;

pub(crate) use keys::{KeyEncoder, KeyForm, Keys, decode_key};
pub(crate) use rows::{RowEncoder, decode_row, encode_value};
pub use rows::{decode_cells, encode_cells};
