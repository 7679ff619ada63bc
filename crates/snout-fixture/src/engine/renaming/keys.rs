//! Renames the keys that name a test's relations, parameters and stubs.

use snout_analysis::Analysis;
use snout_ide::{KnownName, NameUses, SymbolKind, words};
use snout_plan::NodeId;
use snout_syntax::{Edit, TextRange, apply_edits, parameter_references};

use super::TestRename;
use crate::Word;
use crate::engine::names::{Named, Side, aliases, resolve, resolve_among, split_number};

/// For each definition of an alias that has the name, whether it is the one that is renamed.
pub(super) fn definitions_renamed(analysis: &Analysis, known: &KnownName) -> Vec<bool> {
    let uses = NameUses::new(analysis, known);
    let namesakes = analysis.definitions.iter().filter(|(alias, _)| *alias == known.name);
    namesakes.map(|(alias, node)| uses.is_alias(alias, *node)).collect()
}

impl TestRename<'_> {
    pub(super) fn rename_keys(&mut self) {
        if !self.is_used() {
            return;
        }
        let after = self.aliases_after();
        for setup in self.setups() {
            for given in &setup.given {
                self.rename_relation(&given.key, self.side, &after);
            }
            let keys = match self.known.kind {
                SymbolKind::Parameter => Vec::from_iter(setup.params.iter().map(|(name, _)| name)),
                SymbolKind::Define => setup.stubs.iter().map(|stub| &stub.key).collect(),
                _ => Vec::new(),
            };
            for key in keys.into_iter().filter(|key| key.value == self.known.name) {
                self.changes.words.key(key, self.new);
            }
        }
        for expected in &self.case.test.expect {
            self.rename_relation(&expected.key, Side::Expected, &after);
        }
    }

    /// The aliases with the names that keys must give them after the rename.
    fn aliases_after(&self) -> Vec<Named> {
        let mut all = aliases(self.analysis);
        for named in &mut all {
            let Some((alias, _)) = &mut named.definition else { continue };
            let is_renamed = self.uses.is_alias(alias, named.node);
            named.name = match named.name.split_once('.') {
                Some((owner, own)) if self.known.kind == SymbolKind::Macro && owner == self.known.name => {
                    format!("{}.{own}", self.new)
                }
                Some((owner, _)) if is_renamed => format!("{owner}.{}", self.new),
                None if is_renamed => self.new.to_owned(),
                _ => continue,
            };
            *alias = named.name.as_str().into();
        }
        all
    }

    /// Renaming one definition of an alias changes the numbers of the others, so every key is resolved again.
    fn rename_relation(&mut self, key: &Word, side: Side, after: &[Named]) {
        if self.known.kind == SymbolKind::Parameter {
            let uses = parameter_references(&key.value).filter(|used| used.name == self.known.name);
            let new = self.with_new_name(&key.value, uses.map(|used| used.name_range));
            return self.changes.words.key(key, &new);
        }
        let Ok(meant) = resolve(self.analysis, key, side) else { return };
        let name = split_number(&key.value).map_or(&*key.value, |(name, _)| name);
        let mut names = vec![self.with_new_name(name, words(name, &self.known.name)), name.to_owned()];
        let namesakes = after.iter().filter(|named| named.node == meant[0].node && named.is_copy == meant[0].is_copy);
        names.extend(namesakes.map(|named| named.name.clone()));
        let mut spellings = vec![key.value.clone()];
        for name in names {
            let count = after.iter().filter(|named| named.name.ends_with(&name)).count();
            // A numbered key keeps a number, since the test may have the plain name as another key.
            if split_number(&key.value).is_none() {
                spellings.push(name.clone());
            }
            spellings.extend((1..=count).map(|number| format!("{name}#{number}")));
        }
        let identity = |named: &Named| -> (NodeId, bool) { (named.node, named.is_copy) };
        for spelling in spellings {
            if let Ok(found) = resolve_among(self.analysis, after.to_vec(), &Word::unplaced(&spelling), side)
                && found.iter().map(identity).eq(meant.iter().map(identity))
            {
                return self.changes.words.key(key, &spelling);
            }
        }
    }

    fn with_new_name(&self, text: &str, places: impl Iterator<Item = TextRange>) -> String {
        apply_edits(text, &Vec::from_iter(places.map(|at| Edit { at, text: self.new.to_owned() })))
    }
}
