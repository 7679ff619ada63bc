//! All that the check of one statement may know of the statements before it.

use std::sync::Arc;

use smallvec::SmallVec;
use snout_data::{Name, Schema, Unseen};
use snout_functions::Function;
use snout_functions::storage::Storage;
use snout_plan::Stream;
use snout_signatures::{JavaClass, Output};
use snout_syntax::{TextRange, ast};

use super::Slot;
use crate::{CallQuestion, Computed};

/// The name under which the relation that `@` means is passed.
pub(crate) const PREVIOUS: &str = "@";

/// It holds only what the statement mentions, so an edit elsewhere leaves it as it was. Lists are sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Inputs {
    /// The first slots. Two aliases of one relation share a slot.
    pub relations: SmallVec<[Relation; 2]>,
    pub aliases: SmallVec<[(Name, Slot); 2]>,
    pub classes: Vec<(Name, Class)>,
    pub commands: Vec<(Name, Arc<Stream>)>,
    /// The loader and stored schema of each LOAD, by the range of its path.
    pub loads: Vec<(TextRange, Class, StoredSchema)>,
    /// The class of a STORE without USING.
    pub default_storer: Option<Class>,
    /// What hosts have said to the statement's [`questions`](super::Checked::questions), in the order of asking.
    pub computed: Vec<(CallQuestion, Computed)>,
    /// Placeholders that stand for something other than an unset parameter.
    pub placeholders: Vec<(Name, Arc<Unseen>)>,
    /// Something that we cannot see may have defined more names.
    pub open: Option<Arc<Unseen>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Relation {
    /// The name that GROUP and JOIN give its columns, which a second alias does not change.
    pub name: Name,
    pub schema: Option<Schema>,
    /// The schema with its [early](super::early) types, where any differs.
    pub early: Option<Schema>,
}

/// What the name of a function, loader or storer leads to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Class {
    pub name: Name,
    /// The constructor's arguments, where the name is DEFINEd.
    pub options: Option<Arc<[String]>>,
    pub kind: ClassKind,
    pub search: Option<Arc<Search>>,
}

/// How a name was not found in the registered file where it seems to belong.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Search {
    pub outcome: String,
    pub meant: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ClassKind {
    Function(&'static Function),
    Storage(&'static Storage),
    /// It comes with Pig, and is neither of those.
    Other,
    Java(Arc<JavaClass>),
    /// A function in a registered script.
    Script(Output),
    /// It may be there, but we cannot look inside it. The configuration may declare its result, in Pig Latin.
    Unseen {
        result: Option<Arc<str>>,
    },
    Missing,
}

/// What a LOAD's schema is without its AS.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StoredSchema {
    Known(Option<Schema>),
    /// Spelled in Pig Latin, by the loader's argument or the configuration.
    Written(Arc<str>),
    /// There is none unless the data, which we cannot see, has a `.pig_schema`.
    Unlikely,
    /// The loader needs one from its data, and finds none.
    Missing {
        gap: WhyNoSchema,
        /// The data here is what Pig would read, and not perhaps a sample of it.
        is_certain: bool,
    },
    Unseen(Arc<Unseen>),
}

/// Why a loader finds no schema.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WhyNoSchema {
    NoData,
    NotStored,
    Unreadable(Arc<str>),
}

impl Search {
    pub(crate) const IMPORTED_TOO_LATE: &str = "Pig reads `udf.import.list` at start-up, so its SET comes too late";
}

impl Class {
    /// The constructor's arguments. Those of a DEFINE win over any that are written after USING.
    pub(crate) fn options_at(&self, using: Option<&ast::FunctionSpec>) -> Vec<String> {
        let written = using.iter().flat_map(|using| using.arguments.iter().flatten());
        self.options.as_deref().map_or_else(|| written.map(|option| option.value.clone()).collect(), <[_]>::to_vec)
    }
}

impl Inputs {
    pub(super) fn load(&self, path: TextRange) -> (&Class, &StoredSchema) {
        let found = self.loads.iter().find(|(at, ..)| *at == path);
        found.map(|(_, class, schema)| (class, schema)).expect("every LOAD is looked up before it is checked")
    }

    pub(super) fn alias(&self, name: &str) -> Option<Slot> {
        find(&self.aliases, name).copied()
    }

    pub(super) fn class(&self, name: &str) -> Option<&Class> {
        find(&self.classes, name)
    }

    pub(super) fn command(&self, name: &str) -> Option<&Arc<Stream>> {
        find(&self.commands, name)
    }

    pub(super) fn placeholder(&self, name: &str) -> Arc<Unseen> {
        if name == snout_syntax::ast::UNWRITTEN {
            return Arc::new(Unseen::Mistake);
        }
        find(&self.placeholders, name).cloned().unwrap_or_else(|| Arc::new(Unseen::Parameter(name.into())))
    }
}

fn find<'a, T>(sorted: &'a [(Name, T)], name: &str) -> Option<&'a T> {
    sorted.binary_search_by(|(candidate, _)| candidate.as_str().cmp(name)).ok().map(|index| &sorted[index].1)
}
