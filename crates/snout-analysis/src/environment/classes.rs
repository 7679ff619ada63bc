//! Finds the class behind a function's name, and the schema that a loader has of its own.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;
use snout_data::{Name, Unseen};
use snout_functions::storage::{OwnSchema, PIG_STORAGE, Storage, storage, storages};
use snout_functions::{Function, function, functions, is_bundled_class};
use snout_plan::StorageCall;
use snout_signatures::{JavaClass, Output, Role};
use snout_syntax::ast::{self, FunctionSpec, Quoted};
use snout_syntax::{Dialect, parse_statement};

use super::{AskSchema, Contents, Definition, Environment, Moment, split};
use crate::infer::{Class, ClassKind, Search, StoredSchema, WhyNoSchema};
use crate::wording::nearest;
use crate::{Answer, JarContents, Replaced};

const UNSEEN: ClassKind = ClassKind::Unseen { result: None };

/// How many classes of one package are compared with a misspelt name.
const SEARCHED_CLASSES: usize = 500;

impl Environment {
    pub(crate) fn class(&self, written: &Name, at: Moment) -> Class {
        if let Some(replacement) = self.replaced_class(written, at) {
            return replacement;
        }
        match self.definitions.before(written, at.statement) {
            Some(Definition::Function { class: defined, options }) => {
                // A DEFINE may name an earlier one.
                let (class, options) = match self.definitions.before(defined, at.statement) {
                    Some(Definition::Function { class, options }) if bundled(defined).is_none() => (class, options),
                    _ => (defined, options),
                };
                self.find(class, Some(options.clone()), at)
            }
            Some(Definition::Unreadable(_)) => {
                Class { name: written.clone(), options: None, kind: UNSEEN, search: None }
            }
            _ => self.find(written, None, at),
        }
    }

    fn replaced_class(&self, written: &Name, at: Moment) -> Option<Class> {
        let Replaced { classes, results, .. } = &self.settings.replaced;
        if classes.is_empty() && results.is_empty() {
            return None;
        }
        let defined = match self.definitions.before(written, at.statement) {
            Some(Definition::Function { class, .. }) => Some(class),
            _ => None,
        };
        [written].into_iter().chain(defined).find_map(|name| {
            let with_result = |result: &String| {
                let kind = ClassKind::Unseen { result: Some(result.as_str().into()) };
                Class { name: name.clone(), options: None, kind, search: None }
            };
            results.get(name).map(with_result).or_else(|| Some(self.class_in_text(classes.get(name)?, at)))
        })
    }

    pub(crate) fn default_storer(&self, at: Moment) -> Class {
        self.default_class("pig.default.store.func", at)
    }

    /// PigStorage, unless a property names another class, perhaps with arguments.
    fn default_class(&self, property: &str, at: Moment) -> Class {
        match self.property(property, at) {
            Some(spec) => self.class_in_text(spec, at),
            None => self.find(&PIG_STORAGE.name().into(), None, at),
        }
    }

    fn class_in_text(&self, spec: &str, at: Moment) -> Class {
        match parse_statement(&format!("DEFINE default {spec};"), Dialect::Grunt).statement {
            ast::Statement::Define { definition: ast::Definition::Function(spec), .. } => {
                let options = spec.arguments.into_iter().flatten().map(|option| option.value).collect();
                self.find(&spec.name.text, Some(options), at)
            }
            _ => Class { name: spec.into(), options: None, kind: UNSEEN, search: None },
        }
    }

