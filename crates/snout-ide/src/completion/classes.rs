//! Functions, loaders and storers, and the names that DEFINE gives them.

use snout_analysis::Definition;
use snout_functions::storage::{Storage, storage, storages};
use snout_functions::{function, functions};

use super::{Completion, CompletionKind, Documentation, List};
use crate::Markup;
use crate::place::Role;

/// What the catalogues say of a class.
struct Entry {
    kind: CompletionKind,
    class: &'static str,
    /// The shortest name that finds it.
    name: &'static str,
    signatures: &'static [&'static str],
}

impl List<'_> {
    pub(super) fn functions(&mut self, package: &str) {
        if package.is_empty() {
            self.defined(CompletionKind::Function, |class| storage(class).is_none());
        }
        self.catalogued(function_entries(), package);
        self.user_names(package, CompletionKind::Function);
    }

    pub(super) fn classes(&mut self, role: Role, package: &str) {
        let fits = |storage: &Storage| match role {
            Role::Loader => storage.loads,
            Role::Storer => storage.stores,
            Role::Streamer => storage.streams,
            Role::Any => true,
        };
        if package.is_empty() && role != Role::Any {
            self.defined(CompletionKind::Storage, |class| storage(class).map_or(function(class).is_none(), fits));
        }
        let storages = storages().filter(|storage| fits(storage)).map(|storage| Entry {
            kind: CompletionKind::Storage,
            class: storage.class,
            name: storage.name(),
            signatures: storage.signatures,
        });
        self.catalogued(function_entries().filter(|_| role == Role::Any).chain(storages), package);
        self.user_names(package, if role == Role::Any { CompletionKind::Function } else { CompletionKind::Storage });
    }

    pub(super) fn commands(&mut self) {
        for (name, definition) in self.site.analysis.definitions_before(self.site.definitions_before()) {
            if let Definition::Command(stream) = definition {
                self.out.items.push(Completion::new(CompletionKind::Function, name.as_str()).detail(&stream.command));
            }
        }
    }

    fn defined(&mut self, kind: CompletionKind, fits: impl Fn(&str) -> bool) {
        for (name, definition) in self.site.analysis.definitions_before(self.site.definitions_before()) {
            if let Definition::Function { class, .. } = definition
                && fits(class)
            {
                self.out.items.push(Completion::new(kind, name.as_str()).detail(class.as_str()));
            }
        }
    }

    /// Without a package, every class by its own name. In one, its classes and the packages inside it.
    fn catalogued(&mut self, entries: impl Iterator<Item = Entry>, package: &str) {
        let mut entries: Vec<Entry> = entries.filter(|entry| entry.class.starts_with(package)).collect();
        entries.sort_by_key(|entry| (entry.name.contains('.'), entry.name));
        for entry in entries {
            let inner = entry.class[package.len()..].split_once('.').filter(|_| !package.is_empty());
            if let Some((inner, _)) = inner {
                if !self.out.items.iter().any(|item| item.label == inner) {
                    self.out.items.push(Completion::new(CompletionKind::Package, inner));
                }
                continue;
            }
            let label = entry.class.rsplit('.').next().unwrap_or(entry.class);
            let insert = (package.is_empty() && entry.name != label).then(|| entry.name.to_owned());
            self.out.items.push(Completion {
                insert,
                ty: entry.signatures.first().and_then(|form| super::fit::keyword_of(form.rsplit_once("-> ")?.1)),
                detail: entry.signatures.first().map(|signature| signature.to_string()),
                documentation: Some(Documentation::Topic(entry.class)),
                ..Completion::new(entry.kind, label)
            });
        }
    }
}

/// A class that must be written with its package begins with that.
pub(super) fn page(class: &str) -> Option<Markup> {
    let of_storage = || storage(class).map(|storage| (storage.class, storage.name(), storage.documentation));
    let found = function(class).map(|function| (function.class, function.name(), function.documentation));
    // A keyword such as `IN` may be spelt like a function's short name.
    let (_, name, documentation) = found.or_else(of_storage).filter(|(full, ..)| *full == class)?;
    let mut page = Markup::default();
    if name.contains('.') {
        page.name(name);
    }
    page.documentation(documentation);
    Some(page)
}

fn function_entries() -> impl Iterator<Item = Entry> {
    functions().filter(|function| function.listed).map(|function| Entry {
        kind: CompletionKind::Function,
        class: function.class,
        name: function.name(),
        signatures: function.signatures,
    })
}
