//! Collects the changes to a fixture's keys and strings, and turns them into edits of its text.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use snout_syntax::{Edit, TextRange, TextSize, apply_edits};
use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, parse_document};

use crate::Word;
use crate::format::{key_text, range};
use crate::values::string;

/// Several tests may ask for the same change to what they share.
#[derive(Default)]
pub(crate) struct WordEdits {
    /// The new keys, by where each is first written.
    keys: BTreeMap<TextSize, String>,
    /// The edits inside each string, counted from the start of its value.
    strings: BTreeMap<TextSize, (Word, Vec<Edit<TextRange>>)>,
}

impl WordEdits {
    pub(crate) fn key(&mut self, key: &Word, new: &str) {
        if key.value != new {
            self.keys.insert(key.at.start(), new.to_owned());
        }
    }

    pub(crate) fn string(&mut self, word: &Word, new: &str) {
        self.in_string(word, TextRange::up_to(TextSize::of(&word.value)), new);
    }

    pub(crate) fn in_string(&mut self, word: &Word, at: TextRange, new: &str) {
        if word.value[at] == *new {
            return;
        }
        let (_, edits) = self.strings.entry(word.at.start()).or_insert_with(|| (word.clone(), Vec::new()));
        if edits.iter().all(|known| known.at.ordering(at).is_ne()) {
            edits.push(Edit { at, text: new.to_owned() });
        }
    }

    pub(crate) fn finish(self, text: &str) -> Vec<(TextRange, String)> {
        let mut all = Vec::new();
        for same in repeated_keys(text) {
            if let Some(new) = same.iter().find_map(|at| self.keys.get(&at.start())) {
                all.extend(same.into_iter().map(|at| (at, key_text(new))));
            }
        }
        for (word, edits) in self.strings.into_values() {
            let needs_escapes = edits.iter().any(|edit| edit.text.contains(['"', '\'', '\\', '\n']));
            match text[word.at].find(&word.value) {
                Some(start) if !needs_escapes => {
                    let start = word.at.start() + TextSize::new(start as u32);
                    all.extend(edits.into_iter().map(|edit| (edit.at + start, edit.text)));
                }
                _ => all.push((word.at, string(&apply_edits(&word.value, &edits)))),
            }
        }
        all.sort_by_key(|(at, _)| at.start());
        all
    }
}

/// For each key, all the places where it is written, as `counts` is in `expect.counts.count` and `expect.counts.schema`.
fn repeated_keys(text: &str) -> Vec<Vec<TextRange>> {
    let mut events: Vec<Event> = Vec::new();
    parse_document(&Source::new(text).lex().into_vec(), &mut events, &mut ());
    let mut places = FxHashMap::<String, Vec<TextRange>>::default();
    // The path of an array of tables leads on to its last table, which is known by the offset of its header.
    let mut last_tables = FxHashMap::<String, String>::default();
    let (mut section, mut path, mut inline_tables) = (String::new(), None::<String>, Vec::new());
    for event in events {
        let at = range(event.span().start()..event.span().end());
        match event.kind() {
            EventKind::StdTableOpen | EventKind::ArrayTableOpen => section.clear(),
            EventKind::StdTableClose => section = path.take().unwrap_or_default(),
            EventKind::ArrayTableClose => {
                section = format!("{at:?}");
                last_tables.insert(path.take().unwrap_or_default(), section.clone());
            }
            EventKind::InlineTableOpen => inline_tables.push(format!("{at:?}")),
            EventKind::InlineTableClose => _ = inline_tables.pop(),
            EventKind::KeyValSep => path = None,
            EventKind::SimpleKey => {
                let outer = path.as_ref().or(inline_tables.last()).unwrap_or(&section);
                let own =
                    format!("{}\n{}", last_tables.get(outer).unwrap_or(outer), text[at].trim_matches(['"', '\'']));
                places.entry(own.clone()).or_default().push(at);
                path = Some(own);
            }
            _ => {}
        }
    }
    places.into_values().collect()
}
