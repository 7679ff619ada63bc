//! LOAD, STORE and MAPREDUCE, with their paths and their loaders and storers.

use std::sync::Arc;

use snout_data::{Name, Schema, Unseen};
use snout_functions::storage::{OwnSchema, Storage, storages};
use snout_plan::{self as plan, Operator, StorageCall};
use snout_signatures::Role;
use snout_syntax::{Code, Diagnostic, Severity, TextRange, ast};

use super::calls::{any_has_placeholder, refused};
use super::coercion::{declare, declare_over_unseen, with_default_types};
use super::relations::NodeDraft;
use super::{Checker, Class, ClassKind, Reach, StoredSchema, Target, WhyNoSchema, mistake};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Load,
    Store,
}

impl Direction {
    fn noun(self) -> &'static str {
        match self {
            Direction::Load => "loader",
            Direction::Store => "storer",
        }
    }

    fn role(self) -> Role {
        match self {
            Direction::Load => Role::Loader,
            Direction::Store => Role::Storer,
        }
    }

    fn is_served_by(self, storage: &Storage) -> bool {
        match self {
            Direction::Load => storage.loads,
            Direction::Store => storage.stores,
        }
    }
}

struct CheckedLoad {
    load: plan::Load,
    schema: Option<Schema>,
    /// The data is unseen, and may have a schema stored beside it.
    data_unseen: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn load(&mut self, load: &ast::Load) -> NodeDraft {
        let CheckedLoad { load, schema, data_unseen } = self.loaded(load);
        NodeDraft { data_unseen, ..NodeDraft::new(Operator::Load(load), [], schema) }
    }

    fn loaded(&mut self, load: &ast::Load) -> CheckedLoad {
        let (class, stored) = self.inputs.load(load.path.range);
        let at = class_range(load.using.as_ref(), &load.path);
        let findings = self.out.findings.len();
        let loader = self.storage_call(class, load.using.as_ref(), at, Direction::Load);
        self.check_path(&load.path, &loader, Direction::Load);
        let is_refused = self.out.findings[findings..].iter().any(|finding| finding.reach != Reach::Job);
        let own_schema =
            if is_refused { Some(Schema::unseen(mistake())) } else { self.own_schema(load, class, stored) };
        let declared = self.schema_clause(load.schema.as_ref());
        let schema = match (&declared, &load.schema, &own_schema) {
            (Some(declared), Some(clause), Some(own)) => Some(self.declare_over_own(declared, own, clause.range)),
            _ => declared.clone().or(own_schema.clone()),
        };
        CheckedLoad {
            load: plan::Load { path: load.path.value.clone(), loader, own_schema, declared },
            data_unseen: schema.is_none() && *stored == StoredSchema::Unlikely,
            schema,
        }
    }

    /// The schema that a LOAD has without its AS.
    fn own_schema(&mut self, load: &ast::Load, class: &Class, stored: &StoredSchema) -> Option<Schema> {
        match stored {
            StoredSchema::Known(schema) => schema.clone(),
            StoredSchema::Written(text) => Some(match self.placeholder(text) {
                Some(cause) => Schema::unseen(cause),
                None => self.schema_in_text(text, class_range(load.using.as_ref(), &load.path)),
            }),
            StoredSchema::Unlikely => None,
            StoredSchema::Missing { reason, is_certain: true } => {
                self.refuse(no_stored_schema(load, class, reason));
                Some(Schema::unseen(mistake()))
            }
            StoredSchema::Missing { reason, is_certain: false } => {
                let warning = Diagnostic { severity: Severity::Warning, ..no_stored_schema(load, class, reason) };
                self.report(warning, Reach::Nothing);
                Some(Schema::unseen(Arc::new(Unseen::Data(load.path.value.as_str().into()))))
            }
            StoredSchema::Unseen(cause) => Some(Schema::unseen(cause.clone())),
        }
    }

    fn declare_over_own(&mut self, declared: &Schema, own: &Schema, at: TextRange) -> Schema {
        match declare(declared, own) {
            Ok(fields) => fields.into(),
            Err(misfit) => {
                self.misfit(misfit, at, "the data's own schema");
                declare_over_unseen(declared, &mistake()).into()
            }
        }
    }

