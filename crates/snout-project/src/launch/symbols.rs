//! Stand-ins for the values that only a real run knows, such as today's date.
//!
//! While a launcher is followed, each is one character of a private use plane. No quoting, word splitting or `eval` can
//! then take it apart, or confuse it with a `${NAME}` that is meant for Pig.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_syntax::ast::placeholder_for;

const FIRST_SYMBOL: u32 = 0xF_0000;

/// A longer value is taken as unknown, so that values which double in each step cannot fill the memory.
pub(super) const MAX_VALUE_BYTES: usize = 1 << 20;

const MAX_NAME_LENGTH: usize = 40;

pub(super) fn is_symbol(character: char) -> bool {
    u32::from(character) >= FIRST_SYMBOL
}

pub(super) fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains(is_symbol)
}

/// The symbols of one flow.
#[derive(Debug, Default)]
pub(super) struct Symbols {
    all: Vec<Symbol>,
    by_meaning: FxHashMap<String, usize>,
    placeholders: FxHashSet<String>,
}

#[derive(Debug)]
struct Symbol {
    name: String,
    /// The name is only the text of an expression, so that of a variable would be better.
    is_anonymous: bool,
    /// It is chosen at the first use, so that symbols which reach no script use up no names.
    placeholder: Option<String>,
}

impl Symbols {
    /// A value that equals no other.
    pub(super) fn fresh(&mut self, name: &str) -> String {
        self.all.push(Symbol { name: name.to_owned(), is_anonymous: false, placeholder: None });
        encode(self.all.len() - 1)
    }

    /// The value of a variable that is set elsewhere. Equal meanings give the same symbol.
    pub(super) fn variable(&mut self, name: &str, meaning: String) -> String {
        self.with_meaning(meaning, Symbol { name: name.to_owned(), is_anonymous: false, placeholder: None })
    }

    /// The same for an expression, which takes the name of the first variable that it is assigned to.
    pub(super) fn expression(&mut self, written: &str, meaning: String) -> String {
        self.with_meaning(meaning, Symbol { name: written.to_owned(), is_anonymous: true, placeholder: None })
    }

    fn with_meaning(&mut self, meaning: String, symbol: Symbol) -> String {
        let index = *self.by_meaning.entry(meaning).or_insert(self.all.len());
        if index == self.all.len() {
            self.all.push(symbol);
        }
        encode(index)
    }

    pub(super) fn note_assignment(&mut self, variable: &str, value: &str) {
        if let Some(index) = self.index_of_only(value)
            && self.all[index].is_anonymous
        {
            self.all[index].name = variable.to_owned();
            self.all[index].is_anonymous = false;
        }
    }

    /// The name of the symbol that is all of a value.
    pub(super) fn name_of(&self, value: &str) -> Option<&str> {
        Some(&self.all[self.index_of_only(value)?].name)
    }

    fn index_of_only(&self, value: &str) -> Option<usize> {
        self.index_of(value.parse().ok()?)
    }

    fn index_of(&self, character: char) -> Option<usize> {
        let index = u32::from(character).checked_sub(FIRST_SYMBOL)? as usize;
        (index < self.all.len()).then_some(index)
    }

    /// The text with a placeholder for each symbol, as substitution leaves one for an unset parameter.
    pub(super) fn spell(&mut self, text: &str) -> String {
        let mut spelled = String::with_capacity(text.len());
        for character in text.chars() {
            match self.index_of(character) {
                Some(index) => spelled += &self.placeholder(index),
                None => spelled.push(character),
            }
        }
        spelled
    }

    fn placeholder(&mut self, index: usize) -> String {
        if let Some(placeholder) = &self.all[index].placeholder {
            return placeholder.clone();
        }
        let name = parameter_name(&self.all[index].name);
        let mut placeholder = placeholder_for(&name);
        let mut number = 1;
        while !self.placeholders.insert(placeholder.clone()) {
            number += 1;
            placeholder = placeholder_for(&format!("{name}_{number}"));
        }
        self.all[index].placeholder = Some(placeholder.clone());
        placeholder
    }
}

fn encode(index: usize) -> String {
    char::from_u32(FIRST_SYMBOL + index as u32).unwrap_or(char::MAX).to_string()
}

/// A name that Pig accepts for a parameter: `wf:id()` gives `wf_id`.
fn parameter_name(written: &str) -> String {
    let words = written.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    name.truncate(MAX_NAME_LENGTH);
    let starts_with_letter = name.trim_start_matches('_').starts_with(|first: char| first.is_ascii_alphabetic());
    if starts_with_letter { name } else { format!("value{name}") }
}
