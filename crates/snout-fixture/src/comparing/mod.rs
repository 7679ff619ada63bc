//! What a comparison of two scripts takes from tests: their tables, their given rows, and the way to write a new one.

mod given;
mod rows;
mod saving;

pub use given::{GivenRelation, given_relations};
pub use rows::{RowDifference, row_difference, same_rows, spelled_value, table_of_rows};
pub use saving::{ExampleTest, GivenRows, StubbedFunction, test_addition};
