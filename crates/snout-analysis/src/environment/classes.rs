//! Finds the class behind a function's name, and the schema that a loader has of its own.

use std::sync::Arc;

use snout_data::{Hidden, Name};
use snout_functions::storage::{OwnSchema, Storage, storage, storages};
use snout_functions::{Function, function, functions, is_bundled_class};
use snout_plan::StorageCall;
use snout_syntax::ast::{self, FunctionSpec, Quoted};
use snout_syntax::{Reader, parse_statement};

use super::{AskSchema, Definition, Environment, Moment};
use crate::infer::{Class, ClassKind, StoredSchema};
use crate::{Answer, Registration};

const UNSEEN: ClassKind = ClassKind::Unseen { result: None };

impl Environment {
    pub(super) fn class(&self, written: &Name, at: Moment) -> Class {
        match self.definitions.before(written, at.statement) {
            Some(Definition::Function { class: defined, options }) => {
                // A DEFINE may name an earlier one.
                let (class, options) = match self.definitions.before(defined, at.statement) {
                    Some(Definition::Function { class, options }) if bundled(defined).is_none() => (class, options),
                    _ => (defined, options),
                };
                Class { name: class.clone(), options: Some(options.clone()), kind: self.kind(class, at) }
            }
            Some(Definition::Unreadable(_)) => Class { name: written.clone(), options: None, kind: UNSEEN },
            _ => Class { name: written.clone(), options: None, kind: self.kind(written, at) },
        }
    }

    /// PigStorage, unless a property names another class, perhaps with arguments.
    pub(super) fn default_class(&self, property: &str, at: Moment) -> Class {
        let Some(spec) = self.property(property, at) else {
            return Class { name: "PigStorage".into(), options: None, kind: self.kind("PigStorage", at) };
        };
        match parse_statement(&format!("DEFINE default {spec};"), Reader::Grunt).statement {
            ast::Statement::Define { definition: ast::Definition::Function(spec), .. } => {
                let options = spec.arguments.into_iter().flatten().map(|option| option.value).collect();
                Class { kind: self.kind(&spec.name.text, at), name: spec.name.text, options: Some(options) }
            }
            _ => Class { name: spec.into(), options: None, kind: UNSEEN },
        }
    }

    fn kind(&self, class: &str, at: Moment) -> ClassKind {
        if let Some(result) = self.settings.declared.functions.get(class) {
            return ClassKind::Unseen { result: Some(result.as_str().into()) };
        }
        // Pig reads this property at start-up, so a SET of it changes nothing.
        let imports = self.settings.properties.get("udf.import.list").into_iter().flat_map(|list| list.split(':'));
        let imported = || {
            imports.map(|package| format!("{}.{class}", package.trim_end_matches('.'))).find_map(|name| bundled(&name))
        };
        match bundled(class).or_else(imported) {
            Some(ClassKind::Storage(storage)) if !storage.bundled && !self.may_exist(class, at) => ClassKind::Missing,
            Some(kind) => kind,
            None if self.may_exist(class, at) || self.settings.declared.loaders.contains_key(class) => UNSEEN,
            None => ClassKind::Missing,
        }
    }

    /// Whether something that we cannot look into may hold a class that does not come with Pig.
    fn may_exist(&self, class: &str, at: Moment) -> bool {
        if ast::placeholder_in(class).is_some() || class.contains('.') && !self.settings.strict {
            return true;
        }
        let registered = self.registrations.iter().filter(|(statement, _)| *statement < at.statement);
        let mut suppliers =
            registered.map(|(_, registration)| registration).filter(|registration| may_supply(registration, class));
        let mut built_in = functions().map(Function::name).chain(storages().map(Storage::name));
        if !self.settings.strict && built_in.any(|name| name.eq_ignore_ascii_case(class)) {
            // A script's functions are often in lower case, and a Java class is rarely named like a built-in.
            return suppliers.any(|registration| registration.language.is_some());
        }
        let has = |property| self.property(property, at).is_some();
        suppliers.next().is_some()
            || self.open(at).is_some()
            || has("pig.additional.jars")
            || has("pig.additional.jars.uris")
            || has("udf.import.list") && !self.settings.strict
    }

    pub(super) fn loader(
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
            (None, _) => StoredSchema::Hidden(
                self.placeholder(&class.name).unwrap_or_else(|| Arc::new(Hidden::Loader(class.name.clone()))),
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
        match answer {
            Some(Answer::Schema(Some(schema))) if tags.is_empty() => StoredSchema::Known(Some(schema)),
            Some(Answer::Schema(Some(schema))) => {
                StoredSchema::Known(Some(tags.iter().chain(schema.iter()).cloned().collect()))
            }
            Some(Answer::Schema(None) | Answer::Absent) if is_required && self.settings.strict => StoredSchema::Missing,
            Some(Answer::Failed(_)) => StoredSchema::Hidden(Arc::new(Hidden::Data(path.value.as_str().into()))),
            _ if is_required => StoredSchema::Hidden(Arc::new(Hidden::Data(path.value.as_str().into()))),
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

fn may_supply(registration: &Registration, class: &str) -> bool {
    match (&registration.language, &registration.namespace) {
        (None, _) => !registration.is_piggybank(),
        (Some(_), None) => true,
        (Some(_), Some(namespace)) => {
            ast::placeholder_in(namespace).is_some()
                || class.split_once('.').is_some_and(|(first, _)| first == namespace)
        }
    }
}

impl Registration {
    /// Piggybank's classes are built in, so its jar need not be there.
    pub fn is_piggybank(&self) -> bool {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        name.starts_with("piggybank") && name.ends_with(".jar") || self.path.contains("org.apache.pig:piggybank")
    }
}
