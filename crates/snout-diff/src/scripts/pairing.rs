//! Pairs the inputs or outputs of one version with those of the other.

/// Says whether an old item and a new one belong together.
pub(super) type Likeness<'a, T> = &'a dyn Fn(&T, &T) -> bool;

/// Each likeness is tried in turn on the items that are left. The pairs are in the order of the new items, and are
/// followed by the old items that have no partner.
pub(super) fn pair_up<T: Clone>(old: &[T], new: &[T], likenesses: &[Likeness<'_, T>]) -> Vec<[Option<T>; 2]> {
    let mut left: Vec<_> = old.to_vec();
    let mut pairs: Vec<_> = new.iter().map(|item| [None, Some(item.clone())]).collect();
    for is_like in likenesses {
        for (pair, item) in pairs.iter_mut().zip(new).filter(|(pair, _)| pair[0].is_none()) {
            if let Some(index) = left.iter().position(|other| is_like(other, item)) {
                pair[0] = Some(left.remove(index));
            }
        }
    }
    pairs.extend(left.into_iter().map(|item| [Some(item), None]));
    pairs
}
