//! The names that findings go by, and their levels.

use std::collections::BTreeMap;

use snout_syntax::Severity;

use crate::RULES;

/// Stands for every rule where levels are given.
pub const ALL_RULES: &str = "all";

/// The code of a diagnostic that is not a rule's.
pub struct Code {
    pub name: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}

/// Any error is a warning where Pig might not meet it, so all codes take levels and suppressions. They are read from
/// the manual, and a test fails if the sources have one that it lacks.
pub fn codes() -> impl Iterator<Item = Code> {
    include_str!("../../../docs/diagnostics.md").split("\n## ").skip(1).filter_map(|entry| {
        let (heading, text) = entry.split_once('\n')?;
        let (name, title) = heading.split_once(':')?;
        Some(Code { name, title: title.trim(), text: text.trim() })
    })
}

/// All that can be given a level or be suppressed.
pub fn names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name).chain(codes().map(|code| code.name))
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
