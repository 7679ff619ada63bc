//! A row that is made of pieces side by side: the items of a GENERATE, or the inputs of a JOIN.

use super::{Flow, Key, joined};

/// Where each piece starts. A piece is open if its width cannot be told, and the pieces after it then have no start.
#[derive(Debug)]
pub(crate) struct Layout {
    starts: Vec<usize>,
    /// `None` if the last piece that has a start is open.
    end: Option<usize>,
    pieces: usize,
}

fn whole(pieces: std::ops::Range<usize>, flow: Flow) -> impl Iterator<Item = Share> {
    pieces.map(move |piece| Share { piece, key: None, flow })
}

/// A piece that a key leads into.
pub(super) struct Share {
    pub piece: usize,
    /// The key within the piece, or `None` for all of it.
    pub key: Option<Key>,
    pub flow: Flow,
}

impl Share {
    /// The path within the piece, where `rest` follows the key.
    pub(super) fn path(&self, rest: &[Key]) -> Vec<Key> {
        match &self.key {
            Some(key) => joined(key.clone(), rest),
            None => Vec::new(),
        }
    }
}

impl Layout {
    pub(crate) fn new(widths: impl ExactSizeIterator<Item = Option<usize>>) -> Layout {
        let mut layout = Layout { starts: Vec::with_capacity(widths.len()), end: Some(0), pieces: widths.len() };
        for width in widths {
            let Some(start) = layout.end else { break };
            layout.starts.push(start);
            layout.end = width.map(|width| start + width);
        }
        layout
    }

    pub(super) fn starts(&self) -> &[usize] {
        &self.starts
    }

    /// How many columns come before the first open piece.
    pub(super) fn counted(&self) -> usize {
        self.end.or(self.starts.last().copied()).unwrap_or_default()
    }

    /// The index of the first open piece.
    pub(super) fn open(&self) -> Option<usize> {
        if self.end.is_none() { Some(self.starts.len() - 1) } else { None }
    }

    /// The pieces after the first open one.
    pub(super) fn unplaced(&self) -> std::ops::Range<usize> {
        self.starts.len()..self.pieces
    }

    pub(super) fn width(&self, piece: usize) -> Option<usize> {
        Some(self.starts.get(piece + 1).copied().or(self.end)? - self.starts[piece])
    }

    /// Which piece holds a position, and where in it.
    pub(super) fn locate(&self, position: usize) -> Option<(usize, usize)> {
        let piece = self.starts.partition_point(|start| *start <= position).checked_sub(1)?;
        match self.end {
            Some(end) if position >= end => None,
            _ => Some((piece, position - self.starts[piece])),
        }
    }

    /// The pieces that a key leads into. Without a key, or with one that is no position, that is all of them.
    pub(super) fn shares(&self, key: Option<&Key>) -> Vec<Share> {
        let Some(key @ (Key::At(position) | Key::From(position))) = key else {
            return whole(0..self.pieces, Flow::Copied).collect();
        };
        let Some((piece, offset)) = self.locate(*position) else { return Vec::new() };
        // Every piece has a first column, but it may end before any other.
        let may_overrun = self.open() == Some(piece) && offset > 0 && !self.unplaced().is_empty();
        let flow = if may_overrun { Flow::Possible } else { Flow::Copied };
        let (key, later) = match key {
            Key::At(_) => (Key::At(offset), if may_overrun { self.unplaced() } else { 0..0 }),
            _ => (Key::From(offset), piece + 1..self.pieces),
        };
        let key = if key == Key::From(0) { None } else { Some(key) };
        [Share { piece, key, flow }].into_iter().chain(whole(later, flow)).collect()
    }
}
