//! Lines and columns.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use snout_analysis::SourceFile;
use snout_syntax::{ColumnUnit, LineColumn, LineIndex, TextSize};

/// Both count from 1, and the column counts characters.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Position {
    pub(super) line: u32,
    pub(super) column: u32,
}

/// Indexes each file once, however many diagnostics it has.
#[derive(Default)]
pub(super) struct Positions(FxHashMap<(Arc<Path>, usize), LineIndex>);

impl Positions {
    pub(super) fn position(&mut self, file: &SourceFile, offset: TextSize) -> Position {
        // Several `-p` flags share one path, so the text's address is a part of the key.
        let key = (file.path.clone(), file.text.as_ptr().addr());
        let index = self.0.entry(key).or_insert_with(|| LineIndex::new(&file.text));
        let LineColumn { line, column } = index.line_column(&file.text, offset, ColumnUnit::Character);
        Position { line: line + 1, column: column + 1 }
    }
}
