//! Fills in what snout cannot see of a script, so that its plan can run: parameters, columns and functions' results.
//!
//! Each guess is analysed, and is kept only if it adds no error. All versions get the same guesses.

mod functions;
mod loads;
mod parameters;

use std::collections::BTreeMap;

use snout_analysis::{Analysis, Answer, Answers, Database, Need, ParameterSource, Script, analyze};
use snout_data::{Field, Name, Type};
use snout_functions::properties::TIME_ZONE;
use snout_plan::Expr;
use snout_project::settle;
use snout_run::Subject;

use super::Version;

/// What has been guessed for one version. Schemas are in Pig Latin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assumed {
    pub parameters: BTreeMap<Name, String>,
    /// The output of each backtick command.
    pub commands: BTreeMap<Name, String>,
    /// The columns of each input that has no AS, by its path.
    pub tables: BTreeMap<String, String>,
    /// The same for an input whose AS is taken for its whole schema.
    pub declared_tables: BTreeMap<String, String>,
    pub functions: BTreeMap<Name, String>,
}

/// A version with the guesses so far.
pub(crate) struct Draft<'a> {
    pub version: &'a Version,
    pub assumed: Assumed,
    db: Database,
    script: Script,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(version: &'a Version) -> Draft<'a> {
        let (mut db, assumed) = (Database::default(), Assumed::default());
        let script = analysed(&mut db, version, subject(version, &assumed, Answers::default()));
        Draft { version, assumed, db, script }
    }

    pub(crate) fn analysis(&self) -> &Analysis {
        analyze(&self.db, self.script)
    }

    pub(crate) fn answers(&self) -> &Answers {
        self.script.answers(&self.db)
    }

    pub(crate) fn subject(&self) -> Subject {
        subject(self.version, &self.assumed, self.answers().clone())
    }

    fn errors(&self) -> usize {
        self.analysis().diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }
}

fn subject(version: &Version, assumed: &Assumed, mut answers: Answers) -> Subject {
    let mut context = version.context.clone();
    let settings = &mut context.settings;
    settings.lints = false;
    // A comparison must come out the same on every machine.
    settings.properties.entry(TIME_ZONE.into()).or_insert("UTC".into());
    for (name, value) in &assumed.parameters {
        settings.parameters.push(ParameterSource::Value(name.to_string(), value.clone()));
    }
    for (line, output) in &assumed.commands {
        answers.insert(Need::Command(line.to_string()), Answer::Output(output.as_str().into()));
    }
    for (path, columns) in assumed.tables.iter().chain(&assumed.declared_tables) {
        settings.declared.tables.insert(path.clone(), columns.clone());
    }
    for (name, result) in &assumed.functions {
        settings.declared.functions.insert(name.to_string(), result.clone());
    }
    Subject { context, text: version.text.clone(), answers }
}

fn analysed(db: &mut Database, version: &Version, Subject { context, text, answers }: Subject) -> Script {
    let script = Script::new(db, context.script.clone(), text, context.settings.clone(), answers);
    settle(db, script, |need| Some(context.answer(need, &version.buffers)));
    script
}

/// A function's result may depend on its arguments, and those on the columns, so the order matters.
pub(crate) fn fill_in(drafts: &mut [Draft<'_>]) {
    parameters::guess(drafts);
    loads::guess(drafts);
    functions::guess(drafts);
}

/// Makes the first of the guesses that adds no error to any of the drafts.
fn adopt_first(drafts: &mut [&mut Draft<'_>], guesses: &[String], assume: impl Fn(&mut Assumed, String)) {
    let errors: Vec<_> = drafts.iter().map(|draft| draft.errors()).collect();
    let before: Vec<_> = drafts.iter().map(|draft| (draft.assumed.clone(), draft.script)).collect();
    for guess in guesses {
        for draft in drafts.iter_mut() {
            assume(&mut draft.assumed, guess.clone());
            let subject = draft.subject();
            draft.script = analysed(&mut draft.db, draft.version, subject);
        }
        if drafts.iter().zip(&errors).all(|(draft, errors)| draft.errors() <= *errors) {
            return;
        }
        for (draft, earlier) in drafts.iter_mut().zip(&before) {
            (draft.assumed, draft.script) = earlier.clone();
        }
    }
}

/// Every part of some expressions.
pub(crate) fn parts(mut pending: Vec<&Expr>) -> Vec<&Expr> {
    let mut found = Vec::new();
    while let Some(expr) = pending.pop() {
        found.push(expr);
        pending.extend(expr.operands());
    }
    found
}

/// Fields in Pig Latin. What is unseen becomes a bytearray.
fn fields_text(fields: &[Field]) -> String {
    let mut texts = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let name = field.name().filter(|name| !name.contains("::"));
        texts.push(format!("{}:{}", name.map_or(format!("column{index}"), Name::to_string), type_text(&field.ty)));
    }
    texts.join(", ")
}

fn type_text(ty: &Type) -> String {
    let fields = ty.fields().filter(|fields| fields.unseen_columns().is_none()).map(|fields| fields_text(fields));
    match ty {
        Type::Tuple(_) => format!("({})", fields.unwrap_or_default()),
        Type::Bag(_) => format!("{{({})}}", fields.unwrap_or_default()),
        Type::Map(Some(values)) if !values.ty.is_untyped() => format!("map[{}]", type_text(&values.ty)),
        Type::Map(_) => "map[]".to_owned(),
        _ if ty.is_untyped() => "bytearray".to_owned(),
        _ => ty.keyword().to_owned(),
    }
}

/// The fields that a script reads of something whose fields are unseen.
#[derive(Clone, Debug, Default)]
struct ReadFields {
    /// One more than the greatest position that is read.
    width: usize,
    names: Vec<Name>,
}

impl ReadFields {
    /// A script that reads a position beyond this is not given that many made-up columns.
    const MOST_POSITIONS: usize = 1000;

    fn add_name(&mut self, name: &str) {
        let name = snout_analysis::unprefixed(name);
        if !self.names.iter().any(|known| known == name) {
            self.names.push(name.into());
        }
    }

    fn add_position(&mut self, position: usize) {
        self.width = self.width.max(position.min(Self::MOST_POSITIONS) + 1);
    }

    fn is_empty(&self) -> bool {
        self.width == 0 && self.names.is_empty()
    }

    /// The fields in Pig Latin. There is at least one.
    fn text(&self, type_of: impl Fn(&str) -> String) -> String {
        let unnamed = (0..self.width.max(self.is_empty().into())).map(|index| format!("column{index}:bytearray"));
        let named = self.names.iter().map(|name| format!("{name}:{}", type_of(name)));
        unnamed.chain(named).collect::<Vec<_>>().join(", ")
    }
}
