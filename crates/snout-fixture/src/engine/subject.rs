//! The script as one test has it analysed: with its parameters, and with what the test replaces.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use snout_analysis::{Analysis, Answer, Answers, Need, ParameterSource, Settings, SourceFile};
use snout_data::Schema;
use snout_functions::properties::TIME_ZONE;
use snout_plan::{NodeId, Operator};
use snout_project::{buffer_or, read_source};
use snout_run::{Subject, Trials};
use snout_syntax::{Code, Dialect, ast, parse_statement};

use super::names::{Named, resolve};
use super::snippets::{columns, load};
use super::{Attempt, Halt, stubs};
use crate::format::{invalid, suggesting};
use crate::values::first_unseen;
use crate::{Mistake, Relation, Word};

pub(super) const CALL_FILE: &str = "<macro>";

/// Text that the fixture adds to the script. Messages show the name in place of a path.
fn addition(name: &str, text: String) -> SourceFile {
    SourceFile { path: Path::new(name).into(), text: text.into() }
}

impl Attempt<'_> {
    /// The subject with all the settings that do not depend on the script's text.
    pub(super) fn plain_subject(&self, trust: bool) -> Result<Subject, Halt> {
        let (path, text) = self.script()?;
        let mut context =
            self.workspace.context_for_running(&path).map_err(|error| Halt::Misconfigured(Box::new(error.into())))?;
        context.trust = trust;
        for (path, local) in &self.setup.mappings {
            context.mappings.insert(path.value.clone(), self.case.file.beside(&local.value));
        }
        self.add_settings(&mut context.settings)?;
        Ok(Subject { context, text, answers: self.backtick_outputs() })
    }

    /// The script's path and its text.
    fn script(&self) -> Result<(PathBuf, Arc<str>), Mistake> {
        let file = self.case.file;
        let Some(path) = file.script() else {
            let text = file.fixture.source.clone().unwrap_or_default().value;
            return Ok((file.source.path.with_added_extension("source"), text.into()));
        };
        match buffer_or(&self.options.buffers, &path, read_source) {
            Ok(text) => Ok((path, text)),
            Err(error) => Err(self.no_script(&path, &error.to_string())),
        }
    }

    fn add_settings(&self, settings: &mut Settings) -> Result<(), Mistake> {
        settings.strict = false;
        settings.lints = false;
        for written in &self.setup.param_files {
            let path = self.case.file.beside(&written.value);
            if !path.is_file() {
                return Err(Mistake::error(
                    Code::MissingFile,
                    written.at,
                    format!("`{}` does not exist", written.value),
                ));
            }
            settings.parameters.push(ParameterSource::File(path.display().to_string()));
        }
        for (name, value) in &self.setup.params {
            settings.parameters.push(ParameterSource::Value(name.value.clone(), value.value.clone()));
        }
        // A test must give the same rows on every machine.
        settings.properties.entry(TIME_ZONE.into()).or_insert("UTC".into());
        for (key, value) in &self.setup.properties {
            settings.properties.insert(key.value.clone(), value.value.clone());
        }
        for (alias, definition) in &self.setup.overrides {
            settings.replaced.statements.insert(alias.value.as_str().into(), overriding(alias, definition));
        }
        Ok(())
    }

    /// What the stubs say that backtick commands print.
    fn backtick_outputs(&self) -> Answers {
        let mut answers = Answers::default();
        for stub in &self.setup.stubs {
            if let Some(line) = stubs::command(&stub.key)
                && let Some(returns) = &stub.returns
                && let Some(output) = returns.text()
            {
                answers.insert(Need::Command(line.to_owned()), Answer::Output(output.into()));
            }
        }
        answers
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

    /// Adds the settings that depend on the script's text. Each stage needs the analysis of the stage before it.
    pub(super) fn arrange(
        &mut self,
        trials: &mut Trials,
        cancel: &Arc<AtomicBool>,
        subject: &mut Subject,
    ) -> Result<(), Halt> {
        let buffers = &self.options.buffers;
        if let Some(call) = &self.setup.call {
            trials.with(&subject.clone(), buffers, cancel, |trial| self.add_call(trial.analysis(), call, subject))?;
        }
        trials.with(&subject.clone(), buffers, cancel, |trial| {
            self.add_replacements(trial.analysis(), &mut subject.context.settings)
        })
    }

    /// Adds the call of the macro under test, after a LOAD for each relation that is given to it.
    fn add_call(&self, analysis: &Analysis, call: &Word, subject: &mut Subject) -> Result<(), Halt> {
        let statement = call_statement(analysis, call)?;
        let ast::Statement::MacroCall(parsed) = parse_statement(&statement, Dialect::Grunt).statement else {
            return Err(invalid(call.at, "this must be a call, such as `top(sales, 3)`").into());
        };
        let mut text = String::new();
        for Relation { key, schema, .. } in &self.setup.given {
            if !parsed.arguments.iter().any(|argument| argument.text == key.value) {
                continue;
            }
            if schema.is_some() {
                text += &load(&key.value, "unnamed");
            } else if !analysis.definitions.iter().any(|(alias, _)| *alias == key.value) {
                return Err(needs_schema(key, "the script does not define it").into());
            }
        }
        subject.context.settings.replaced.after = Some(addition(CALL_FILE, text + &statement));
        Ok(())
    }

    /// Makes the analysis see the schemas and classes that the test gives.
    fn add_replacements(&mut self, analysis: &Analysis, settings: &mut Settings) -> Result<(), Halt> {
        self.add_given_schemas(analysis, settings)?;
        let mut mistakes = Vec::new();
        for (alias, _) in &self.setup.overrides {
            let is_used = analysis.files.contains(&settings.replaced.statements[alias.value.as_str()]);
            if !is_used {
                let definitions = analysis.alias_definitions();
                let known: Vec<_> = definitions.iter().map(|definition| definition.written.as_str()).collect();
                let mistake = invalid(alias.at, format!("no statement defines `{}` alone", alias.value));
                mistakes.push(suggesting(mistake, alias, &known));
            }
        }
        for stub in &self.setup.stubs {
            mistakes.extend(stubs::declare(stub, analysis, settings, self.snippets).err());
        }
        if mistakes.is_empty() { Ok(()) } else { Err(Halt::Mistakes(mistakes)) }
    }

    fn add_given_schemas(&mut self, analysis: &Analysis, settings: &mut Settings) -> Result<(), Mistake> {
        let mut added_loads = String::new();
        for given in &self.setup.given {
            let schema = match &given.schema {
                Some(text) => Some(self.snippets.schema(text)?),
                None => None,
            };
            let key = &given.key.value;
            if let Ok(found) = resolve(analysis, &given.key, self.side()) {
                for named in found {
                    replace_relation(analysis, given, named, schema.as_ref(), settings);
                }
            } else if analysis.nodes().filter_map(|node| analysis.alias(node)).any(|alias| alias == key) {
                // The script reads the alias without defining it, so it comes from an absent import or from a caller.
                let Some(schema) = schema else {
                    return Err(needs_schema(&given.key, "the script does not define it"));
                };
                added_loads += &load(key, "unnamed");
                settings.replaced.schemas.insert((key.into(), 0), schema);
            }
        }
        if !added_loads.is_empty() {
            settings.replaced.before = Some(addition("<given>", added_loads));
        }
        Ok(())
    }

    /// A parameter that nothing reads is likely misspelt.
    pub(super) fn unused_parameters(&self, analysis: &Analysis) -> Vec<Mistake> {
        let mut known: Vec<_> = analysis.parameter_uses.iter().map(|(name, ..)| name.as_str()).collect();
        known.extend(analysis.declarations.iter().map(|declared| declared.name.as_str()));
        known.sort_unstable();
        known.dedup();
        let mut warnings = Vec::new();
        for (name, _) in &self.setup.params {
            // A statement that the test overrides is not analysed, but its parameters are not misspelt.
            let reference = format!("${}", name.value);
            if known.contains(&&*name.value) || analysis.files.iter().any(|file| file.text.contains(&reference)) {
                continue;
            }
            let message = format!("the script has no parameter `{}`", name.value);
            warnings.push(suggesting(Mistake::warning(Code::UnknownParameter, name.at, message), name, &known));
        }
        warnings
    }
}

