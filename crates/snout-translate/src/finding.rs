//! Warnings and refusals.

use std::fmt;

use snout_data::Unseen;
use snout_diagnostic::Diagnostic;
use snout_plan::TextRange;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// For a refusal, what holds the script up.
    pub blocker: Option<Blocker>,
}

/// The cause of a refusal, which is equal for all the scripts that the same thing holds up.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Blocker {
    Function(String),
    /// A loader or storer.
    Storage(String),
    /// A Grunt command or a property.
    Command(String),
    /// An operator, a kind of expression or a quirk of Pig, in a few fixed words such as `MAPREDUCE`.
    Feature(&'static str),
    /// A parameter, file, table or class that is not here.
    Unseen(String),
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Blocker::Function(name) => write!(f, "the function `{name}`"),
            Blocker::Storage(name) => write!(f, "the loader or storer `{name}`"),
            Blocker::Command(name) => write!(f, "the command `{name}`"),
            Blocker::Feature(words) => f.write_str(words),
            Blocker::Unseen(words) => f.write_str(words),
        }
    }
}

/// Why a statement has no translation.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub blocker: Blocker,
    pub message: String,
    /// Counted from the start of the statement. Without it, the finding is at the whole operator or command.
    pub range: Option<TextRange>,
    pub note: Option<String>,
}

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

const REGISTER: &str = "put its jar where the script registers it, or declare its schema in snout.toml";

impl Refusal {
    pub(crate) fn new(blocker: Blocker, message: impl Into<String>) -> Refusal {
        Refusal { blocker, message: message.into(), range: None, note: None }
    }

    /// A refusal that says only that the thing has no translation.
    pub(crate) fn of(blocker: Blocker) -> Refusal {
        let message = format!("{blocker} has no translation to Spark");
        Refusal::new(blocker, message)
    }

    /// A refusal of what snout cannot see, with what would let it.
    pub(crate) fn unseen(cause: &Unseen) -> Refusal {
        let thing = |words: String| Blocker::Unseen(words);
        let (blocker, note) = match cause {
            Unseen::Parameter(name) => (
                thing(format!("the value of the parameter `{name}`")),
                format!("it shapes the job, so it cannot be an argument; pass `-p {name}=VALUE`"),
            ),
            Unseen::Template => (thing("the value of a template".into()), "fill the template in first".into()),
            Unseen::Command(name) => {
                (thing(format!("the output of the command for `{name}`")), "pass `--trust` to run it".into())
            }
            Unseen::Function(name) => (Blocker::Function(name.to_string()), REGISTER.into()),
            Unseen::Loader(name) => (Blocker::Storage(name.to_string()), REGISTER.into()),
            Unseen::Code(name) => (thing(format!("the schema of `{name}`")), "pass `--trust` to ask its code".into()),
            Unseen::Data(name) => {
                (thing(format!("the schema of `{name}`")), "add an AS clause, or declare it in snout.toml".into())
            }
            Unseen::File(name) => {
                (thing(format!("the file `{name}`")), "it must be there before the script runs".into())
            }
            Unseen::Macro(name) => (thing(format!("the macro `{name}`")), "make sure that its file is there".into()),
            Unseen::Mistake => (thing("what this statement does".into()), "`snout check` says why".into()),
        };
        let message = format!("this has no translation, because snout cannot see {blocker}");
        Refusal::new(blocker, message).note(note)
    }

    /// Places the refusal, unless a part of the expression has placed it already.
    pub(crate) fn at(mut self, range: TextRange) -> Refusal {
        self.range.get_or_insert(range);
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Refusal {
        self.note = Some(note.into());
        self
    }
}
