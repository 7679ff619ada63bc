//! The arguments that the calls of loaders, storers and STREAM have in common.

use snout_functions::storage::Storage;
use snout_functions::storage::options::field_delimiter;
use snout_plan::{Class, StorageCall, TextRole};

use crate::Blocker;
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::Py;

/// The arguments of a helper. An option that has its default value is left out.
pub(super) struct Arguments(pub Vec<Py>);

impl Arguments {
    pub(super) fn keyword(&mut self, name: &str, value: Py) {
        self.0.push(Py::keyword(name, value));
    }

    pub(super) fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.keyword(name, Py::bool(true));
        }
    }

    pub(super) fn text(&mut self, name: &str, text: Option<&str>) {
        if let Some(text) = text {
            self.keyword(name, Py::str(text));
        }
    }

    pub(super) fn texts(&mut self, name: &str, texts: &[String]) {
        if !texts.is_empty() {
            self.keyword(name, Py::list(texts.iter().map(Py::str)));
        }
    }

    pub(super) fn byte(&mut self, name: &str, byte: u8, default: u8) {
        if byte != default {
            self.keyword(name, Py::str(char::from(byte)));
        }
    }

    /// The delimiter that the option of a loader or storer spells, which may come from the job's arguments.
    pub(super) fn delimiter(
        &mut self,
        cx: &mut Context<'_>,
        call: &StorageCall,
        role: TextRole,
        default: u8,
    ) -> Result<()> {
        let (TextRole::LoaderOption(index) | TextRole::StorerOption(index)) = role else { return Ok(()) };
        let Some(written) = call.options.get(index) else { return Ok(()) };
        match cx.argument(role) {
            Some(argument) => self.keyword("delimiter", argument),
            None => self.byte("delimiter", valid(call, field_delimiter(written))?, default),
        }
        Ok(())
    }
}

/// The path of the current LOAD or STORE. The helpers resolve it in the folder that the last `cd` has moved to.
pub(super) fn path(cx: &mut Context<'_>, role: TextRole, path: &str) -> Result<Py> {
    if let (Some(node), Some(step)) = (cx.current_node(), cx.plan.steps.get(cx.step))
        && node.origin.folder != step.origin.folder
        && !(path.starts_with('/') || path.contains("://"))
    {
        let refusal = Refusal::new(Blocker::Command("cd".into()), "a `cd` comes between this statement and its job");
        return Err(refusal.note("write the path from the root, or move the `cd`"));
    }
    Ok(cx.text(role, path))
}

/// The class of a call, if it comes with Pig.
pub(super) fn bundled(call: &StorageCall) -> Result<&'static Storage> {
    match call.class {
        Class::Bundled(class) => Ok(class),
        Class::User(_) => Err(untranslated(call)),
    }
}

pub(super) fn untranslated(call: &StorageCall) -> Refusal {
    Refusal::of(blocker(call))
}

/// Refuses a call for a cause that goes on from the class's name.
pub(super) fn refusal(call: &StorageCall, cause: &str) -> Refusal {
    Refusal::new(blocker(call), format!("{} {cause}", blocker(call)))
}

/// The options of a call, or the reason why Pig would not accept them.
pub(super) fn valid<T>(call: &StorageCall, options: std::result::Result<T, String>) -> Result<T> {
    options.map_err(|message| Refusal::new(blocker(call), message))
}

pub(super) fn option(call: &StorageCall, index: usize) -> &str {
    call.options.get(index).map_or("", String::as_str)
}

fn blocker(call: &StorageCall) -> Blocker {
    Blocker::Storage(match &call.class {
        Class::Bundled(class) => class.simple_name().to_owned(),
        Class::User(name) => name.to_string(),
    })
}
