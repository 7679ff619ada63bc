//! LOAD, STORE, STREAM and MAPREDUCE: operators that hand rows to something outside the plan.

use std::mem::discriminant;
use std::sync::Arc;

use snout_data::{Field, Name, Schema, Unseen};
use snout_functions::storage::{OwnSchema, Storage, storages};
use snout_plan::{self as plan, Operator, StorageCall};
use snout_signatures::Role;
use snout_syntax::ast::{self, StreamClause};
use snout_syntax::{Code, Diagnostic, Severity, TextRange};

use super::calls::refused;
use super::coercion::{blur, declare, settle};
use super::relations::Step;
use super::{Checker, Class, ClassKind, Reach, StoredSchema, Target, WhyNoSchema, mistake};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Load,
    Store,
}

impl<'a> Checker<'a> {
    pub(super) fn load(&mut self, load: &ast::Load) -> Step {
        let (load, schema, data_unseen) = self.loaded(load);
        Step { data_unseen, ..Step::new(Operator::Load(load), [], schema) }
    }

    fn loaded(&mut self, load: &ast::Load) -> (plan::Load, Option<Schema>, bool) {
        let (class, stored) = self.inputs.load(load.path.range);
        let at = load.using.as_ref().map_or(load.path.range, |using| using.range);
        let findings = self.out.findings.len();
        let loader = self.storage_call(class, load.using.as_ref(), at, Direction::Load);
        self.check_path(&load.path, &loader, Direction::Load);
        let is_refused = self.out.findings[findings..].iter().any(|finding| finding.reach != Reach::Job);
        let own_schema = match stored {
            _ if is_refused => Some(Schema::unseen(mistake())),
            StoredSchema::Known(schema) => schema.clone(),
            StoredSchema::Written(text) => Some(match self.placeholder(text) {
                Some(cause) => Schema::unseen(cause),
                None => self.schema_in_text(text, at),
            }),
            StoredSchema::Unlikely => None,
            StoredSchema::Missing { gap, is_certain: true } => {
                self.refuse(no_stored_schema(load, class, gap));
                Some(Schema::unseen(mistake()))
            }
            StoredSchema::Missing { gap, is_certain: false } => {
                let warning = Diagnostic { severity: Severity::Warning, ..no_stored_schema(load, class, gap) };
                self.report(warning, Reach::Nothing);
                Some(Schema::unseen(Arc::new(Unseen::Data(load.path.value.as_str().into()))))
            }
            StoredSchema::Unseen(cause) => Some(Schema::unseen(cause.clone())),
        };
        let declared = self.schema_clause(load.schema.as_ref());
        let schema = match (declared.clone().zip(load.schema.as_ref()), &own_schema) {
            (None, own) => own.clone(),
            (Some((declared, _)), None) => Some(declared),
            (Some((declared, clause)), Some(own)) => Some(match declare(&declared, own) {
                Ok(fields) => fields.into(),
                Err(misfit) => {
                    self.misfit(misfit, clause.range, "the data's own schema");
                    declared.iter().map(|field| blur(field, &mistake())).collect()
                }
            }),
        };
        let data_unseen = schema.is_none() && *stored == StoredSchema::Unlikely;
        (plan::Load { path: load.path.value.clone(), loader, own_schema, declared }, schema, data_unseen)
    }

    pub(super) fn schema_clause(&mut self, clause: Option<&ast::SchemaClause>) -> Option<Schema> {
        let fields: Vec<Field> = self.declared_fields(&clause?.fields);
        (!fields.is_empty()).then(|| fields.into_iter().map(settle).collect())
    }

    pub(super) fn store(&mut self, store: &'a ast::Store) -> Step {
        let scope = self.input(&store.input);
        Step::new(Operator::Store(self.stored(store)), [scope.input], scope.row)
    }

    fn stored(&mut self, store: &ast::Store) -> plan::Store {
        let class = match &store.using {
            Some(using) => self.inputs.class(&using.name.text),
            None => self.inputs.default_storer.as_ref(),
        };
        let class = class.expect("every storer is looked up before its statement is checked");
        let at = store.using.as_ref().map_or(store.path.range, |using| using.range);
        let storer = self.storage_call(class, store.using.as_ref(), at, Direction::Store);
        self.check_path(&store.path, &storer, Direction::Store);
        plan::Store { path: store.path.value.clone(), storer }
    }

