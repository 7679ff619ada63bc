//! The table of what differs between Pig's releases. `docs/releases.md` is generated from it.

use crate::Release;

/// When and how a behaviour came into Pig. The texts are Markdown, and each completes "Pig 0.N …".
#[derive(Debug)]
pub struct Change {
    /// The first release that has the behaviour.
    pub release: Release,
    /// The number in Pig's tracker, as in PIG-5201.
    pub ticket: u16,
    pub before: &'static str,
    pub after: &'static str,
}

macro_rules! behaviours {
    ($($name:ident, $release:ident, $ticket:literal, $before:literal, $after:literal;)*) => {
        /// Something that Pig does from one release on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Behaviour {
            $(#[doc = $after] $name,)*
        }

        impl Behaviour {
            pub const ALL: &[Behaviour] = &[$(Behaviour::$name,)*];

            pub const fn change(self) -> &'static Change {
                match self {
                    $(Behaviour::$name => {
                        &Change { release: Release::$release, ticket: $ticket, before: $before, after: $after }
                    })*
                }
            }
        }
    };
}

behaviours! {
    AsCasts, V0_17, 2315,
        "only relabels a value with the type in a GENERATE's AS",
        "casts a value to the type in a GENERATE's AS";
    FlattenOfMap, V0_17, 5085,
        "leaves a map under FLATTEN as it is",
        "gives a row with the key and the value for each entry of a map under FLATTEN";
    FlattenPadsNull, V0_18, 5201,
        "gives one null for a null tuple or bag under FLATTEN, so the later columns move left",
        "gives a null for each column of a null tuple or bag under FLATTEN";
}
