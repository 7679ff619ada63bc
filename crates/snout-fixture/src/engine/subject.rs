//! The script as one test has it analysed: with its parameters, and with what the test replaces.

use std::path::Path;

use snout_analysis::{Analysis, Answer, Mention, Need, ParameterSource, SourceFile, mentions};
use snout_plan::{NodeId, Operator};
use snout_project::read_source;
use snout_run::Subject;
use snout_syntax::{Code, Dialect, ast, parse_statement};

use super::names::{self, resolve};
use super::snippets::{columns, load};
use super::{Halt, Job, stubs};
use crate::format::{invalid, suggesting};
use crate::{Mistake, Word};

const ZONE: &str = "pig.datetime.default.tz";
pub(super) const CALL_FILE: &str = "<macro>";

/// Text that the fixture adds to the script. Messages show the name in place of a path.
fn addition(name: &str, text: String) -> SourceFile {
    SourceFile { path: Path::new(name).into(), text: text.into() }
}

impl Job<'_> {
    /// With all that can be settled without looking at the script.
    pub(super) fn plain_subject(&self, trust: bool) -> Result<Subject, Halt> {
        let (file, setup) = (self.case.file, &self.setup);
        let (path, text) = match (file.script(), &file.fixture.source) {
            (Some(path), _) => {
                let text = self.options.buffers.get(&*path).map_or_else(|| read_source(&path), |text| Ok(text.clone()));
                (path.clone(), text.map_err(|error| self.no_script(&path, &error.to_string()))?)
            }
            (None, source) => {
                let text = source.as_ref().map_or("", |source| &source.value);
                (file.source.path.with_added_extension("source"), text.into())
            }
        };
        let mut context = self.workspace.context(&path).map_err(|error| Halt::Misconfigured(Box::new(error.into())))?;
        context.trust = trust;
        context
            .mappings
            .extend(setup.mappings.iter().map(|(path, local)| (path.value.clone(), file.beside(&local.value))));
        let settings = &mut context.settings;
        (settings.strict, settings.lints) = (false, false);
        for written in &setup.param_files {
            let path = file.beside(&written.value);
            if !path.is_file() {
                return Err(Mistake::error(
                    Code::MissingFile,
                    written.at,
                    format!("`{}` does not exist", written.value),
                )
                .into());
            }
            settings.parameters.push(ParameterSource::File(path.display().to_string()));
        }
        let texts = |(name, value): &(Word, Word)| (name.value.clone(), value.value.clone());
        settings
            .parameters
            .extend(setup.params.iter().map(texts).map(|(name, value)| ParameterSource::Value(name, value)));
        // A test must give the same rows on every machine.
        settings.properties.entry(ZONE.into()).or_insert("UTC".into());
        settings.properties.extend(setup.properties.iter().map(texts));
        for (alias, definition) in &setup.overrides {
            settings.replaced.statements.insert(alias.value.as_str().into(), overriding(alias, definition));
        }
        let outputs = setup.stubs.iter().filter_map(|stub| {
            let output = stub.returns.as_ref()?.text()?;
            Some((Need::Command(stubs::command(&stub.key)?.to_owned()), Answer::Output(output.into())))
        });
        Ok(Subject { context, text, answers: outputs.collect() })
    }

    fn no_script(&self, path: &Path, cause: &str) -> Mistake {
        match &self.case.file.fixture.script {
            Some(script) => {
                Mistake::error(Code::MissingFile, script.at, format!("the script `{}` {cause}", script.value))
            }
            None => {
                let name = path.file_name().unwrap_or_default().display();
                let mistake =
                    invalid(Default::default(), format!("this fixture names no script, and `{name}` {cause}"));
                mistake.note("begin it with a line such as `script = \"report.pig\"`")
            }
        }
    }

    /// Adds the call of the macro under test, after a LOAD for each relation that is given to it.
    pub(super) fn add_call(&mut self, analysis: &Analysis, call: &Word, subject: &mut Subject) -> Result<(), Halt> {
        let written = call.value.trim().trim_end_matches(';');
        let head = written.split('(').next().unwrap_or_default();
        let name = Word { value: head.rsplit('=').next().unwrap_or_default().trim().to_owned(), at: call.at };
        let macros: Vec<_> = analysis.macros_before(usize::MAX).collect();
        let Some((_, called)) = macros.iter().find(|(known, _)| **known == name.value) else {
            let mistake = invalid(call.at, format!("the script has no macro `{}`", name.value));
            let mut mistake =
                suggesting(mistake, &name, &macros.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>());
            mistake.notes.extend(mistake.fixes.drain(..).map(|fix| fix.title));
            return Err(mistake.into());
        };
        // A name alone passes each parameter its own name.
        let arguments = if head == written { format!("({})", called.parameters.join(", ")) } else { String::new() };
        let has_results = !head.contains('=') && !called.results.is_empty();
        let results = if has_results { format!("{} = ", called.results.join(", ")) } else { String::new() };
        let call_text = format!("{results}{written}{arguments};\n");

        let passed = match parse_statement(&call_text, Dialect::Grunt).statement {
            ast::Statement::MacroCall(parsed) => parsed.arguments,
            _ => return Err(invalid(call.at, "this must be a call, such as `top(sales, 3)`").into()),
        };
        let mut text = String::new();
        for given in self.setup.given.iter().filter(|given| passed.iter().any(|it| it.text == given.key.value)) {
            let is_defined = analysis.definitions.iter().any(|(alias, _)| *alias == given.key.value);
            match &given.schema {
                Some(_) => text += &load(&given.key.value, "unnamed"),
                None if is_defined => {}
                None => return Err(needs_schema(&given.key, "the script does not define it").into()),
            }
        }
        subject.context.settings.replaced.after = Some(addition(CALL_FILE, text + &call_text));
        Ok(())
    }

    /// Makes the analysis see the schemas and classes that the test gives.
    pub(super) fn add_replacements(&mut self, analysis: &Analysis, subject: &mut Subject) -> Result<(), Halt> {
        let (mut mistakes, settings) = (vec![], &mut subject.context.settings);
        let mut undefined = String::new();
        let reads_one_relation_twice =
            analysis.diagnostics.iter().any(|found| found.is_error() && found.code == Code::RepeatedInput);
        for given in &self.setup.given {
            let schema = given.schema.as_ref().map(|text| self.snippets.schema(text)).transpose()?;
            let (key, found) = (&given.key.value, resolve(analysis, &given.key, self.side()));
            // What a script reads without defining it comes from an import that is not here, or from its caller.
            if found.is_err() && analysis.nodes().any(|node| analysis.alias(node).is_some_and(|alias| alias == key)) {
                let Some(schema) = schema else {
                    return Err(needs_schema(&given.key, "the script does not define it").into());
                };
                undefined += &load(key, "unnamed");
                settings.replaced.schemas.insert((key.into(), 0), schema);
                continue;
            }
            for named in found.into_iter().flatten() {
                // Pig refuses `UNION a, b` after `b = a;`, and a relation of its own for `b` would hide that.
                if named.is_copy && reads_one_relation_twice {
                    continue;
                }
                // The rows must not reach the readers of the alias that this one renames.
                if named.is_copy && schema.is_none() && given.rows.is_some() {
                    settings.replaced.copies.extend(named.definition);
                    continue;
                }
                match (schema.clone().zip(named.definition), analysis.operator(named.node)) {
                    (Some((schema, definition)), _) => _ = settings.replaced.schemas.insert(definition, schema),
                    (None, Some(Operator::Load(load))) => {
                        let written = given.schema.as_ref().map(|text| columns(&text.value));
                        let text = written.or_else(|| declared_over_hidden(analysis, named.node, &load.path));
                        settings.declared.tables.extend(text.map(|text| (load.path.clone(), text.to_owned())));
                    }
                    _ => {}
                }
            }
        }
        settings.replaced.before = (!undefined.is_empty()).then(|| addition("<given>", undefined));
        for (alias, _) in &self.setup.overrides {
            if !analysis.files.contains(&settings.replaced.statements[alias.value.as_str()]) {
                let aliases = names::aliases(analysis);
                let mistake = invalid(alias.at, format!("no statement defines `{}` alone", alias.value));
                mistakes.push(suggesting(mistake, alias, &aliases.iter().map(|one| &*one.name).collect::<Vec<_>>()));
            }
        }
        for stub in &self.setup.stubs {
            mistakes.extend(stubs::declare(stub, analysis, settings, self.snippets).err());
        }
        if mistakes.is_empty() { Ok(()) } else { Err(Halt::Mistakes(mistakes)) }
    }

    /// A parameter that nothing reads is likely misspelt.
    pub(super) fn unused_parameters(&self, analysis: &Analysis) -> Vec<Mistake> {
        let used = analysis.parameter_uses.iter().map(|(name, ..)| name.as_str());
        let mut known: Vec<_> =
            used.chain(analysis.declarations.iter().map(|declared| declared.name.as_str())).collect();
        known.sort_unstable();
        known.dedup();
        let is_written = |name: &str| analysis.files.iter().any(|file| file.text.contains(&format!("${name}")));
        let unused =
            self.setup.params.iter().filter(|(name, _)| !known.contains(&&*name.value) && !is_written(&name.value));
        let warn = |(name, _): &(Word, Word)| {
            let message = format!("the script has no parameter `{}`", name.value);
            suggesting(Mistake::warning(Code::UnknownParameter, name.at, message), name, &known)
        };
        unused.map(warn).collect()
    }
}