    fn find(&self, name: &Name, options: Option<Arc<[String]>>, at: Moment) -> Class {
        let found = |name: &Name, kind| Class { name: name.clone(), options: options.clone(), kind, search: None };
        let script = self.user_code.script_function(name, at.statement);
        if let Some(result) = self.settings.declared.functions.get(name.as_str()) {
            return found(name, ClassKind::Unseen { result: Some(result.as_str().into()) });
        }
        if let Some(function) = script.filter(|function| function.is_certain) {
            return found(name, ClassKind::Script(function.output.clone()));
        }
        let in_jars = || self.class_in_jars(name, at);
        match self.full_names(name).find_map(|name| bundled(&name)) {
            Some(ClassKind::Storage(storage))
                if !storage.bundled
                    && !self.settings.known_storage_is_present
                    && !self.may_exist(name, at)
                    && in_jars().is_none() =>
            {
                return found(name, ClassKind::Missing);
            }
            Some(kind) => return found(name, kind),
            None => {}
        }
        if let Some(full) = in_jars() {
            return found(&full, self.user_code.classes.get(&full).cloned().flatten().map_or(UNSEEN, ClassKind::Java));
        }
        if script.is_some() || self.user_code.scripts_in(split(name).0, at.statement).any(|file| file.is_open) {
            return found(name, ClassKind::Script(Output::Computed));
        }
        if self.user_code.has_unread_jar(at.statement) && !is_misspelt_built_in(name) {
            return found(name, ClassKind::Java(Arc::new(JavaClass::unknown(name.clone()))));
        }
        if self.may_exist(name, at) || self.settings.declared.loaders.contains_key(name.as_str()) {
            return found(name, UNSEEN);
        }
        // The cluster's own class path may hold any package.
        let kind = if name.contains('.') && !self.settings.strict { UNSEEN } else { ClassKind::Missing };
        Class { search: self.search(name, at).map(Arc::new), ..found(name, kind) }
    }

    /// The name as it is, and then in each package of `udf.import.list`.
    fn full_names(&self, class: &Name) -> impl Iterator<Item = Name> {
        // Pig reads this property at start-up, so a SET of it changes nothing.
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
        let mut suppliers =
            self.user_code.before(at.statement).iter().filter(|registered| match &registered.contents {
                Contents::Unseen | Contents::Refused => registered.has_room_for(class),
                // A jar that is corrupt here, as a pointer from Git LFS is, may be whole where the script runs.
                Contents::Jars(jars) => {
                    !strict && jars.iter().any(|jar| matches!(jar.contents, JarContents::Corrupt(_)))
                }
                Contents::Script(..) => false,
            });
        if !strict && is_misspelt_built_in(class) {
            // A script's functions are often in lower case, and a Java class is rarely named like a built-in.
            return suppliers.any(|registered| registered.registration.language.is_some());
        }
        let is_set = |property| self.properties.before(property, at.statement).is_some();
        suppliers.next().is_some()
            || self.open(at).is_some()
            || is_set("pig.additional.jars")
            || is_set("pig.additional.jars.uris")
            || self.property("udf.import.list", at).is_some() && !strict
    }

    /// What the registered files have to say of a name that none of them holds.
    fn search(&self, name: &str, at: Moment) -> Option<Search> {
        let (parent, own) = split(name);
        let qualified = |parent: &str, own: &str| Name::from([parent, own].join(".").trim_start_matches('.'));
        let too_late =
            self.properties.before("udf.import.list", at.statement).into_iter().flat_map(|list| list.split(':'));
        let mut imported = too_late.map(|package| qualified(package.trim_end_matches('.'), name));
        if let Some(meant) = imported.find(|full| self.user_code.holds_class(full, at.statement)) {
            let outcome = "Pig reads `udf.import.list` at start-up, so its SET comes too late".to_owned();
            return Some(Search { outcome, meant: Some(meant), is_late_import: true });
        }
        let registered = self.user_code.found_before(at.statement);
        let mut scripts = registered.filter_map(|registered| Some((registered, registered.script()?)));
        if let Some((holder, _)) =
            scripts.clone().find(|(_, file)| parent.is_empty() && file.functions.contains_key(own))
        {
            let outcome = format!("`{}` is registered under a namespace", holder.registration.path);
            return Some(Search { outcome, meant: Some(qualified(holder.namespace(), own)), is_late_import: false });
        }
        if let Some((holder, file)) = scripts.rfind(|(registered, _)| registered.namespace() == parent) {
            let meant = nearest(own, file.functions.keys().map(Name::as_str)).map(|meant| qualified(parent, meant));
            let rule = match file.language {
                snout_signatures::Language::StreamingPython => " with an `@outputSchema`",
                _ => "",
            };
            return Some(Search {
                outcome: format!("`{}` has no function `{own}`{rule}", holder.registration.path),
                meant,
                is_late_import: false,
            });
        }
        let mut jars = self.user_code.registered_jars(at.statement).filter_map(|jar| Some((jar, jar.classes()?)));
        jars.find_map(|(jar, classes)| {
            let has_package = !parent.is_empty() && classes.members(parent).next().is_some();
            let neighbours = || classes.members(parent).take(SEARCHED_CLASSES).map(|member| member.name());
            let near = || nearest(own, neighbours()).filter(|_| has_package).map(|meant| qualified(parent, meant));
            let meant = (has_package || parent.is_empty())
                .then(|| classes.namesake(own).map(Name::from))
                .flatten()
                .or_else(near);
            let outcome = format!("`{}` has no class `{name}`", jar.path.file_name().unwrap_or_default().display());
            (has_package || meant.is_some()).then_some(Search { outcome, meant, is_late_import: false })
        })
    }

