//! What cannot be seen, and the words for how to reveal it.

use std::path::Path;
use std::sync::Arc;

use snout_data::{Name, Unseen};
use snout_syntax::{Span, ast};

use crate::Analysis;
use crate::environment::{Contents, Registered};

/// Something that a script needs and that snout could not see.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnseenItem {
    Cause(Arc<Unseen>),
    /// The path in a REGISTER. No column is unseen because of the file itself, only because of the functions in it.
    RegisteredFile(Name),
}

/// A line that needs an [`UnseenItem`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnseenUse {
    pub path: Arc<Path>,
    /// Counted from 1.
    pub line: u32,
}

impl Analysis {
    /// All that could not be seen, each with the first line that needs it.
    pub fn unseen_items(&self) -> Vec<(UnseenItem, UnseenUse)> {
        let used_at =
            |at: Span| UnseenUse { path: self.files[at.file.0 as usize].path.clone(), line: self.line_of(at) };
        let mut items = Vec::new();
        for (cause, at) in &self.unseen {
            items.push((UnseenItem::Cause(cause.clone()), used_at(*at)));
        }
        for Registered { from, registration, contents } in &self.environment.user_code.registered {
            // snout has piggybank built in, and a parameter in the path is listed as the cause.
            let is_absent = matches!(contents, Contents::Unseen)
                && !registration.is_piggybank()
                && ast::placeholder_in(&registration.path).is_none();
            if !is_absent {
                continue;
            }
            // No statement names a jar of `pig.additional.jars`.
            let at = match from.checked_sub(1) {
                Some(register) => self.statements[register].span(),
                None => Span::default(),
            };
            items.push((UnseenItem::RegisteredFile(registration.path.as_str().into()), used_at(at)));
        }
        items
    }
}

impl UnseenItem {
    pub fn advice(&self, audience: Audience) -> Option<UnseenAdvice<'_>> {
        match self {
            UnseenItem::Cause(cause) => UnseenAdvice::of(cause, audience),
            UnseenItem::RegisteredFile(path) => Some(UnseenAdvice {
                noun: "registered file",
                name: Some(path),
                remedy: "map registered files to local copies in snout.toml",
            }),
        }
    }
}

/// Who reads the advice. The command line and an editor set parameters and trust in different ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    CommandLine,
    Editor,
}

/// The parts of a message that says what is unseen and how to reveal it.
#[derive(Clone, Copy, Debug)]
pub struct UnseenAdvice<'a> {
    pub noun: &'static str,
    pub name: Option<&'a str>,
    /// An imperative phrase.
    pub remedy: &'static str,
}

impl UnseenAdvice<'_> {
    /// The noun as one word, for programs to read.
    pub fn kind(&self) -> String {
        self.noun.replace(' ', "-")
    }

    /// `None` for a mistake, which has a diagnostic of its own.
    pub fn of(cause: &Unseen, audience: Audience) -> Option<UnseenAdvice<'_>> {
        const DECLARE: &str = "declare schemas in snout.toml";
        const IMPORT: &str = "set import-paths in snout.toml";
        let (set, trust) = match audience {
            Audience::CommandLine => ("pass -p NAME=VALUE", "pass --trust"),
            Audience::Editor => (
                "set params in snout.toml, or add a %default",
                "turn on the server's trust option, and save the script",
            ),
        };
        let (noun, name, remedy) = match cause {
            Unseen::Parameter(name) => ("parameter", Some(name), set),
            Unseen::Template => ("template expression", None, "check the rendered script"),
            Unseen::Command(name) => ("backtick command", Some(name), trust),
            Unseen::Function(name) => ("function", Some(name), DECLARE),
            Unseen::Code(name) => ("computed schema", Some(name), trust),
            Unseen::Loader(name) => ("loader", Some(name), DECLARE),
            Unseen::Data(name) => ("input", Some(name), "map inputs to local samples in snout.toml"),
            Unseen::File(name) => ("file", Some(name), IMPORT),
            Unseen::Macro(name) => ("macro", Some(name), IMPORT),
            Unseen::Mistake => return None,
        };
        Some(UnseenAdvice { noun, name: name.map(Name::as_str), remedy })
    }
}
