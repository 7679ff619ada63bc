//! Compares the rows of two files or output folders.
