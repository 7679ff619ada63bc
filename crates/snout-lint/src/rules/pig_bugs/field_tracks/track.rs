//! What Pig's planner records about one field, besides its name and type.

use std::rc::Rc;

use snout_data::Type;

#[derive(Clone)]
pub(in super::super) struct Track {
    /// Pig's "uid". A copy or a cast of a field has the same one.
    pub id: u32,
    pub caster: Caster,
    /// The fields of a tuple, or of a bag's tuples.
    pub inner: Rc<[Track]>,
    pub inner_ids: InnerIds,
}

/// The loader's code with which Pig would cast a bytearray in this field. See its class LineageFindRelVisitor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum Caster {
    DelimitedText,
    WholeLines,
    /// There is none, but the field has no loaded bytes either.
    Unneeded,
    Lost(Loss),
    /// It depends on code that snout cannot see.
    Unseen,
}

/// Where a loaded bytearray has lost its caster.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum Loss {
    /// It was mixed with values that have another caster or none.
    Mixed,
    Function,
    SecondCopy,
    /// It is inside a tuple or bag that passed a SPLIT or UNION. The enclosing field may still have the caster.
    Renumbered,
}

/// Whether Pig can tell the inner fields apart. Before 0.18, a UNION does not number them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum InnerIds {
    Distinct,
    Missing,
    /// A SPLIT gave them all the same number. Pig adds the SPLIT for a second reader only after it has parsed.
    Equal {
        were_missing_when_parsed: bool,
    },
}

impl Caster {
    pub(super) fn is_known(self) -> bool {
        matches!(self, Caster::DelimitedText | Caster::WholeLines)
    }

    /// This caster, or else that of the enclosing field.
    pub(super) fn or(self, enclosing: Caster) -> Caster {
        if !self.is_known() && (enclosing.is_known() || enclosing == Caster::Unseen) { enclosing } else { self }
    }

    /// The caster that all have, if they agree.
    pub(super) fn common(casters: impl IntoIterator<Item = Caster>) -> Caster {
        let together = |first: Caster, second: Caster| match (first, second) {
            _ if first == second => first,
            (Caster::Unseen, _) | (_, Caster::Unseen) => Caster::Unseen,
            (Caster::Lost(loss), _) | (_, Caster::Lost(loss)) => Caster::Lost(loss),
            _ => Caster::Lost(Loss::Mixed),
        };
        casters.into_iter().reduce(together).unwrap_or(Caster::Unneeded)
    }

    pub(super) fn lost(self, loss: Loss) -> Caster {
        if self.is_known() { Caster::Lost(loss) } else { self }
    }
}

impl Track {
    /// A copy in which this field and all inside it are changed.
    pub(super) fn changed(&self, change: &impl Fn(&mut Track)) -> Track {
        let mut track = self.with_inner_changed(change);
        change(&mut track);
        track
    }

    pub(super) fn with_inner_changed(&self, change: &impl Fn(&mut Track)) -> Track {
        if self.inner.is_empty() {
            return self.clone();
        }
        Track { inner: self.inner.iter().map(|field| field.changed(change)).collect(), ..self.clone() }
    }
}

/// Whether a value of this type is a bytearray or has some inside.
pub(in super::super) fn has_bytearrays(ty: &Type) -> bool {
    match ty {
        Type::Bytearray | Type::Unset | Type::Map(None) => true,
        Type::Map(Some(value)) => has_bytearrays(&value.ty),
        Type::Tuple(_) | Type::Bag(_) => {
            ty.fields().is_none_or(|fields| fields.iter().any(|field| has_bytearrays(&field.ty)))
        }
        _ => false,
    }
}
