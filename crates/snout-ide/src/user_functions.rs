//! The user's own functions and classes: what they are, and where they are defined.

use snout_analysis::{Analysis, Definition, Placed, SourceFile, Target, UserFunction};
use snout_signatures::{DeclaredOutput, JavaClass, JavaDeclaration, Role, ScriptFunction, declaration_in_source};
use snout_syntax::ast::{self, Statement};
use snout_syntax::{TextRange, TextSize};

use crate::Markup;
use crate::cursor::Cursor;
use crate::markup::abridged;
use crate::script::references_in;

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
            let range = if let Some(found) = declaration { found.at } else { TextRange::default() };
            Declaration { file, range }
        }
    })
}

/// Adds the comment of the Java class at a place, which its jar does not hold.
pub(crate) fn add_javadoc(markup: &mut Markup, analysis: &Analysis, offset: TextSize, sources: JavaSources<'_>) {
    if let Some(UserFunction::Java(class)) = function_at(analysis, offset) {
        add_class_comment(markup, class, sources);
    }
}

pub(crate) fn add_class_comment(markup: &mut Markup, class: &JavaClass, sources: JavaSources<'_>) {
    if let Some((_, Some(declaration))) = in_source(class, sources) {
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
    let cursor = Cursor::at(analysis, offset);
    let placed = cursor.placed?;
    if let Statement::Define { name, definition: ast::Definition::Function(spec) } = &placed.statement.syntax {
        if !touches(placed, name.range, offset) && !touches(placed, spec.name.range, offset) {
            return None;
        }
        let class = match analysis.definition_before(&spec.name.text, cursor.before) {
            Some(Definition::Function { class, .. }) => class,
            _ => &spec.name.text,
        };
        return analysis.user_function(cursor.definitions_before(), class);
    }
    for reference in references_in(placed) {
        if let Target::UserFunction(class) | Target::UserStorage(class) = &reference.target
            && touches(placed, reference.range, offset)
        {
            return analysis.user_function(cursor.definitions_before(), class);
        }
    }
    None
}

/// Whether a range of a statement is at an offset of the script.
fn touches(placed: &Placed, range: TextRange, offset: TextSize) -> bool {
    placed.span_of(range).range.contains_inclusive(offset)
}

/// One line, such as `loud(word) -> loud:chararray`.
pub(crate) fn signature(name: &str, function: &ScriptFunction) -> String {
    let parameters = if function.is_certain { function.parameters.join(", ") } else { "...".to_owned() };
    abridged(format_args!("{name}({parameters}) -> {}", result(&function.output)), SIGNATURE_BYTES)
}

/// A Java function takes one tuple of all its arguments, so its class file does not name them.
pub(crate) fn java_signature(name: &str, class: &JavaClass) -> String {
    abridged(format_args!("{name}(...) -> {}", result(&class.output)), SIGNATURE_BYTES)
}

fn result(output: &DeclaredOutput) -> String {
    match output {
        DeclaredOutput::Type(ty) => ty.keyword().to_owned(),
        DeclaredOutput::Written(schema) => schema.split_whitespace().collect::<Vec<_>>().join(" "),
        DeclaredOutput::Computed => "?".to_owned(),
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
            function.output == DeclaredOutput::Computed
        }
        UserFunction::Java(class) => describe_class(markup, class),
    };
    if is_computed {
        markup.paragraph().words("Its own code gives its schema, and is asked only with trust.");
    }
}

/// Returns whether the class's own code computes its schema.
fn describe_class(markup: &mut Markup, class: &JavaClass) -> bool {
    let is_function = class.roles.contains(&Role::Function);
    if is_function {
        markup.code("pig", &java_signature(&class.name, class));
    } else {
        markup.code("pig", &class.name);
    }
    if let Some(base) = &class.unseen_base
        && *base != class.name
    {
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
    if is_function { class.output == DeclaredOutput::Computed || class.has_overloads } else { class.has_own_schema }
}
