//! The user's own functions and classes: what they are, and where they are defined.

use snout_analysis::{Analysis, Definition, SourceFile, Target, UserFunction};
use snout_signatures::{JavaClass, JavaDeclaration, Output, Role, ScriptFunction, declaration_in_source};
use snout_syntax::ast::{self, Statement};
use snout_syntax::{TextRange, TextSize};

use crate::Markup;
use crate::markup::abridged;
use crate::site::Site;

const SIGNATURE_BYTES: usize = 1000;
const DOCUMENTATION_BYTES: usize = 8000;

/// Finds the file whose path ends as a class's [`JavaClass::source_path`] does.
pub type JavaSources<'a> = &'a dyn Fn(&str) -> Option<SourceFile>;

/// Where the name of a function or class is written in the file that defines it.
#[derive(Debug)]
pub struct Declaration {
    pub file: SourceFile,
    pub range: TextRange,
}

/// Where the user's function, loader or storer at a place is defined.
pub fn user_definition(analysis: &Analysis, offset: TextSize, sources: JavaSources<'_>) -> Option<Declaration> {
    Some(match function_at(analysis, offset)? {
        UserFunction::Script(ScriptFunction { source, at, .. }) => {
            Declaration { file: SourceFile { path: source.path.clone(), text: source.text.clone() }, range: *at }
        }
        UserFunction::Java(class) => {
            let (file, declaration) = in_source(class, sources)?;
            Declaration { file, range: declaration.map(|found| found.at).unwrap_or_default() }
        }
    })
}

/// Adds the comment of the Java class at a place, which its jar does not hold.
pub(crate) fn add_javadoc(markup: &mut Markup, analysis: &Analysis, offset: TextSize, sources: JavaSources<'_>) {
    if let Some(UserFunction::Java(class)) = function_at(analysis, offset)
        && let Some((_, Some(declaration))) = in_source(class, sources)
    {
        add_documentation(markup, &declaration.documentation);
    }
}

/// A source in another language, such as Scala, has no declaration that we can find.
fn in_source(class: &JavaClass, sources: JavaSources<'_>) -> Option<(SourceFile, Option<JavaDeclaration>)> {
    let file = sources(class.source_path.as_ref()?)?;
    let declaration = declaration_in_source(&class.name, &file.text);
    Some((file, declaration))
}

fn function_at(analysis: &Analysis, offset: TextSize) -> Option<UserFunction<'_>> {
    let site = Site::at(analysis, offset);
    let placed = site.placed?;
    let is_here = |range: TextRange| placed.span_of(range).range.contains_inclusive(offset);
    let name = match &placed.statement.syntax {
        Statement::Define { name, definition: ast::Definition::Function(spec) } => {
            [name, &spec.name].iter().find(|name| is_here(name.range))?;
            match analysis.definition_before(&spec.name.text, site.before) {
                Some(Definition::Function { class, .. }) => class,
                _ => &spec.name.text,
            }
        }
        _ => placed.checked.as_ref()?.references.iter().find_map(|reference| match &reference.target {
            Target::UserFunction(name) | Target::UserStorage(name) if is_here(reference.range) => Some(name),
            _ => None,
        })?,
    };
    analysis.user_function(site.definitions_before(), name)
}

/// One line, such as `loud(word) -> loud:chararray`.
pub(crate) fn signature(name: &str, function: &ScriptFunction) -> String {
    let parameters = if function.is_certain { function.parameters.join(", ") } else { "...".to_owned() };
    abridged(format_args!("{name}({parameters}) -> {}", result(&function.output)), SIGNATURE_BYTES)
}

fn result(output: &Output) -> String {
    match output {
        Output::Type(ty) => ty.keyword().to_owned(),
        Output::Written(schema) => schema.split_whitespace().collect::<Vec<_>>().join(" "),
        Output::Computed => "?".to_owned(),
    }
}

pub(crate) fn add_documentation(markup: &mut Markup, documentation: &str) {
    if !documentation.is_empty() {
        markup.code("text", &abridged(documentation, DOCUMENTATION_BYTES));
    }
}

pub(crate) fn describe(markup: &mut Markup, name: &str, function: UserFunction<'_>) {
    let is_computed = match function {
        UserFunction::Script(function) => {
            markup.code("pig", &signature(name, function));
            add_documentation(markup, &function.documentation);
            function.output == Output::Computed
        }
        UserFunction::Java(class) => describe_class(markup, class),
    };
    if is_computed {
        markup.paragraph().words("Its own code gives its schema, and is asked only with trust.");
    }
}

/// Says whether its schema is computed.
fn describe_class(markup: &mut Markup, class: &JavaClass) -> bool {
    let is_function = class.roles.contains(&Role::Function);
    if is_function {
        markup
            .code("pig", &abridged(format_args!("{}(...) -> {}", class.name, result(&class.output)), SIGNATURE_BYTES));
    } else {
        markup.code("pig", &class.name);
    }
    if let Some(base) = class.unseen_base.as_ref().filter(|base| **base != class.name) {
        markup.paragraph().words("It builds on ").name(base).words(", which no registered jar holds.");
    }
    let roles = class.roles.iter().filter(|role| **role != Role::Function || !class.roles.contains(&Role::Filter));
    for (index, role) in roles.enumerate() {
        let start = if index == 0 { markup.paragraph().words("A Java ") } else { markup.words(" and ") };
        start.words(role.noun());
    }
    if !class.roles.is_empty() {
        markup.words(".");
    }
    if class.constructors.iter().any(|constructor| !constructor.parameters.is_empty()) {
        markup.paragraph().words("Its constructors:").code("pig", &class.constructor_forms().join("\n"));
    }
    if is_function { class.output == Output::Computed || class.has_overloads } else { class.has_own_schema }
}
