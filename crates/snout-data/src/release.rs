//! The releases of Pig that snout can follow.

use std::fmt;
use std::str::FromStr;

use crate::Behaviour;

/// Code asks [`Release::has`] about a named behaviour, and does not compare releases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Release {
    V0_12,
    V0_13,
    V0_14,
    V0_15,
    V0_16,
    #[default]
    V0_17,
    V0_18,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("snout follows Pig 0.12 to 0.18, and `{0}` is not one of those releases")]
pub struct UnknownRelease(String);

impl Release {
    /// From the oldest to the newest.
    pub const ALL: [Release; 7] = [
        Release::V0_12,
        Release::V0_13,
        Release::V0_14,
        Release::V0_15,
        Release::V0_16,
        Release::V0_17,
        Release::V0_18,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Release::V0_12 => "0.12",
            Release::V0_13 => "0.13",
            Release::V0_14 => "0.14",
            Release::V0_15 => "0.15",
            Release::V0_16 => "0.16",
            Release::V0_17 => "0.17",
            Release::V0_18 => "0.18",
        }
    }

    pub fn has(self, behaviour: Behaviour) -> bool {
        self >= behaviour.change().release
    }

    /// Whether exactly one of the two releases has a behaviour.
    pub fn differs_from(self, other: Release, behaviour: Behaviour) -> bool {
        self.has(behaviour) != other.has(behaviour)
    }

    /// Whether it has all the syntax and classes that snout knows, so that nothing need be looked for.
    pub fn has_every_addition(self) -> bool {
        self >= Release::V0_17
    }

    /// The release whose rows, bugs and jars stand for this one's. Those before 0.16 behave as 0.16.
    pub fn modelled(self) -> Release {
        self.max(Release::V0_16)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Takes what `pig -version` prints too, such as `0.17.0` or `0.12.0-cdh5.16.2`.
impl FromStr for Release {
    type Err = UnknownRelease;

    fn from_str(text: &str) -> Result<Release, UnknownRelease> {
        for release in Release::ALL {
            if let Some(rest) = text.strip_prefix(release.name())
                && (rest.is_empty() || rest.strip_prefix('.').is_some_and(starts_with_digit))
            {
                return Ok(release);
            }
        }
        Err(UnknownRelease(text.to_owned()))
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_read_with_or_without_its_patch_and_vendor() {
        assert_eq!("0.16".parse(), Ok(Release::V0_16));
        assert_eq!("0.18.0".parse(), Ok(Release::V0_18));
        assert_eq!("0.12.0-cdh5.16.2".parse(), Ok(Release::V0_12));
        for unknown in ["0.11", "0.19", "0.1", "0.170", "0.17.", "17", ""] {
            assert!(unknown.parse::<Release>().is_err(), "{unknown}");
        }
    }
}