    /// Hadoop refuses an empty path, and one whose first part has a colon that starts no scheme.
    fn check_path(&mut self, path: &ast::Quoted, call: &StorageCall, direction: Direction) {
        let plan::Class::Bundled(storage) = call.class else { return };
        if !storage.uses_tables()
            && let Some(diagnostic) = host_in_file_uri(path)
        {
            // A loader that looks for a stored schema meets the path while Pig parses, and any other only in the job.
            let looks = matches!(storage.own_schema(&call.options), OwnSchema::BesideData | OwnSchema::InData);
            if looks && direction == Direction::Load {
                return self.refuse(diagnostic.pig_error(1200));
            }
            return self.report(Diagnostic { severity: Severity::Warning, ..diagnostic }, Reach::Job);
        }
        if !matches!(storage.name(), "PigStorage" | "JsonLoader" | "JsonStorage") {
            return;
        }
        let text = path.value.as_str();
        let stray_colon = text.split_once(':').is_some_and(|(scheme, rest)| {
            let is_drive = scheme.len() == 1 && rest.starts_with('\\');
            !scheme.contains(['/', '$']) && !rest.starts_with(['/', '$']) && !is_drive
        });
        let message = if text.is_empty() {
            "this path is empty"
        } else if direction == Direction::Load && (text.starts_with(',') || text.ends_with(',')) {
            "this list of paths has an empty entry"
        } else if stray_colon {
            "Hadoop reads what comes before this path's colon as a scheme, such as `hdfs:`"
        } else {
            return;
        };
        self.refuse(Diagnostic::error(Code::BadPath, path.range, message).pig_error(1200));
    }

    pub(super) fn native(&mut self, jar: &ast::Quoted, store: &'a ast::Store, load: &ast::Load) -> Step {
        let input = self.input(&store.input).input;
        let (store, (load, schema, _)) = (self.stored(store), self.loaded(load));
        Step::new(Operator::Native { jar: jar.value.clone(), store, load }, [input], schema)
    }