pub(super) fn written_call(call: &Word) -> &str {
    call.value.trim().trim_end_matches(';')
}

/// Makes a whole statement of a test's `macro`, which may leave out the results and the arguments.
fn call_statement(analysis: &Analysis, call: &Word) -> Result<String, Mistake> {
    let written = written_call(call);
    let head = written.split('(').next().unwrap_or_default();
    let name = Word { value: head.rsplit('=').next().unwrap_or_default().trim().to_owned(), at: call.at };
    let Some((_, called)) = analysis.macros_before(usize::MAX).find(|(known, _)| **known == name.value) else {
        let known: Vec<_> = analysis.macros_before(usize::MAX).map(|(known, _)| known.as_str()).collect();
        let mut mistake =
            suggesting(invalid(call.at, format!("the script has no macro `{}`", name.value)), &name, &known);
        // A fix would replace the whole call, so it is only described.
        for fix in mistake.fixes.drain(..) {
            mistake.notes.push(fix.title);
        }
        return Err(mistake);
    };
    // A name alone passes each parameter its own name.
    let arguments = if head == written { format!("({})", called.parameters.join(", ")) } else { String::new() };
    let lacks_results = !head.contains('=') && !called.results.is_empty();
    let results = if lacks_results { format!("{} = ", called.results.join(", ")) } else { String::new() };
    Ok(format!("{results}{written}{arguments};\n"))
}

