//! What the name of a class means in the script's release of Pig.

use snout_functions::is_in_piggybank;
use snout_functions::releases::{added_by, removed_by};

use super::{Environment, Moment};
use crate::infer::{Class, ClassKind};

impl Environment {
    /// A class that the release lacks keeps its meaning, so that the rest of the script is still checked.
    pub(super) fn in_release(&self, class: Class, at: Moment) -> Class {
        let release = self.settings.release;
        let kind = match class.kind {
            ClassKind::Function(function) if self.is_users_own(function.class, &class, at) => {
                ClassKind::Unseen { result: None }
            }
            ClassKind::Function(function) => ClassKind::Function(function.in_release(release)),
            ClassKind::Missing if removed_by(&class.name).is_some_and(|removal| !release.has(removal)) => {
                ClassKind::Unseen { result: None }
            }
            _ => return class,
        };
        Class { kind, ..class }
    }

    /// Whether a jar has a class under the name of a built-in function that the release lacks.
    fn is_users_own(&self, bundled: &str, class: &Class, at: Moment) -> bool {
        !self.settings.release.has_every_addition()
            && !is_in_piggybank(bundled)
            && added_by(bundled).is_some_and(|addition| !self.settings.release.has(addition))
            && self.class_in_jars(&class.name, at).is_some()
    }
}
