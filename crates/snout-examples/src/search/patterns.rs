//! Writes a text that matches a regular expression.

use fastrand::Rng;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};
use snout_data::Value;

use super::Search;
use super::evaluate::PatternUse;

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
        let mut writer = Writer { text: String::new(), filler, groups, random: self.random };
        writer.write(syntax);
        Some(writer.text)
    }
}

struct Writer<'a> {
    text: String,
    filler: String,
    groups: &'a [Value],
    random: &'a mut Rng,
}

impl Writer<'_> {
    fn write(&mut self, syntax: &Hir) {
        match syntax.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text += &String::from_utf8_lossy(&literal.0),
            HirKind::Class(Class::Unicode(class)) => self.text.extend(member(class, self.random)),
            HirKind::Class(Class::Bytes(class)) => {
                self.text.extend(class.to_unicode_class().and_then(|class| member(&class, self.random)));
            }
            HirKind::Repetition(repetition) => {
                let is_anything = matches!(repetition.sub.kind(), HirKind::Class(Class::Unicode(class))
                    if ['a', '0', '-'].iter().all(|character| contains(class, *character)));
                if is_anything && repetition.max.is_none() && !self.filler.is_empty() && self.random.bool() {
                    self.text += &std::mem::take(&mut self.filler);
                }
                // An optional part is left out at times, in case that is what is wanted of another.
                let usual = if repetition.max == Some(1) { self.random.u32(0..2) } else { 2 };
                let count = usual.max(repetition.min).min(repetition.max.unwrap_or(u32::MAX));
                for _ in 0..count.min(LONGEST_TEXT as u32) {
                    let before = self.text.len();
                    self.write(&repetition.sub);
                    if self.text.len() == before || self.text.len() > LONGEST_TEXT {
                        break;
                    }
                }
            }
            HirKind::Capture(group) => match self.groups.get(group.index as usize - 1).filter(|it| !it.is_null()) {
                Some(given) => self.text += &given.to_string(),
                None => self.write(&group.sub),
            },
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write(part)),
            HirKind::Alternation(choices) => {
                let choice = self.random.usize(..choices.len());
                self.write(&choices[choice]);
            }
        }
    }
}

fn contains(class: &ClassUnicode, character: char) -> bool {
    class.iter().any(|range| (range.start()..=range.end()).contains(&character))
}

/// The most readable kind of character that the class has.
fn member(class: &ClassUnicode, random: &mut Rng) -> Option<char> {
    let kinds = ['a'..='z', '1'..='9', 'A'..='Z', ' '..=' ', '!'..='~'];
    let mut members = kinds.into_iter().map(|kind| kind.filter(|it| contains(class, *it)).collect::<Vec<_>>());
    members.find_map(|members| random.choice(members)).or_else(|| Some(class.iter().next()?.start()))
}
