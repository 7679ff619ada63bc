//! What the statements so far have defined, and the part of it that the next statement needs.

mod classes;
mod history;
mod loaders;
mod patched_loaders;
mod releases;
mod search;
mod user_code;

use std::sync::Arc;

pub(crate) use history::History;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use snout_data::{Name, Schema, Unseen};
use snout_plan::{NodeId, StorageCall, Stream};
use snout_syntax::{MappedText, Span, ast};
pub(crate) use user_code::{Contents, Registered, UserCode, split};
pub use user_code::{UserFunction, UserName};

use crate::analysis::Linked;
use crate::infer::{Inputs, Relation, Slot, StoredSchema};
use crate::statement::Uses;
use crate::{Answer, Settings};

#[derive(Debug, Default)]
pub(crate) struct Environment {
    pub settings: Settings,
    /// The script's is the first. `exec`, and the body of a macro that nothing calls, have their own.
    pub namespaces: Vec<Namespace>,
    pub definitions: History<Definition>,
    pub properties: History<Name>,
    pub user_code: UserCode,
    /// Placeholders that stand for something other than an unset parameter.
    pub placeholders: FxHashMap<Name, Arc<Unseen>>,
}

#[derive(Debug, Default)]
pub(crate) struct Namespace {
    pub aliases: History<Alias>,
    pub macros: History<Arc<Macro>>,
    /// From this statement on, something that we cannot see may have defined any alias, function or macro.
    pub open: Option<(usize, Arc<Unseen>)>,
    /// An alias has a placeholder in its name, and so may be any alias.
    pub open_aliases: Option<Arc<Unseen>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Alias {
    pub node: NodeId,
    /// The script itself defines it, unlike `@`, a macro's own alias, or one that is only used.
    pub is_listed: bool,
}

/// What a DEFINE gives a name to.
#[derive(Clone, Debug)]
pub enum Definition {
    Function { class: Name, options: Arc<[String]> },
    Command(Arc<Stream>),
    Unreadable(Arc<Unseen>),
}

#[derive(Debug)]
pub struct Macro {
    pub name: Name,
    /// Where its name is written in the DEFINE.
    pub at: Span,
    pub parameters: Vec<Name>,
    pub results: Vec<Name>,
    pub body: MappedText,
}

/// The point just before a statement.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub namespace: usize,
    pub statement: usize,
}

/// Looks up the schema that is kept with a LOAD's data.
pub(crate) type AskSchema<'a> = dyn FnMut(&ast::Quoted, StorageCall) -> Option<Answer> + 'a;

impl Environment {
    pub(crate) fn alias(&self, name: &str, at: Moment) -> Option<Alias> {
        self.namespaces[at.namespace].aliases.before(name, at.statement).copied()
    }

    pub(crate) fn aliases(&self, at: Moment) -> Vec<(Name, NodeId)> {
        let all = self.namespaces[at.namespace].aliases.all_before(at.statement);
        all.filter(|(_, alias)| alias.is_listed).map(|(name, alias)| (name.clone(), alias.node)).collect()
    }

    /// The cause, if something unseen before this moment may have defined any alias, function or macro.
    pub(crate) fn open(&self, at: Moment) -> Option<&Arc<Unseen>> {
        let (since, cause) = self.namespaces[at.namespace].open.as_ref()?;
        (*since < at.statement).then_some(cause)
    }

    pub(crate) fn property(&self, key: &str, at: Moment) -> Option<&str> {
        match self.properties.before(key, at.statement) {
            Some(value) => Some(value),
            None => self.settings.properties.get(key).map(String::as_str),
        }
    }

    /// Why a text cannot be seen, if it holds a placeholder.
    pub(crate) fn placeholder(&self, text: &str) -> Option<Arc<Unseen>> {
        Some(self.cause_of_placeholder(ast::placeholder_in(text)?))
    }

    pub(crate) fn cause_of_placeholder(&self, name: &str) -> Arc<Unseen> {
        match self.placeholders.get(name) {
            Some(cause) => cause.clone(),
            None => Arc::new(Unseen::Parameter(name.into())),
        }
    }

