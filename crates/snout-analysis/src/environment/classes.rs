//! Finds the class behind the name of a function, loader or storer.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;
use snout_data::Name;
use snout_functions::storage::{PIG_STORAGE, Storage, storage, storages};
use snout_functions::{Function, function, functions, is_bundled_class};
use snout_signatures::{DeclaredOutput, JavaClass};
use snout_syntax::{Dialect, ast, parse_statement};

use super::{Contents, Definition, Environment, Moment, Registered, split};
use crate::infer::{Class, ClassKind, written_options};
use crate::{JarContents, Replaced};

const UNSEEN: ClassKind = ClassKind::Unseen { result: None };

impl Environment {
    pub(crate) fn class(&self, written: &Name, at: Moment) -> Class {
        if let Some(replacement) = self.replaced_class(written, at) {
            return replacement;
        }
        match self.definitions.before(written, at.statement) {
            Some(Definition::Function { class: defined, options }) => {
                // A DEFINE may name an earlier one. See the conformance case validators/define-of-a-define.
                let (class, options) = match self.definitions.before(defined, at.statement) {
                    Some(Definition::Function { class, options }) if bundled(defined).is_none() => (class, options),
                    _ => (defined, options),
                };
                self.find(class, Some(options.clone()), at)
            }
            Some(Definition::Unreadable(_)) => plain_class(written.clone(), UNSEEN),
            _ => self.find(written, None, at),
        }
    }

    /// What a test puts in the place of a name, or of the class that the name is DEFINEd as.
    fn replaced_class(&self, written: &Name, at: Moment) -> Option<Class> {
        let Replaced { classes, results, .. } = &self.settings.replaced;
        if classes.is_empty() && results.is_empty() {
            return None;
        }
        let defined = match self.definitions.before(written, at.statement) {
            Some(Definition::Function { class, .. }) => Some(class),
            _ => None,
        };
        for name in [written].into_iter().chain(defined) {
            if let Some(result) = results.get(name) {
                return Some(plain_class(name.clone(), with_declared_result(result)));
            }
            if let Some(replacement) = classes.get(name) {
                return Some(self.class_in_text(replacement, at));
            }
        }
        None
    }

    pub(crate) fn default_storer(&self, at: Moment) -> Class {
        self.default_class("pig.default.store.func", at)
    }

    /// PigStorage, unless a property names another class, perhaps with arguments.
    pub(super) fn default_class(&self, property: &str, at: Moment) -> Class {
        match self.property(property, at) {
            Some(spec) => self.class_in_text(spec, at),
            None => self.find(&PIG_STORAGE.name().into(), None, at),
        }
    }

    /// A class with its options, given as text such as `PigStorage(',')`.
    fn class_in_text(&self, spec: &str, at: Moment) -> Class {
        match parse_statement(&format!("DEFINE default {spec};"), Dialect::Grunt).statement {
            ast::Statement::Define { definition: ast::Definition::Function(spec), .. } => {
                self.find(&spec.name.text, Some(written_options(&spec).collect()), at)
            }
            _ => plain_class(spec.into(), UNSEEN),
        }
    }

    /// Looks for a class in the order in which Pig does: in scripts, among its own classes, and then in jars.
    fn find(&self, name: &Name, options: Option<Arc<[String]>>, at: Moment) -> Class {
        let found = |name: &Name, kind| Class { name: name.clone(), options: options.clone(), kind, search: None };
        let script = self.user_code.script_function(name, at.statement);
        if let Some(result) = self.settings.declared.functions.get(name.as_str()) {
            return found(name, with_declared_result(result));
        }
        if let Some(function) = script
            && function.is_certain
        {
            return found(name, ClassKind::Script(function.output.clone()));
        }
        if let Some(kind) = self.full_names(name).find_map(|name| bundled(&name)) {
            let is_missing = matches!(kind, ClassKind::Storage(storage) if self.lacks_jar_of(storage, name, at));
            return found(name, if is_missing { ClassKind::Missing } else { kind });
        }
        if let Some(full) = self.class_in_jars(name, at) {
            return found(&full, self.user_code.classes.get(&full).cloned().flatten().map_or(UNSEEN, ClassKind::Java));
        }
        if script.is_some() || self.user_code.scripts_in(split(name).0, at.statement).any(|file| file.is_open) {
            return found(name, ClassKind::Script(DeclaredOutput::Computed));
        }
        if self.user_code.has_unread_jar(at.statement) && !is_misspelt_built_in(name) {
            return found(name, ClassKind::Java(Arc::new(JavaClass::unseen(name.clone()))));
        }
        if ast::placeholder_in(name).is_some() || self.settings.declared.loaders.contains_key(name.as_str()) {
            return found(name, UNSEEN);
        }
        if self.may_exist(name, at) {
            let search = if self.has_unseen_supplier(name, at) {
                self.search_for_typo(name, at)
            } else {
                self.search_despite_imports(name, at)
            };
            return Class { search: search.map(Arc::new), ..found(name, UNSEEN) };
        }
        // The cluster's own class path may hold any package.
        let kind = if name.contains('.') && !self.settings.strict { UNSEEN } else { ClassKind::Missing };
        Class { search: self.search(name, at).map(Arc::new), ..found(name, kind) }
    }

