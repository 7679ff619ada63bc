//! Text for a pop-up, written at once as Markdown and as plain text.

use std::fmt::{self, Display, Write};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markup {
    pub markdown: String,
    pub plain: String,
}

impl Markup {
    /// Starts a paragraph.
    pub(crate) fn paragraph(&mut self) -> &mut Self {
        if self.plain.is_empty() { self } else { self.words("\n\n") }
    }

    /// Adds snout's own words, unescaped. The static lifetime keeps the user's text from getting here.
    pub(crate) fn words(&mut self, words: &'static str) -> &mut Self {
        self.markdown.push_str(words);
        self.plain.push_str(words);
        self
    }

    /// Adds the user's text to a sentence.
    pub(crate) fn name(&mut self, name: &str) -> &mut Self {
        let name = abridged(name, 200).replace(['\r', '\n'], " ");
        let ticks = fence(&name, 1);
        let pad = if name.contains('`') { " " } else { "" };
        self.markdown.extend([&ticks, pad, &name, pad, &ticks]);
        self.plain.extend(["`", &name, "`"]);
        self
    }

    /// Adds words that may hold some of the user's, such as a file's name.
    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            if character.is_control() {
                continue;
            }
            if character.is_ascii_punctuation() {
                self.markdown.push('\\');
            }
            self.markdown.push(character);
            self.plain.push(character);
        }
        self
    }

    /// Adds a block that may hold any text.
    pub(crate) fn code(&mut self, language: &'static str, text: &str) -> &mut Self {
        let ticks = fence(text, 3);
        self.paragraph().markdown.extend([&ticks, language, "\n", text, "\n", &ticks]);
        self.plain.push_str(text);
        self
    }

    pub(crate) fn append(&mut self, other: &Markup) {
        self.paragraph().markdown.push_str(&other.markdown);
        self.plain.push_str(&other.plain);
    }

    /// Adds a page of the catalogue.
    pub(crate) fn documentation(&mut self, markdown: &'static str) -> &mut Self {
        self.paragraph().markdown.push_str(markdown);
        let lines: Vec<&str> = markdown.lines().filter(|line| !line.starts_with("```")).collect();
        self.plain.push_str(&lines.join("\n").replace('`', ""));
        self
    }
}

/// A run of backticks that is longer than any run in the text.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// The start of a value's text. The rest is never formatted, since a type can run to megabytes.
pub(crate) fn abridged(value: impl Display, bytes: usize) -> String {
    struct Bounded(String, usize);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(self.1 - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut out = Bounded(String::new(), bytes);
    if write!(out, "{value}").is_err() {
        out.0.push('…');
    }
    out.0
}
