//! Keeps the names that Pig makes up for a macro's aliases, such as `macro_top_sorted_0`, out of messages.

use std::sync::Arc;

use snout_syntax::{Diagnostic, Span, TextRange, TextSize};

use super::masking::PREFIX;
use crate::{Analysis, Macro};

impl Analysis {
    /// Writes a macro's alias as `sorted` in a diagnostic about that macro's body, and as `top.sorted` elsewhere.
    pub fn remove_generated_names(&self, diagnostic: &mut Diagnostic) {
        let at = diagnostic.at;
        self.respell(&mut diagnostic.message, at);
        for note in &mut diagnostic.notes {
            self.respell(note, at);
        }
        for label in &mut diagnostic.related {
            self.respell(&mut label.message, at);
        }
        diagnostic.fixes.retain_mut(|fix| {
            self.respell(&mut fix.title, at);
            // Outside its macro, an alias has no spelling that a fix could write.
            fix.edits.iter_mut().all(|edit| self.respell(&mut edit.text, edit.at))
        });
    }

    /// A field's name or path with each macro's alias as the macro's body spells it, such as `sorted::price`.
    pub fn without_generated_names(&self, text: &str) -> String {
        let mut plain = String::new();
        for part in text.split_inclusive(ends_name) {
            let word = part.trim_end_matches(ends_name);
            let alias = word.strip_prefix("rank_").unwrap_or(word);
            plain += &word[..word.len() - alias.len()];
            plain += self.owner_of(alias).map_or(alias, |(_, own)| own);
            plain += &part[word.len()..];
        }
        plain
    }

    /// Returns whether the new text is still Pig Latin at the span.
    fn respell(&self, text: &mut String, at: Span) -> bool {
        if !text.contains(PREFIX) {
            return true;
        }
        let (mut plain, mut is_pig_latin) = (String::new(), true);
        for part in text.split_inclusive(ends_name) {
            let word = part.trim_end_matches(ends_name);
            // RANK names its column after its input. See Pig's LORank.
            let alias = word.strip_prefix("rank_").unwrap_or(word);
            // A name that the user has written is shown as it is.
            let Some((owner, own)) =
                self.owner_of(alias).filter(|_| !self.files[at.file.0 as usize].text.contains(alias))
            else {
                plain += part;
                continue;
            };
            plain += &word[..word.len() - alias.len()];
            if !is_in_body(owner, at) {
                plain += &format!("{}.", owner.name);
                is_pig_latin = false;
            }
            plain += own;
            plain += &part[word.len()..];
        }
        *text = plain;
        is_pig_latin
    }

    /// The macro whose body has the alias that a generated name stands for, and that alias.
    fn owner_of<'a>(&self, mut name: &'a str) -> Option<(&Arc<Macro>, &'a str)> {
        let mut found = None;
        // Each macro that leads to the call adds a prefix and a number.
        while let Some(rest) = name.strip_prefix(PREFIX)
            && let Some((rest, number)) = rest.rsplit_once('_')
            && number.parse::<usize>().is_ok()
            && let Some(owner) = self.macro_that_starts(rest)
        {
            name = &rest[owner.name.len() + 1..];
            found = Some((owner, name));
        }
        found
    }

    /// The macro with the longest name that a text starts with, before an underscore.
    fn macro_that_starts(&self, text: &str) -> Option<&Arc<Macro>> {
        for (end, _) in text.rmatch_indices('_') {
            for namespace in &self.environment.namespaces {
                if let Some(found) = namespace.macros.before(&text[..end], usize::MAX) {
                    return Some(found);
                }
            }
        }
        None
    }
}

fn is_in_body(owner: &Macro, at: Span) -> bool {
    let body = owner.body.span(TextRange::up_to(TextSize::of(owner.body.as_str())));
    body.file == at.file && body.range.contains_range(at.range)
}

fn ends_name(character: char) -> bool {
    !character.is_ascii_alphanumeric() && character != '_'
}
