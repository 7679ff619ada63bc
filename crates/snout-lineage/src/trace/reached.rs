//! The parts of one relation that a column has reached, and which of them another part overlaps.

use std::collections::BTreeMap;

use snout_analysis::Key;

/// Paths, each with the number of its step. Names are filed under their last word, since `a::id` may be `id`.
#[derive(Default)]
pub(super) struct Reached {
    steps: BTreeMap<Vec<Key>, Vec<(Vec<Key>, usize)>>,
    /// Those whose last step may be any column of its row: with a hidden name, or from a position on.
    vague: Vec<(Vec<Key>, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overlap {
    /// All of the part has been reached.
    Whole,
    /// Something inside it has.
    Inside,
    /// It may be one of the vague ones.
    Perhaps,
}

impl Reached {
    pub(super) fn insert(&mut self, path: &[Key], step: usize, is_nameless: bool) {
        if is_nameless || matches!(path.last(), Some(Key::From(_))) {
            self.vague.push((path.to_vec(), step));
        }
        self.steps.entry(filed(path)).or_default().push((path.to_vec(), step));
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &[Key]> {
        self.steps.values().flatten().map(|(path, _)| &path[..])
    }

    /// Whether the part itself, or one inside it, is among them.
    pub(super) fn starts_with(&self, path: &[Key]) -> bool {
        let key = filed(path);
        let below = self.steps.range(key.clone()..).take_while(|(other, _)| other.starts_with(&key));
        below.flat_map(|(_, steps)| steps).any(|(other, _)| agree(other, path))
    }

    /// A whole row may hold thousands, so those inside it are given one by one.
    pub(super) fn overlapping<'a>(&'a self, path: &'a [Key]) -> impl Iterator<Item = (usize, Overlap)> {
        let key = filed(path);
        let around: Vec<_> = (0..=path.len()).filter_map(|length| self.steps.get(&key[..length])).flatten().collect();
        let (start, from) = match &key[..] {
            [start @ .., Key::From(from)] => (start.to_vec(), Some(*from)),
            _ => (key.clone(), None),
        };
        let depth = start.len();
        let below = self.steps.range(start.clone()..).take_while(move |(other, _)| other.starts_with(&start));
        let inside = below.flat_map(|(_, steps)| steps).filter(move |(other, _)| match (other.get(depth), from) {
            (None, _) => false,
            (Some(Key::At(at)), Some(from)) => *at >= from,
            (Some(Key::From(at)), Some(from)) => *at != from,
            _ => true,
        });
        let agreeing =
            |overlap| move |(other, step): &(Vec<Key>, usize)| agree(other, path).then_some((*step, overlap));
        let vague = self.vague.iter().filter(|(other, _)| may_cover(other, path));
        (around.into_iter().filter_map(agreeing(Overlap::Whole)))
            .chain(inside.filter_map(agreeing(Overlap::Inside)))
            .chain(vague.map(|(_, step)| (*step, Overlap::Perhaps)))
    }
}

fn filed(path: &[Key]) -> Vec<Key> {
    let last_word = |key: &Key| match key {
        Key::Named(name) => Key::Named(name.rsplit("::").next().unwrap_or_default().into()),
        other => other.clone(),
    };
    path.iter().map(last_word).collect()
}

/// Whether no two names that are filed together have different prefixes.
fn agree(left: &[Key], right: &[Key]) -> bool {
    left.iter().zip(right).all(|keys| match keys {
        (Key::Named(left), Key::Named(right)) => left.rsplit("::").zip(right.rsplit("::")).all(|(a, b)| a == b),
        _ => true,
    })
}

fn may_cover(vague: &[Key], path: &[Key]) -> bool {
    let Some((last, start)) = vague.split_last() else { return false };
    match (last, path.strip_prefix(start)) {
        (Key::From(from), Some([Key::At(at), ..])) => at >= from,
        (Key::At(_), Some([Key::Named(_), ..])) => true,
        _ => false,
    }
}