    /// A statement's inputs, and the node in each of their slots. An input that is not defined has none.
    pub(crate) fn inputs(
        &self,
        uses: &Uses,
        at: Moment,
        nodes: &[Linked],
        ask: &mut AskSchema<'_>,
    ) -> (Inputs, SmallVec<[Option<NodeId>; 4]>) {
        let mut inputs = Inputs { release: self.settings.release, open: self.open(at).cloned(), ..Inputs::default() };
        let slots = self.add_relations(uses, at, nodes, &mut inputs);
        for name in &uses.classes {
            inputs.classes.push((name.text.clone(), self.in_release(self.class(&name.text, at), at)));
        }
        for name in &uses.commands {
            match self.definitions.before(name, at.statement) {
                Some(Definition::Command(command)) => inputs.commands.push((name.clone(), command.clone())),
                Some(Definition::Unreadable(cause)) => inputs.open = Some(cause.clone()),
                _ => {}
            }
        }
        for (path, using) in &uses.loads {
            let (class, stored) = self.loader(path, using.as_ref(), at, ask);
            inputs.loads.push((path.range, self.in_release(class, at), stored));
        }
        if uses.default_storer {
            inputs.default_storer = Some(self.default_storer(at));
        }
        if !self.placeholders.is_empty() {
            inputs.placeholders = self.placeholders_in(uses, &inputs);
        }
        (inputs, slots)
    }

    /// Gives a slot to each relation that a statement names, and returns the node in each slot.
    fn add_relations(
        &self,
        uses: &Uses,
        at: Moment,
        nodes: &[Linked],
        inputs: &mut Inputs,
    ) -> SmallVec<[Option<NodeId>; 4]> {
        let mut slots: SmallVec<[Option<NodeId>; 4]> = SmallVec::new();
        for (name, required_at) in &uses.relations {
            let (node, relation) = match self.alias(name, at) {
                Some(Alias { node, .. }) => {
                    if let Some(shared) = slots.iter().position(|known| *known == Some(node)) {
                        inputs.aliases.push((name.clone(), Slot(shared)));
                        continue;
                    }
                    (Some(node), nodes[node.0 as usize].relation.clone())
                }
                None if required_at.is_some() => {
                    let schema = Some(Schema::unseen(self.why_unbound(name, at)));
                    (None, Relation { name: name.clone(), schema, early: None })
                }
                None => continue,
            };
            inputs.aliases.push((name.clone(), Slot(slots.len())));
            inputs.relations.push(relation);
            slots.push(node);
        }
        slots
    }

    /// The entries of [`Environment::placeholders`] that a statement can meet, in its own text or in its inputs.
    fn placeholders_in(&self, uses: &Uses, inputs: &Inputs) -> Vec<(Name, Arc<Unseen>)> {
        let mut texts: Vec<&str> = inputs.relations.iter().map(|relation| relation.name.as_str()).collect();
        for (_, class) in &inputs.classes {
            texts.push(&class.name);
            texts.extend(class.options.as_deref().unwrap_or_default().iter().map(String::as_str));
        }
        for (.., stored) in &inputs.loads {
            if let StoredSchema::Written(text) = stored {
                texts.push(text);
            }
        }
        let mut found = Vec::new();
        for name in texts.into_iter().filter_map(ast::placeholder_in).chain(uses.placeholders.iter().map(Name::as_str))
        {
            if let Some((name, cause)) = self.placeholders.get_key_value(name) {
                found.push((name.clone(), cause.clone()));
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// What may have defined an alias whose definition has not been seen, or else [`Unseen::Mistake`].
    pub(crate) fn why_unbound(&self, alias: &str, at: Moment) -> Arc<Unseen> {
        if let Some(cause) = self.placeholder(alias) {
            return cause;
        }
        match self.open(at).or(self.namespaces[at.namespace].open_aliases.as_ref()) {
            Some(cause) => cause.clone(),
            None => Arc::new(Unseen::Mistake),
        }
    }
}
