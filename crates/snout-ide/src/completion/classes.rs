//! Functions, loaders and storers, and the names that DEFINE gives them.

use snout_analysis::Definition;
use snout_functions::releases::has_class;
use snout_functions::storage::{Storage, storage, storages};
use snout_functions::{function, functions};

use super::{Completion, CompletionBuilder, CompletionKind, Documentation};
use crate::Markup;
use crate::expected::ClassRole;

/// What the catalogues of functions and loaders say of a class.
struct CataloguedClass {
    kind: CompletionKind,
    class: &'static str,
    /// The shortest name that finds the class in a script.
    name: &'static str,
    signatures: &'static [&'static str],
}

impl CompletionBuilder<'_> {
    pub(super) fn functions(&mut self, package: &str) {
        if package.is_empty() {
            self.defined(CompletionKind::Function, |class| storage(class).is_none());
        }
        self.catalogued(catalogued_functions(), package);
        self.user_names(package, CompletionKind::Function);
    }

    pub(super) fn classes(&mut self, role: ClassRole, package: &str) {
        let is_define = role == ClassRole::Any;
        if package.is_empty() && !is_define {
            self.defined(CompletionKind::Storage, |class| match storage(class) {
                Some(storage) => plays(storage, role),
                None => function(class).is_none(),
            });
        }
        let mut classes = if is_define { catalogued_functions() } else { Vec::new() };
        for storage in storages() {
            if plays(storage, role) {
                classes.push(CataloguedClass {
                    kind: CompletionKind::Storage,
                    class: storage.class,
                    name: storage.name(),
                    signatures: storage.signatures,
                });
            }
        }
        self.catalogued(classes, package);
        self.user_names(package, if is_define { CompletionKind::Function } else { CompletionKind::Storage });
    }

    pub(super) fn commands(&mut self) {
        for (name, definition) in self.cursor.analysis.definitions_before(self.cursor.definitions_before()) {
            if let Definition::Command(stream) = definition {
                self.out.items.push(Completion::new(CompletionKind::Function, name.as_str()).detail(&stream.command));
            }
        }
    }

    fn defined(&mut self, kind: CompletionKind, fits: impl Fn(&str) -> bool) {
        for (name, definition) in self.cursor.analysis.definitions_before(self.cursor.definitions_before()) {
            if let Definition::Function { class, .. } = definition
                && fits(class)
            {
                self.out.items.push(Completion::new(kind, name.as_str()).detail(class.as_str()));
            }
        }
    }

    /// Without a package, this lists every class by its own name. With one, it lists that package's classes and the
    /// packages inside it.
    fn catalogued(&mut self, mut classes: Vec<CataloguedClass>, package: &str) {
        classes.retain(|class| has_class(self.cursor.analysis.release(), class.class));
        classes.sort_by_key(|class| (class.name.contains('.'), class.name));
        for class in classes {
            let Some(rest) = class.class.strip_prefix(package) else { continue };
            if !package.is_empty()
                && let Some((inner_package, _)) = rest.split_once('.')
            {
                if !self.has_label(inner_package) {
                    self.out.items.push(Completion::new(CompletionKind::Package, inner_package));
                }
                continue;
            }
            let label = rest.rsplit('.').next().unwrap_or(rest);
            let mut item = Completion::new(class.kind, label);
            item.documentation = Some(Documentation::Topic(class.class));
            if package.is_empty() && class.name != label {
                item.insert = Some(class.name.to_owned());
            }
            if let Some(signature) = class.signatures.first() {
                item.detail = Some(signature.to_string());
                if let Some((_, result)) = signature.rsplit_once("-> ") {
                    item.ty = super::fit::keyword_of(result);
                }
            }
            self.out.items.push(item);
        }
    }
}

/// The page of a class, given its full name. The page starts with the package if a script must write that.
pub(super) fn page(class: &str) -> Option<Markup> {
    let (full_name, name, documentation) = match function(class) {
        Some(function) => (function.class, function.name(), function.documentation),
        None => {
            let storage = storage(class)?;
            (storage.class, storage.name(), storage.documentation)
        }
    };
    // A keyword such as `IN` may be spelled like a function's short name.
    if full_name != class {
        return None;
    }
    let mut page = Markup::default();
    if name.contains('.') {
        page.name(name);
    }
    page.documentation(documentation);
    Some(page)
}

fn plays(storage: &Storage, role: ClassRole) -> bool {
    match role {
        ClassRole::Loader => storage.loads,
        ClassRole::Storer => storage.stores,
        ClassRole::Streamer => storage.streams,
        ClassRole::Any => true,
    }
}

fn catalogued_functions() -> Vec<CataloguedClass> {
    let mut classes = Vec::new();
    for function in functions() {
        if function.listed {
            classes.push(CataloguedClass {
                kind: CompletionKind::Function,
                class: function.class,
                name: function.name(),
                signatures: function.signatures,
            });
        }
    }
    classes
}
