//! The words for what cannot be seen, and for how to reveal it.

use snout_data::{Name, Unseen};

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