    /// Whether a loader that snout knows, but that does not come with Pig, is certain to be absent.
    fn lacks_jar_of(&self, storage: &Storage, name: &Name, at: Moment) -> bool {
        !storage.bundled
            && !self.settings.known_storage_is_present
            && !self.may_exist(name, at)
            && self.class_in_jars(name, at).is_none()
    }

    /// The name as it is, and then in each package of `udf.import.list`.
    fn full_names(&self, class: &Name) -> impl Iterator<Item = Name> {
        // Pig reads this property at start-up, so a SET of it changes nothing.
        // See the conformance case udf-java/import-list-by-set-comes-too-late.
        let imports = self.settings.properties.get("udf.import.list").into_iter().flat_map(|list| list.split(':'));
        let imported = imports.map(move |package| format!("{}.{class}", package.trim_end_matches('.')).into());
        std::iter::once(class.clone()).chain(imported)
    }

    pub(crate) fn class_in_jars(&self, class: &Name, at: Moment) -> Option<Name> {
        self.full_names(class).find(|name| self.user_code.holds_class(name, at.statement))
    }

    /// Whether something that we cannot look into may hold a class that does not come with Pig.
    fn may_exist(&self, class: &str, at: Moment) -> bool {
        let strict = self.settings.strict;
        if ast::placeholder_in(class).is_some() || class.contains('.') && !strict && bundled(class).is_some() {
            return true;
        }
        if !strict && is_misspelt_built_in(class) {
            // A script's functions are often in lower case, and a Java class is rarely named like a built-in.
            return self.suppliers(class, at).any(|registered| registered.registration.language.is_some());
        }
        self.has_unseen_supplier(class, at) || self.property("udf.import.list", at).is_some() && !strict
    }

    /// Whether the script itself brings in code that we cannot look into, and that may hold a class.
    fn has_unseen_supplier(&self, class: &str, at: Moment) -> bool {
        let is_set = |property| self.properties.before(property, at.statement).is_some();
        self.suppliers(class, at).next().is_some()
            || self.open(at).is_some()
            || is_set("pig.additional.jars")
            || is_set("pig.additional.jars.uris")
    }

    fn suppliers(&self, class: &str, at: Moment) -> impl Iterator<Item = &Registered> {
        self.user_code.before(at.statement).iter().filter(move |code| may_supply(code, class, self.settings.strict))
    }
}

fn plain_class(name: Name, kind: ClassKind) -> Class {
    Class { name, options: None, kind, search: None }
}

fn with_declared_result(result: &str) -> ClassKind {
    ClassKind::Unseen { result: Some(result.into()) }
}

/// Whether registered code that snout cannot look into may hold a class.
fn may_supply(registered: &Registered, class: &str, is_strict: bool) -> bool {
    match &registered.contents {
        Contents::Unseen | Contents::Refused => registered.has_room_for(class),
        // A jar that is corrupt here, as a pointer from Git LFS is, may be whole where the script runs.
        Contents::Jars(jars) => !is_strict && jars.iter().any(|jar| matches!(jar.contents, JarContents::Corrupt(_))),
        Contents::Script(..) => false,
    }
}

fn bundled(class: &str) -> Option<ClassKind> {
    if let Some(function) = function(class) {
        return Some(ClassKind::Function(function));
    }
    if let Some(storage) = storage(class) {
        return Some(ClassKind::Storage(storage));
    }
    is_bundled_class(class).then_some(ClassKind::Other)
}

/// Whether a name is that of a built-in, if case is ignored.
fn is_misspelt_built_in(class: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        functions().map(Function::name).chain(storages().map(Storage::name)).map(str::to_ascii_lowercase).collect()
    });
    NAMES.contains(&class.to_ascii_lowercase())
}
