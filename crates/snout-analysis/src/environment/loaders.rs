//! Finds the loader of a LOAD, and the schema that the loader has of its own.

use std::sync::Arc;

use snout_data::Unseen;
use snout_functions::storage::avro::AvroOptions;
use snout_functions::storage::{OwnSchema, Storage};
use snout_plan::StorageCall;
use snout_signatures::{JavaClass, Role};
use snout_syntax::ast::{self, FunctionSpec, Quoted};

use super::{AskSchema, Environment, Moment};
use crate::Answer;
use crate::infer::{Class, ClassKind, StoredSchema, WhyNoSchema};

impl Environment {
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
        if let Some(patched) = self.patched_loader(&class, path, using, ask) {
            return patched;
        }
        let declared = &self.settings.declared;
        if let Some(schema) = declared.tables.get(&path.value).or(declared.loaders.get(class.name.as_str())) {
            return (class, StoredSchema::Written(schema.as_str().into()));
        }
        let stored = match &class.kind {
            ClassKind::Storage(storage) => self.stored_schema(storage, class.options_at(using), path, ask),
            ClassKind::Java(java) if computes_a_schema(java, class.options_at(using).len()) => {
                StoredSchema::Unseen(Arc::new(Unseen::Code(class.name.clone())))
            }
            ClassKind::Java(_) => StoredSchema::Known(None),
            _ => match self.placeholder(&class.name) {
                Some(cause) => StoredSchema::Unseen(cause),
                None => StoredSchema::Unseen(Arc::new(Unseen::Loader(class.name.clone()))),
            },
        };
        (class, stored)
    }

    pub(super) fn stored_schema(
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
        let can_ask = ast::placeholder_in(&path.value).is_none() || has_schema_without_data(storage, &options);
        let loader = StorageCall { class: snout_plan::Class::Bundled(storage), options };
        let answer = if can_ask { ask(path, loader) } else { None };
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

/// Whether a loader's arguments give its schema, or name a file that does, so that the path plays no part.
fn has_schema_without_data(storage: &Storage, options: &[String]) -> bool {
    options.iter().all(|option| ast::placeholder_in(option).is_none())
        && matches!(AvroOptions::of(storage, options), Some(Ok(options)) if options.gives_schema_to_load())
}

/// Whether Pig would construct the class as a loader and ask it for a schema.
fn computes_a_schema(class: &JavaClass, options: usize) -> bool {
    class.has_own_schema && class.may_be(Role::Loader) && class.has_constructor_for(options) && class.obstacle.is_none()
}
