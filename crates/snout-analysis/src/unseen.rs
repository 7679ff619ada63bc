//! The words for what cannot be seen, and for how to reveal it.

use snout_data::Hidden;

/// Parameters and trust are given differently in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    CommandLine,
    Editor,
}

#[derive(Clone, Copy, Debug)]
pub struct Unseen<'a> {
    pub noun: &'static str,
    pub name: Option<&'a str>,
    /// An imperative phrase.
    pub remedy: &'static str,
}

impl Unseen<'_> {
    /// `None` for a mistake, which has a diagnostic of its own.
    pub fn of(cause: &Hidden, audience: Audience) -> Option<Unseen<'_>> {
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
            Hidden::Parameter(name) => ("parameter", Some(name), set),
            Hidden::Template => ("template expression", None, "check the rendered script"),
            Hidden::Command(name) => ("backtick command", Some(name), trust),
            Hidden::Function(name) => ("function", Some(name), DECLARE),
            Hidden::Code(name) => ("computed schema", Some(name), trust),
            Hidden::Loader(name) => ("loader", Some(name), DECLARE),
            Hidden::Data(name) => ("input", Some(name), "map inputs to local samples in snout.toml"),
            Hidden::File(name) => ("file", Some(name), IMPORT),
            Hidden::Macro(name) => ("macro", Some(name), IMPORT),
            Hidden::Mistake => return None,
        };
        Some(Unseen { noun, name: name.map(|name| name.as_str()), remedy })
    }
}