/// Makes the analysis see one given relation with the test's schema, and apart from any alias that it copies.
fn replace_relation(
    analysis: &Analysis,
    given: &Relation,
    named: Named,
    schema: Option<&Schema>,
    settings: &mut Settings,
) {
    if named.is_copy {
        // Pig refuses `UNION a, b` after `b = a;`, and a separate relation for `b` would make that error go away.
        if analysis.diagnostics.iter().any(|found| found.is_error() && found.code == Code::RepeatedInput) {
            return;
        }
        // The given rows must not reach the readers of the alias that is copied.
        if schema.is_none() && given.rows.is_some() {
            settings.replaced.copies.extend(named.definition);
            return;
        }
    }
    if let (Some(schema), Some(definition)) = (schema, named.definition) {
        settings.replaced.schemas.insert(definition, schema.clone());
        return;
    }
    let Some(Operator::Load(load)) = analysis.operator(named.node) else { return };
    let text = match &given.schema {
        Some(text) => Some(columns(&text.value)),
        None => as_clause_of_unseen_load(analysis, named.node),
    };
    if let Some(text) = text {
        settings.declared.tables.insert(load.path.clone(), text.to_owned());
    }
}

/// PigUnit's `override` takes the whole statement, so a definition may repeat the alias.
pub(super) fn written_operator<'a>(alias: &Word, definition: &'a Word) -> &'a str {
    let mut operator = definition.value.trim().trim_end_matches(';');
    if let Some(after_alias) = operator.strip_prefix(&alias.value)
        && let Some(after_equals) = after_alias.trim_start().strip_prefix('=')
    {
        operator = after_equals.trim_start();
    }
    operator
}

fn overriding(alias: &Word, definition: &Word) -> SourceFile {
    let operator = written_operator(alias, definition);
    addition(&format!("<override of {}>", alias.value), format!("{} = {operator};\n", alias.value))
}

/// The fields in the AS of a LOAD whose loader or data is unseen. A test takes them for the whole schema.
fn as_clause_of_unseen_load(analysis: &Analysis, node: NodeId) -> Option<&str> {
    first_unseen(analysis.schema(node)?)?;
    let ast::OperatorKind::Load(load) = &analysis.syntax_of(node)?.kind else { return None };
    let fields = &load.schema.as_ref()?.fields;
    let text = &analysis.placed(node).text()[fields.first()?.range.cover(fields.last()?.range)];
    analysis.unset_parameters(text).is_empty().then_some(text)
}

pub(super) fn needs_schema(key: &Word, cause: &str) -> Mistake {
    let mistake =
        Mistake::error(Code::UnseenSchema, key.at, format!("`{}` needs a `schema`, because {cause}", key.value));
    mistake.note("write it as `{ schema = \"name:chararray, age:int\", rows = […] }`")
}
