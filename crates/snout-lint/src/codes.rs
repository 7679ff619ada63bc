//! The names that findings go by, and their levels.

use std::collections::BTreeMap;

use snout_syntax::{Code, Severity};

use crate::RULES;

/// Stands for every rule where levels are given.
pub const ALL_RULES: &str = "all";

/// All that can be given a level or be suppressed. That includes every code, since any error is a warning where Pig
/// might not meet it.
pub fn names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name).chain(Code::ALL.iter().map(|code| code.name()))
}

/// Whether findings of this name are about text that could be removed, which editors fade.
pub fn is_unnecessary(name: &str) -> bool {
    name.starts_with("unused-")
}

/// Lays levels over weaker ones. Among them, a name wins over [`ALL_RULES`].
pub fn set_levels(levels: &mut BTreeMap<String, Option<Severity>>, mut stronger: BTreeMap<String, Option<Severity>>) {
    if let Some(level) = stronger.remove(ALL_RULES) {
        levels.extend(RULES.iter().map(|rule| (rule.name.to_owned(), level)));
    }
    levels.append(&mut stronger);
}
