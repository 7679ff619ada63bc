//! Writes a text that matches a regular expression.

use fastrand::Rng;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Repetition};
use snout_data::Value;

use super::Search;
use super::evaluate::{Functions, PatternUse};

const LONGEST_TEXT: usize = 10_000;

impl Search<'_, '_> {
    /// The groups, from 1 on, get the given texts where those are not null.
    pub(super) fn text_matching(&mut self, pattern: &Value, present: &Value, groups: &[Value]) -> Option<String> {
        self.text_matching_as(PatternUse::Other, pattern, present, groups)
    }

    pub(super) fn text_matching_as(
        &mut self,
        used: PatternUse,
        pattern: &Value,
        present: &Value,
        groups: &[Value],
    ) -> Option<String> {
        let syntax = self.functions.pattern(&pattern.to_string(), used)?.syntax.as_ref()?;
        // A `.*` may keep the present text, which another pattern may need.
        let filler = if self.boldness % 2 == 1 && !present.is_null() { present.to_string() } else { String::new() };
        let mut writer = MatchWriter { text: String::new(), filler, groups, is_varied: false, random: self.random };
        writer.write(syntax);
        Some(writer.text)
    }
}

/// A match that may lie at the edges of the pattern: the fewest or the most repetitions, and any kind of character.
pub(crate) fn varied_match(
    functions: &mut Functions,
    pattern: &str,
    used: PatternUse,
    random: &mut Rng,
) -> Option<String> {
    let syntax = functions.pattern(pattern, used)?.syntax.as_ref()?;
    let mut writer = MatchWriter { text: String::new(), filler: String::new(), groups: &[], is_varied: true, random };
    writer.write(syntax);
    Some(writer.text)
}

struct MatchWriter<'a> {
    text: String,
    filler: String,
    groups: &'a [Value],
    is_varied: bool,
    random: &'a mut Rng,
}

impl MatchWriter<'_> {
    fn write(&mut self, syntax: &Hir) {
        match syntax.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text += &String::from_utf8_lossy(&literal.0),
            HirKind::Class(Class::Unicode(class)) => self.write_member(class),
            HirKind::Class(Class::Bytes(class)) => {
                if let Some(class) = class.to_unicode_class() {
                    self.write_member(&class);
                }
            }
            HirKind::Repetition(repetition) => self.repeat(repetition),
            HirKind::Capture(group) => match self.groups.get(group.index as usize - 1) {
                None | Some(Value::Null) => self.write(&group.sub),
                Some(given) => self.text += &given.to_string(),
            },
            HirKind::Concat(parts) => {
                for part in parts {
                    self.write(part);
                }
            }
            HirKind::Alternation(choices) => {
                let choice = self.random.usize(..choices.len());
                self.write(&choices[choice]);
            }
        }
    }

    fn write_member(&mut self, class: &ClassUnicode) {
        let mut kinds = ['a'..='z', '1'..='9', 'A'..='Z', ' '..=' ', '!'..='~'];
        if self.is_varied && self.random.bool() {
            self.random.shuffle(&mut kinds);
        }
        // The first kind that the class has is the most readable.
        for kind in kinds {
            let members: Vec<char> = kind.filter(|&character| contains(class, character)).collect();
            if let Some(chosen) = self.random.choice(members) {
                return self.text.push(chosen);
            }
        }
        self.text.extend(class.iter().next().map(|range| range.start()));
    }

    fn repeat(&mut self, repetition: &Repetition) {
        let takes_any_text = repetition.max.is_none() && is_any_character(&repetition.sub);
        if takes_any_text && !self.filler.is_empty() && self.random.bool() {
            self.text += &std::mem::take(&mut self.filler);
        }
        let usual = match repetition.max {
            _ if self.is_varied => [0, 1, 2, repetition.max.unwrap_or(repetition.min + 3)][self.random.usize(..4)],
            // An optional part is sometimes left out, because another demand may need a text without it.
            Some(1) => self.random.u32(0..2),
            _ => 2,
        };
        let count = usual.max(repetition.min).min(repetition.max.unwrap_or(u32::MAX));
        for _ in 0..count.min(LONGEST_TEXT as u32) {
            let before = self.text.len();
            self.write(&repetition.sub);
            if self.text.len() == before || self.text.len() > LONGEST_TEXT {
                break;
            }
        }
    }
}

fn is_any_character(syntax: &Hir) -> bool {
    let HirKind::Class(Class::Unicode(class)) = syntax.kind() else { return false };
    contains(class, 'a') && contains(class, '0') && contains(class, '-')
}

fn contains(class: &ClassUnicode, character: char) -> bool {
    class.iter().any(|range| (range.start()..=range.end()).contains(&character))
}
