//! The jars and script files that a script has registered, and the functions and classes in them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::Name;
use snout_plan::Registration;
use snout_signatures::{JavaClass, Language, Member, ScriptFile, ScriptFunction};
use snout_syntax::ast;

use crate::{Jar, JarContents, LoadedCode, ScriptRegistration};

#[derive(Debug, Default)]
pub(crate) struct UserCode {
    pub registered: Vec<Registered>,
    /// The indexes in `registered` of the files that were found, so that a search passes over the many that
    /// are only on the cluster.
    found: Vec<usize>,
    /// `None` until something needs it.
    pub class_path: Option<Arc<[Jar]>>,
    /// The classes that have been asked for, by their full names.
    pub classes: FxHashMap<Name, Option<Arc<JavaClass>>>,
}

#[derive(Debug)]
pub(crate) struct Registered {
    /// The first statement that can use it.
    pub from: usize,
    pub registration: Registration,
    pub contents: Contents,
}

#[derive(Debug)]
pub(crate) enum Contents {
    Jars(Arc<[Jar]>),
    /// A file and its stamp.
    Script(Arc<ScriptFile>, u64),
    /// It may hold anything.
    Unseen,
    /// Pig refuses the REGISTER, and that has been reported.
    Refused,
}

/// What a name of the user's leads to.
#[derive(Clone, Copy, Debug)]
pub enum UserFunction<'a> {
    Script(&'a ScriptFunction),
    Java(&'a JavaClass),
}

/// What can follow a namespace or package and its dot.
#[derive(Clone, Copy, Debug)]
pub enum UserName<'a> {
    Namespace(&'a str),
    Function(&'a str, &'a ScriptFunction),
    Member(Member<'a>),
}

impl Registered {
    pub(crate) fn namespace(&self) -> &str {
        self.registration.namespace.as_deref().unwrap_or_default()
    }

    pub(crate) fn script(&self) -> Option<&ScriptFile> {
        match &self.contents {
            Contents::Script(file, _) => Some(file),
            _ => None,
        }
    }

    /// Whether the REGISTER statement alone leaves it possible that the file has a function of this name.
    pub(crate) fn has_room_for(&self, name: &str) -> bool {
        match self.registration.language {
            None => !self.registration.is_piggybank(),
            Some(_) => ast::placeholder_in(self.namespace()).is_some() || self.namespace() == split(name).0,
        }
    }
}

/// A name's namespace or package, which may be empty, and its last part.
pub(crate) fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

impl UserCode {
    pub(crate) fn register(&mut self, registered: Registered) {
        if matches!(registered.contents, Contents::Jars(_) | Contents::Script(..)) {
            self.found.push(self.registered.len());
        }
        self.registered.push(registered);
    }

    pub(crate) fn before(&self, statement: usize) -> &[Registered] {
        &self.registered[..self.registered.partition_point(|registered| registered.from <= statement)]
    }

    pub(crate) fn found_before(&self, statement: usize) -> impl DoubleEndedIterator<Item = &Registered> + Clone {
        let count = self.found.partition_point(|index| self.registered[*index].from <= statement);
        self.found[..count].iter().map(|index| &self.registered[*index])
    }

    pub(crate) fn registered_jars(&self, statement: usize) -> impl Iterator<Item = &Jar> {
        self.found_before(statement).flat_map(|registered| match &registered.contents {
            Contents::Jars(jars) => &jars[..],
            _ => &[],
        })
    }

    /// In the order in which Java searches them.
    pub(crate) fn jars(&self, statement: usize) -> impl Iterator<Item = &Jar> {
        self.class_path.iter().flat_map(|jars| jars.iter()).chain(self.registered_jars(statement))
    }

    pub(crate) fn holds_class(&self, class: &str, statement: usize) -> bool {
        self.jars(statement).filter_map(Jar::classes).any(|names| names.position(class).is_some())
    }

    /// The files whose functions a namespace holds, in order of precedence.
    ///
    /// Jython and JRuby each load all their files into one interpreter, so a namespace also gets the functions of
    /// earlier files. See the conformance case udf-signatures/jython-namespace-holds-earlier-files.
    pub(crate) fn scripts_in(&self, namespace: &str, statement: usize) -> impl Iterator<Item = &ScriptFile> {
        let mut shared = Vec::new();
        self.found_before(statement).rev().filter_map(move |registered| {
            let (file, is_own) = (registered.script()?, registered.namespace() == namespace);
            if is_own && matches!(file.language, Language::Jython | Language::Ruby) {
                shared.push(file.language);
            }
            (is_own || shared.contains(&file.language)).then_some(file)
        })
    }

    pub(crate) fn script_function(&self, name: &str, statement: usize) -> Option<&ScriptFunction> {
        let (namespace, own) = split(name);
        self.scripts_in(namespace, statement).find_map(|file| file.functions.get(own))
    }

    pub(crate) fn function(&self, name: &str, statement: usize) -> Option<UserFunction<'_>> {
        if let Some(function) = self.script_function(name, statement) {
            return Some(UserFunction::Script(function));
        }
        self.classes.get(name)?.as_deref().map(UserFunction::Java)
    }

    pub(crate) fn names_in(&self, parent: &str, statement: usize) -> Vec<UserName<'_>> {
        let mut names = Vec::new();
        for registered in self.before(statement) {
            if parent.is_empty() && !registered.namespace().is_empty() {
                names.push(UserName::Namespace(registered.namespace()));
            }
        }
        for file in self.scripts_in(parent, statement) {
            for (name, function) in &file.functions {
                if function.is_certain {
                    names.push(UserName::Function(name, function));
                }
            }
        }
        for classes in self.jars(statement).filter_map(Jar::classes) {
            names.extend(classes.members(parent).map(UserName::Member));
        }
        names.sort_by_key(UserName::text);
        names.dedup_by_key(|name| name.text());
        names
    }

    /// Whether we have all the code that Pig would have.
    pub(crate) fn is_complete(&self, statement: usize) -> bool {
        let is_unseen =
            |found: &Registered| matches!(found.contents, Contents::Unseen) && !found.registration.is_piggybank();
        !self.before(statement).iter().any(is_unseen) && !self.has_unread_jar(statement)
    }

    pub(crate) fn has_unread_jar(&self, statement: usize) -> bool {
        self.jars(statement).any(|jar| matches!(jar.contents, JarContents::Unread(_)))
    }

    /// What a host must load to answer a question here. `None` until the class path is known, and after a REGISTER
    /// that Pig refuses.
    pub(crate) fn code(&self, statement: usize) -> Option<LoadedCode> {
        let mut scripts = Vec::new();
        for Registered { registration, contents, .. } in self.before(statement) {
            match (contents, &registration.language) {
                (Contents::Refused, _) => return None,
                (Contents::Script(file, stamp), Some(language)) => scripts.push(ScriptRegistration {
                    path: file.source.path.clone(),
                    language: language.clone(),
                    namespace: registration.namespace.clone(),
                    stamp: *stamp,
                }),
                _ => {}
            }
        }
        Some(LoadedCode {
            class_path: self.class_path.clone()?,
            jars: self.registered_jars(statement).cloned().collect(),
            scripts,
        })
    }
}

impl<'a> UserName<'a> {
    pub fn text(&self) -> &'a str {
        match *self {
            UserName::Namespace(name) | UserName::Function(name, _) => name,
            UserName::Member(member) => member.name(),
        }
    }
}