/// PigUnit takes the whole statement, so the alias may be repeated.
fn overriding(alias: &Word, definition: &Word) -> SourceFile {
    let text = definition.value.trim().trim_end_matches(';');
    let operator = text.strip_prefix(&alias.value).and_then(|rest| rest.trim_start().strip_prefix('=')).unwrap_or(text);
    addition(&format!("<override of {}>", alias.value), format!("{} = {};\n", alias.value, operator.trim_start()))
}

/// The AS of a LOAD whose loader or data cannot be seen, which then is all the schema that there is.
fn declared_over_hidden<'a>(analysis: &'a Analysis, node: NodeId, path: &str) -> Option<&'a str> {
    analysis.schema(node)?.iter().find_map(|field| field.ty.unseen_within())?;
    let placed = names::statement(analysis, node);
    let fields = mentions(&placed.statement.syntax).into_iter().find_map(|mention| match mention {
        Mention::Load(load) if load.path.value == path => Some(&load.schema.as_ref()?.fields),
        _ => None,
    })?;
    Some(&placed.text()[fields.first()?.range.cover(fields.last()?.range)])
        .filter(|text| ast::placeholder_in(text).is_none())
}

pub(super) fn needs_schema(key: &Word, cause: &str) -> Mistake {
    let mistake =
        Mistake::error(Code::UnseenSchema, key.at, format!("`{}` needs a `schema`, because {cause}", key.value));
    mistake.note("write it as `{ schema = \"name:chararray, age:int\", rows = […] }`")
}
