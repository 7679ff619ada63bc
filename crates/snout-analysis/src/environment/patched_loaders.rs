//! Loaders that take more options in the user's Pig than in Apache's.

use snout_syntax::ast::{FunctionSpec, Quoted};

use super::{AskSchema, Environment};
use crate::infer::{Class, ClassKind, StoredSchema};

impl Environment {
    /// If a LOAD uses an option that `loader-options` declares, its loader is the user's own class, which snout cannot
    /// run in its place. The other options are still checked, and still give the schema.
    pub(super) fn patched_loader(
        &self,
        class: &Class,
        path: &Quoted,
        using: Option<&FunctionSpec>,
        ask: &mut AskSchema<'_>,
    ) -> Option<(Class, StoredSchema)> {
        let ClassKind::Storage(storage) = class.kind else { return None };
        let declared = &self.settings.declared;
        let added =
            [storage.name(), storage.simple_name()].iter().find_map(|name| declared.storage_options.get(*name))?;
        let options = class.options_at(using);
        let standard = without_options(&options, added);
        if standard == options {
            return None;
        }
        let stored = match declared.tables.get(&path.value).or(declared.loaders.get(class.name.as_str())) {
            Some(schema) => StoredSchema::Written(schema.as_str().into()),
            None => self.stored_schema(storage, standard.clone(), path, ask),
        };
        let mut class = class.clone();
        if storage.check(&standard).is_ok() {
            class.kind = ClassKind::Unseen { result: None };
        } else {
            class.options = Some(standard.into());
        }
        Some((class, stored))
    }
}

/// An option is a word of an argument, with or without its dashes and an `=value`.
fn without_options(arguments: &[String], added: &[String]) -> Vec<String> {
    let name = |word: &str| word.trim_start_matches('-').split('=').next().unwrap_or_default().to_owned();
    let is_added = |word: &&str| added.iter().any(|option| !name(word).is_empty() && name(option) == name(word));
    let mut kept = Vec::new();
    for argument in arguments {
        let words: Vec<&str> = argument.split(' ').filter(|word| !is_added(word)).collect();
        if !words.is_empty() {
            kept.push(words.join(" "));
        }
    }
    kept
}