    pub(super) fn schema_clause(&mut self, clause: Option<&ast::SchemaClause>) -> Option<Schema> {
        let fields = self.declared_fields(&clause?.fields);
        if fields.is_empty() {
            return None;
        }
        Some(fields.into_iter().map(with_default_types).collect())
    }

    pub(super) fn store(&mut self, store: &'a ast::Store) -> NodeDraft {
        let scope = self.input(&store.input);
        NodeDraft::new(Operator::Store(self.stored(store)), [scope.input], scope.row)
    }

    fn stored(&mut self, store: &ast::Store) -> plan::Store {
        let class = match &store.using {
            Some(using) => self.inputs.class(&using.name.text),
            None => self.inputs.default_storer.as_ref(),
        };
        let class = class.expect("every storer is looked up before its statement is checked");
        let at = class_range(store.using.as_ref(), &store.path);
        let storer = self.storage_call(class, store.using.as_ref(), at, Direction::Store);
        self.check_path(&store.path, &storer, Direction::Store);
        plan::Store { path: store.path.value.clone(), storer }
    }

    fn check_path(&mut self, path: &ast::Quoted, call: &StorageCall, direction: Direction) {
        let plan::Class::Bundled(storage) = call.class else { return };
        if call.facts().uses_files()
            && let Some(diagnostic) = host_in_file_uri(path)
        {
            // A loader that looks for a stored schema meets the path while Pig parses, and any other only in the job.
            let looks = matches!(storage.own_schema(&call.options), OwnSchema::BesideData | OwnSchema::InData);
            if looks && direction == Direction::Load {
                return self.refuse(diagnostic.pig_error(1200));
            }
            return self.report(Diagnostic { severity: Severity::Warning, ..diagnostic }, Reach::Job);
        }
        if call.facts().parses_path_early
            && let Some(message) = malformed_path(&path.value, direction)
        {
            self.refuse(Diagnostic::error(Code::BadPath, path.range, message).pig_error(1200));
        }
    }

    pub(super) fn native(&mut self, jar: &ast::Quoted, store: &'a ast::Store, load: &ast::Load) -> NodeDraft {
        let input = self.input(&store.input).input;
        let store = self.stored(store);
        let CheckedLoad { load, schema, .. } = self.loaded(load);
        NodeDraft::new(Operator::Native { jar: jar.value.clone(), store, load }, [input], schema)
    }

    fn storage_call(
        &mut self,
        class: &Class,
        using: Option<&ast::FunctionSpec>,
        at: TextRange,
        direction: Direction,
    ) -> StorageCall {
        let options = class.options_at(using);
        let name = match using {
            Some(using) => using.name.clone(),
            None => ast::Name { text: class.name.clone(), range: at },
        };
        match class.kind {
            ClassKind::Storage(storage) if direction.is_served_by(storage) => {
                if using.is_some() {
                    self.refer(name.range, Target::Storage(storage));
                }
                if !any_has_placeholder(&options)
                    && let Err(refusal) = storage.check(&options)
                {
                    self.refuse(refused(Code::BadArguments, refusal, at));
                }
                return StorageCall { class: plan::Class::Bundled(storage), options };
            }
            ClassKind::Unseen { .. } | ClassKind::Java(_) => {
                self.admit(&name, class, direction.role(), options.len());
                if using.is_some() {
                    self.refer(name.range, Target::UserStorage(class.name.clone()));
                }
            }
            ClassKind::Missing => {
                let known = storages().filter(|storage| storage.bundled && direction.is_served_by(storage));
                self.missing_class(&name, class, direction.noun(), known.map(Storage::name));
            }
            _ => self.wrong_class(&name, class, &format!("a {}", direction.noun())),
        }
        StorageCall { class: plan::Class::User(class.name.clone()), options }
    }

