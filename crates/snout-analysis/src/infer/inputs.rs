//! All that the check of one statement may know of the statements before it.

use std::sync::Arc;

use smallvec::SmallVec;
use snout_data::{Name, Release, Schema, Unseen};
use snout_functions::Function;
use snout_functions::storage::Storage;
use snout_plan::Stream;
use snout_signatures::{DeclaredOutput, JavaClass};
use snout_syntax::{TextRange, ast};

use super::Slot;
use crate::{CallQuestion, Computed};

/// The name under which the relation that `@` means is passed.
pub(crate) const PREVIOUS: &str = "@";

/// The inputs hold only what the statement mentions, so that an edit elsewhere leaves them equal and salsa can reuse
/// the result. The lists are sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Inputs {
    pub release: Release,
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

/// The result of looking for a missing name in the registered file where it seems to belong.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Search {
    /// A sentence for the user.
    pub outcome: String,
    pub meant: Option<Name>,
    /// The class is in a package that a SET of `udf.import.list` names, which Pig ignores.
    pub is_late_import: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ClassKind {
    Function(&'static Function),
    Storage(&'static Storage),
    /// It comes with Pig, but is no function, loader or storer.
    Other,
    Java(Arc<JavaClass>),
    /// A function in a registered script.
    Script(DeclaredOutput),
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
        reason: WhyNoSchema,
        /// The local data is what Pig would read, rather than a sample of it.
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

impl Class {
    /// The constructor's arguments. Those of a DEFINE win over any that are written after USING.
    /// See the conformance case validators/defined-loader-ignores-arguments.
    pub(crate) fn options_at(&self, using: Option<&ast::FunctionSpec>) -> Vec<String> {
        match (&self.options, using) {
            (Some(defined), _) => defined.to_vec(),
            (None, Some(using)) => written_options(using).collect(),
            (None, None) => Vec::new(),
        }
    }
}

impl Inputs {
    pub(super) fn load(&self, path: TextRange) -> (&Class, &StoredSchema) {
        let found = self.loads.iter().find(|(at, ..)| *at == path);
        let (_, class, schema) = found.expect("every LOAD is looked up before it is checked");
        (class, schema)
    }

    pub(super) fn answer_to(&self, question: &CallQuestion) -> Option<&Computed> {
        let (_, answer) = self.computed.iter().find(|(asked, _)| asked == question)?;
        Some(answer)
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
        match find(&self.placeholders, name) {
            Some(cause) => cause.clone(),
            None => Arc::new(Unseen::Parameter(name.into())),
        }
    }
}

fn find<'a, T>(sorted: &'a [(Name, T)], name: &str) -> Option<&'a T> {
    let index = sorted.binary_search_by(|(candidate, _)| candidate.as_str().cmp(name)).ok()?;
    Some(&sorted[index].1)
}

/// The values of the constructor's arguments that follow a class name.
pub(crate) fn written_options(function: &ast::FunctionSpec) -> impl Iterator<Item = String> {
    function.arguments.iter().flatten().map(|option| option.value.clone())
}
