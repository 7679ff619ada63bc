//! The parts of one relation that a column has reached, and which of them another part overlaps.

use std::collections::BTreeMap;

use snout_analysis::{Key, unprefixed};

#[derive(Default)]
pub(super) struct ReachedParts {
    /// The map's keys have no `alias::` prefixes, because `a::id` and `id` may be the same column.
    by_short_path: BTreeMap<Vec<Key>, Vec<ReachedPart>>,
    /// The parts that may be any of several columns: those with an unseen name, and those such as `$2..`.
    vague: Vec<ReachedPart>,
}

struct ReachedPart {
    path: Vec<Key>,
    /// Its index in the trace.
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overlap {
    /// All of the part has been reached.
    Whole,
    /// A field inside the part has been reached.
    Inside,
    /// The part may be the same as a vague part that has been reached.
    Perhaps,
}

impl ReachedParts {
    pub(super) fn insert(&mut self, path: &[Key], index: usize, has_unseen_name: bool) {
        if has_unseen_name || matches!(path.last(), Some(Key::From(_))) {
            self.vague.push(ReachedPart { path: path.to_vec(), index });
        }
        self.by_short_path.entry(without_prefixes(path)).or_default().push(ReachedPart { path: path.to_vec(), index });
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &[Key]> {
        self.by_short_path.values().flatten().map(|part| &part.path[..])
    }

    /// Whether the part at a path, or one inside it, has been reached.
    pub(super) fn has_part_within(&self, path: &[Key]) -> bool {
        self.within(without_prefixes(path)).any(|part| prefixes_agree(&part.path, path))
    }

    /// The trace's index of each reached part that overlaps a path.
    ///
    /// This is lazy, because a row may hold thousands of reached parts and most callers need only the first.
    pub(super) fn overlapping<'a>(&'a self, path: &'a [Key]) -> impl Iterator<Item = (usize, Overlap)> {
        let short_path = without_prefixes(path);
        let around = self.around(&short_path).into_iter().map(|part| (part, Overlap::Whole));
        let inside = self.inside(short_path).map(|part| (part, Overlap::Inside));
        let certain = around.chain(inside).filter(|(part, _)| prefixes_agree(&part.path, path));
        let vague = self.vague.iter().filter(|part| may_cover(&part.path, path)).map(|part| (part, Overlap::Perhaps));
        certain.chain(vague).map(|(part, overlap)| (part.index, overlap))
    }

    /// The parts that are at a path or contain it.
    fn around(&self, short_path: &[Key]) -> Vec<&ReachedPart> {
        let mut around = Vec::new();
        for length in 0..=short_path.len() {
            if let Some(parts) = self.by_short_path.get(&short_path[..length]) {
                around.extend(parts);
            }
        }
        around
    }

    /// The parts that are strictly inside a path. For a path such as `$2..`, those are the columns that it covers.
    fn inside(&self, mut short_path: Vec<Key>) -> impl Iterator<Item = &ReachedPart> {
        let mut first_position = None;
        if let Some(Key::From(position)) = short_path.last() {
            first_position = Some(*position);
            short_path.pop();
        }
        let depth = short_path.len();
        self.within(short_path).filter(move |part| match (part.path.get(depth), first_position) {
            (None, _) => false,
            (Some(Key::At(position)), Some(first)) => *position >= first,
            (Some(Key::From(position)), Some(first)) => *position != first,
            _ => true,
        })
    }

    /// The parts that are at a path or inside it.
    fn within(&self, short_path: Vec<Key>) -> impl Iterator<Item = &ReachedPart> {
        let from_there = self.by_short_path.range(short_path.clone()..);
        from_there.take_while(move |(other, _)| other.starts_with(&short_path)).flat_map(|(_, parts)| parts)
    }
}

fn without_prefixes(path: &[Key]) -> Vec<Key> {
    let mut short_path = path.to_vec();
    for key in &mut short_path {
        if let Key::Named(name) = key {
            *name = unprefixed(name).into();
        }
    }
    short_path
}

/// `a::id` agrees with `id` and with `b::a::id`, but not with `b::id`.
fn prefixes_agree(left: &[Key], right: &[Key]) -> bool {
    for keys in left.iter().zip(right) {
        if let (Key::Named(left), Key::Named(right)) = keys
            && left.rsplit("::").zip(right.rsplit("::")).any(|(left, right)| left != right)
        {
            return false;
        }
    }
    true
}

fn may_cover(vague: &[Key], path: &[Key]) -> bool {
    let Some((last, outer)) = vague.split_last() else { return false };
    match (last, path.strip_prefix(outer)) {
        (Key::From(first), Some([Key::At(position), ..])) => position >= first,
        (Key::At(_), Some([Key::Named(_), ..])) => true,
        _ => false,
    }
}