    fn storage_call(
        &mut self,
        class: &Class,
        using: Option<&ast::FunctionSpec>,
        at: TextRange,
        direction: Direction,
    ) -> StorageCall {
        let options = class.options_at(using);
        let name = using.map_or_else(|| ast::Name { text: class.name.clone(), range: at }, |using| using.name.clone());
        let can = |storage: &Storage| if direction == Direction::Load { storage.loads } else { storage.stores };
        let role = if direction == Direction::Load { "loader" } else { "storer" };
        match class.kind {
            ClassKind::Storage(storage) if can(storage) => {
                using.iter().for_each(|using| self.refer(using.name.range, Target::Storage(storage)));
                if options.iter().all(|option| ast::placeholder_in(option).is_none())
                    && let Err(refusal) = storage.check(&options)
                {
                    self.refuse(refused(Code::BadArguments, refusal, at));
                }
                return StorageCall { class: plan::Class::Bundled(storage), options };
            }
            ClassKind::Unseen { .. } | ClassKind::Java(_) => {
                let role = if direction == Direction::Load { Role::Loader } else { Role::Storer };
                self.admit(&name, class, role, options.len());
                using.iter().for_each(|using| self.refer(using.name.range, Target::UserStorage(class.name.clone())))
            }
            ClassKind::Missing => self.missing_class(
                &name,
                class,
                role,
                storages().filter(|storage| storage.bundled && can(storage)).map(Storage::name),
            ),
            _ => self.wrong_class(&name, class, &format!("a {role}")),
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

    pub(super) fn stream(
        &mut self,
        input: &'a ast::Relation,
        through: &ast::Through,
        schema: Option<&ast::SchemaClause>,
    ) -> Step {
        let input = self.input(input).input;
        let operator = match through {
            ast::Through::Command(command) => Operator::Stream(self.command_line(command)),
            ast::Through::Defined(name) => match self.inputs.command(&name.text) {
                Some(command) => Operator::Stream(plan::Stream::clone(command)),
                None => Operator::Unchecked(self.missing_command(name)),
            },
        };
        Step::new(operator, [input], self.schema_clause(schema))
    }

    fn command_line(&mut self, command: &ast::Quoted) -> plan::Stream {
        let open_quote = command.value.chars().fold(None, |open, next| match (open, next) {
            (None, '\'' | '"') => Some(next),
            (Some(quote), _) if quote == next => None,
            _ => open,
        });
        let problem = match open_quote {
            Some(quote) => Some(format!("a {quote} in this command is never closed")),
            None => command.value.trim().is_empty().then(|| "this command is empty".to_owned()),
        };
        if let Some(message) = problem.filter(|_| ast::placeholder_in(&command.value).is_none()) {
            self.refuse(Diagnostic::error(Code::BadCommand, command.range, message).pig_error(1200));
        }
        plan::Stream { command: command.value.clone(), ..Default::default() }
    }

    fn missing_command(&mut self, name: &ast::Name) -> Unseen {
        if let Some(cause) = self.placeholder(&name.text).or(self.inputs.open.clone()) {
            return Unseen::clone(&cause);
        }
        let message = format!("no command named `{}` is DEFINEd", name.text);
        let diagnostic = Diagnostic::error(Code::UnknownCommand, name.range, message).pig_error(1200);
        self.refuse(diagnostic.note("a program to run stands between backticks"));
        Unseen::Mistake
    }

    pub(super) fn stream_command(&mut self, command: &ast::StreamCommand) -> plan::Stream {
        let mut stream = self.command_line(&command.command);
        let values = |paths: &[ast::Quoted]| paths.iter().map(|path| path.value.clone()).collect();
        for (index, (clause, range)) in command.clauses.iter().enumerate() {
            let mut earlier = command.clauses[..index].iter().rev();
            if let Some((_, first)) = earlier.find(|(earlier, _)| discriminant(earlier) == discriminant(clause)) {
                let diagnostic =
                    Diagnostic::error(Code::RepeatedClause, *range, "a command takes each of its clauses once");
                self.refuse(diagnostic.related(*first, "the first is here").pig_error(1200));
            }
            match clause {
                StreamClause::Ship(paths) => stream.ship = values(paths),
                StreamClause::Cache(paths) => stream.cache = values(paths),
                StreamClause::Input(ends) => stream.inputs = ends.iter().map(|end| self.stream_end(end)).collect(),
                StreamClause::Output(ends) => stream.outputs = ends.iter().map(|end| self.stream_end(end)).collect(),
                StreamClause::Stderr { .. } => {}
            }
        }
        stream
    }

    fn stream_end(&mut self, end: &ast::StreamEnd) -> plan::StreamEnd {
        let using = end.using.as_ref().and_then(|using| {
            let class = self.inputs.class(&using.name.text)?;
            match class.kind {
                ClassKind::Missing => {
                    self.missing_class(&using.name, class, "serializer", ["PigStreaming"].into_iter())
                }
                ClassKind::Function(_) => self.wrong_class(&using.name, class, "a serializer"),
                ClassKind::Storage(storage) if !storage.streams => {
                    self.wrong_class(&using.name, class, "a serializer such as PigStreaming");
                }
                _ => {}
            }
            Some((class.name.clone(), class.options_at(Some(using))))
        });
        plan::StreamEnd { file: end.file.as_ref().map(|file| file.value.clone()), using }
    }
}

/// In `file://data/in.txt`, Hadoop takes `data` for a machine's name. See the case file-uri-two-slashes.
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

fn no_stored_schema(load: &ast::Load, class: &Class, gap: &WhyNoSchema) -> Diagnostic<TextRange> {
    let name = &class.name;
    let diagnostic = match gap {
        WhyNoSchema::NoData => {
            let message = format!("`{name}` takes its schema from the data, but there is nothing at this path");
            Diagnostic::error(Code::MissingFile, load.path.range, message)
        }
        WhyNoSchema::NotStored => {
            let at = load.using.as_ref().map_or(load.path.range, |using| using.range);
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
    if !takes_a_schema || *gap == WhyNoSchema::NoData {
        return diagnostic.pig_error(2245);
    }
    let advice =
        format!("pass the schema as its argument, as in `{name}('{example}')`; an AS clause does not replace it");
    diagnostic.note(advice).pig_error(2245)
}
