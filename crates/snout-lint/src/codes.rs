//! The names of findings, and their levels.

use std::collections::BTreeMap;

use snout_syntax::{Code, Severity};

use crate::RULES;

/// The level that the user has given each name. `None` turns the name's findings off.
pub(crate) type Levels = BTreeMap<String, Option<Severity>>;

/// Stands for every rule where levels are given.
pub const ALL_RULES: &str = "all";

/// Every name that can be given a level or be suppressed. That includes the codes of errors, because an error is only a
/// warning in code that Pig might not reach.
pub fn names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name).chain(Code::ALL.iter().map(|code| code.name()))
}

/// Whether findings of this name are about text that could be removed, which editors fade.
pub fn is_unnecessary(name: &str) -> bool {
    name.starts_with("unused-")
}

/// Overrides some levels with stronger ones. Among the stronger ones, a name wins over [`ALL_RULES`].
pub fn set_levels(levels: &mut Levels, mut stronger: Levels) {
    if let Some(level) = stronger.remove(ALL_RULES) {
        for rule in RULES {
            levels.insert(rule.name.to_owned(), level);
        }
    }
    levels.append(&mut stronger);
}