    pub(crate) fn loader(
        &self,
        path: &Quoted,
        using: Option<&FunctionSpec>,
        at: Moment,
        ask: &mut AskSchema<'_>,
    ) -> (Class, StoredSchema) {
        let class = match using {
            Some(using) => self.class(&using.name.text, at),
            None => self.default_class("pig.default.load.func", at),
        };
        let declared = &self.settings.declared;
        let stored = match (declared.tables.get(&path.value).or(declared.loaders.get(class.name.as_str())), &class.kind)
        {
            (Some(schema), _) => StoredSchema::Written(schema.as_str().into()),
            (None, ClassKind::Storage(storage)) => self.stored_schema(storage, class.options_at(using), path, ask),
            (None, ClassKind::Java(java)) => {
                let can_load = java.may_be(Role::Loader) && java.has_constructor_for(class.options_at(using).len());
                match java.has_own_schema && can_load && java.obstacle.is_none() {
                    true => StoredSchema::Unseen(Arc::new(Unseen::Code(class.name.clone()))),
                    false => StoredSchema::Known(None),
                }
            }
            (None, _) => StoredSchema::Unseen(
                self.placeholder(&class.name).unwrap_or_else(|| Arc::new(Unseen::Loader(class.name.clone()))),
            ),
        };
        (class, stored)
    }

    fn stored_schema(
        &self,
        storage: &'static Storage,
        options: Vec<String>,
        path: &Quoted,
        ask: &mut AskSchema<'_>,
    ) -> StoredSchema {
        let is_required = match storage.own_schema(&options) {
            OwnSchema::None => return StoredSchema::Known(None),
            OwnSchema::Fixed(schema) => return StoredSchema::Known(Some(schema)),
            OwnSchema::Written(text) => return StoredSchema::Written(text.into()),
            OwnSchema::BesideData => false,
            OwnSchema::InData => true,
        };
        let tags = storage.tag_columns(&options);
        let loader = StorageCall { class: snout_plan::Class::Bundled(storage), options };
        let answer = if ast::placeholder_in(&path.value).is_some() { None } else { ask(path, loader) };
        let missing = |reason| StoredSchema::Missing { reason, is_certain: self.settings.strict };
        match answer {
            Some(Answer::Schema(Some(schema))) if tags.is_empty() => StoredSchema::Known(Some(schema)),
            Some(Answer::Schema(Some(schema))) => {
                StoredSchema::Known(Some(tags.iter().chain(schema.iter()).cloned().collect()))
            }
            Some(Answer::Absent) if is_required && self.settings.strict => missing(WhyNoSchema::NoData),
            Some(Answer::Schema(None)) if is_required => missing(WhyNoSchema::NotStored),
            Some(Answer::Failed(cause)) if is_required => missing(WhyNoSchema::Unreadable(cause)),
            _ if is_required => StoredSchema::Unseen(Arc::new(Unseen::Data(path.value.as_str().into()))),
            Some(Answer::Schema(None)) => StoredSchema::Known(None),
            Some(Answer::Absent) if self.settings.strict => StoredSchema::Known(None),
            _ => StoredSchema::Unlikely,
        }
    }
}

fn bundled(class: &str) -> Option<ClassKind> {
    let found = function(class).map(ClassKind::Function).or_else(|| storage(class).map(ClassKind::Storage));
    found.or_else(|| is_bundled_class(class).then_some(ClassKind::Other))
}

fn is_misspelt_built_in(class: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        functions().map(Function::name).chain(storages().map(Storage::name)).map(str::to_ascii_lowercase).collect()
    });
    NAMES.contains(&class.to_ascii_lowercase())
}
