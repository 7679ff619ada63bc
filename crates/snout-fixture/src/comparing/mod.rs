//! What a comparison of two scripts takes from tests: their tables, their given rows, and the way to write a new one.
