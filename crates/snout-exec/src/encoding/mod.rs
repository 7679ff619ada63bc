//! Keys and rows as bytes, for sorting, hashing and spilling.

mod key_list;
mod keys;
mod rows;

pub(crate) use key_list::Keys;
pub(crate) use keys::{KeyEncoder, KeyForm, KeyWidth, are_reversible, decode_key_cells};
pub(crate) use rows::{RowEncoder, decode_row};
pub use rows::{decode_cells, encode_cells};