    /// The class after an ORDER's USING.
    pub(super) fn comparator(&mut self, using: Option<&ast::FunctionSpec>) -> Option<Name> {
        let name = &using?.name;
        let class = self.inputs.class(&name.text)?;
        match class.kind {
            ClassKind::Unseen { .. } | ClassKind::Other => {}
            ClassKind::Java(_) | ClassKind::Script(_) => _ = self.admit(name, class, Role::Comparator, 0),
            ClassKind::Missing => self.missing_class(name, class, "comparator", std::iter::empty()),
            ClassKind::Function(_) | ClassKind::Storage(_) => self.wrong_class(name, class, "a comparator"),
        }
        Some(class.name.clone())
    }
}

/// Where messages about a loader or storer point: at its USING clause, or at the path if it has none.
fn class_range(using: Option<&ast::FunctionSpec>, path: &ast::Quoted) -> TextRange {
    match using {
        Some(using) => using.range,
        None => path.range,
    }
}

/// Why Hadoop refuses a path. See the conformance cases validators/load-empty-path,
/// validators/load-path-trailing-comma and validators/load-path-with-colon.
fn malformed_path(path: &str, direction: Direction) -> Option<&'static str> {
    if path.is_empty() {
        Some("this path is empty")
    } else if direction == Direction::Load && (path.starts_with(',') || path.ends_with(',')) {
        Some("this list of paths has an empty entry")
    } else if has_stray_colon(path) {
        Some("Hadoop reads what comes before this path's colon as a scheme, such as `hdfs:`")
    } else {
        None
    }
}

/// Whether the first part of a path has a colon that ends no scheme. An unset parameter beside it may hold a slash.
fn has_stray_colon(path: &str) -> bool {
    let Some((before, after)) = path.split_once(':') else { return false };
    let is_drive = before.len() == 1 && after.starts_with('\\');
    !before.contains(['/', '$']) && !after.starts_with(['/', '$']) && !is_drive
}

/// In `file://data/in.txt`, Hadoop takes `data` for a machine's name.
/// See the conformance case reports/file-uri-two-slashes.
fn host_in_file_uri(path: &ast::Quoted) -> Option<Diagnostic<TextRange>> {
    for entry in path.value.split(',') {
        let Some(rest) = entry.trim().strip_prefix("file://") else { continue };
        let host = rest.split('/').next().unwrap_or_default();
        if !host.is_empty() && !host.starts_with('$') {
            let message =
                format!("Hadoop reads `{host}` in this path as the name of a host, and fails with `Wrong FS`");
            let note = "an absolute path has three slashes, as in `file:///data`, and a relative path has no `file:`";
            return Some(Diagnostic::error(Code::BadPath, path.range, message).note(note));
        }
    }
    None
}

fn no_stored_schema(load: &ast::Load, class: &Class, reason: &WhyNoSchema) -> Diagnostic<TextRange> {
    let name = &class.name;
    let diagnostic = match reason {
        WhyNoSchema::NoData => {
            let message = format!("`{name}` takes its schema from the data, but there is nothing at this path");
            Diagnostic::error(Code::MissingFile, load.path.range, message)
        }
        WhyNoSchema::NotStored => {
            let at = class_range(load.using.as_ref(), &load.path);
            let message = format!("`{name}` needs a schema, but none is stored with the data at `{}`", load.path.value);
            Diagnostic::error(Code::MissingSchema, at, message)
        }
        WhyNoSchema::Unreadable(cause) => {
            let message = format!("`{name}` cannot take a schema from the data: {cause}");
            return Diagnostic::error(Code::MissingSchema, load.path.range, message).pig_error(2245);
        }
    };
    let example = "id:int, name:chararray";
    let takes_a_schema = match class.kind {
        ClassKind::Storage(storage) => matches!(storage.own_schema(&[example.into()]), OwnSchema::Written(_)),
        _ => false,
    };
    if !takes_a_schema || *reason == WhyNoSchema::NoData {
        return diagnostic.pig_error(2245);
    }
    let advice =
        format!("pass the schema as its argument, as in `{name}('{example}')`; an AS clause does not replace it");
    diagnostic.note(advice).pig_error(2245)
}
