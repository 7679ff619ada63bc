//! What the name at a place means.

mod callables;
mod keywords;
mod origins;
mod parameters;
mod schemas;
mod unfinished;

pub(crate) use callables::macro_signature;
pub(crate) use keywords::page as keyword_page;
use snout_analysis::{Analysis, Checked, Mention, Placed, Reference, Target, mentions};
use snout_data::Schema;
use snout_syntax::ast::{self, Command, OperatorKind, Statement};
use snout_syntax::{TextRange, TextSize};

use crate::Markup;
use crate::cursor::Cursor;
use crate::script::{after, references_in, script};
use crate::user_functions::{JavaSources, add_javadoc};

#[derive(Debug)]
pub struct Hover {
    pub range: TextRange,
    pub contents: Markup,
}

pub fn hover(analysis: &Analysis, offset: TextSize, sources: JavaSources<'_>) -> Option<Hover> {
    let mut found = on_character(analysis, offset).or_else(|| on_previous_character(analysis, offset))?;
    add_javadoc(&mut found.contents, analysis, found.range.start(), sources);
    Some(found)
}

/// A cursor just after a name is still on that name.
fn on_previous_character(analysis: &Analysis, offset: TextSize) -> Option<Hover> {
    let previous = offset.checked_sub(1.into())?;
    if script(analysis).is_char_boundary(previous.into()) { on_character(analysis, previous) } else { None }
}

fn on_character(analysis: &Analysis, offset: TextSize) -> Option<Hover> {
    let cursor = Cursor::at(analysis, offset);
    match (parameters::hover(analysis, offset), on_name(&cursor, offset)) {
        // A parameter that stands for an alias or field is both.
        (Some(parameter), Some(mut name)) => {
            name.contents.append(&parameter.contents);
            Some(name)
        }
        (Some(only), None) | (None, Some(only)) => Some(only),
        (None, None) => keywords::hover(&cursor, offset),
    }
}

fn on_name(cursor: &Cursor<'_>, offset: TextSize) -> Option<Hover> {
    let placed = cursor.placed?;
    for reference in references_in(placed) {
        let range = placed.span_of(reference.range).range;
        if range.contains(offset) {
            return Some(Hover { range, contents: resolved(cursor, placed, reference)? });
        }
    }
    for (name, role) in unresolved_names(placed) {
        let range = placed.span_of(name.range).range;
        if range.contains(offset) {
            return Some(Hover { range, contents: unresolved(cursor, &name.text, role)? });
        }
    }
    match placed.statement.syntax {
        Statement::Unreadable(_) => unfinished::hover(cursor, offset),
        _ => None,
    }
}

fn resolved(cursor: &Cursor<'_>, placed: &Placed, reference: &Reference) -> Option<Markup> {
    let analysis = cursor.analysis;
    let schema = match (&reference.target, placed.bindings().last()) {
        (Target::Relation(slot), _) => analysis.schema(placed.node(*slot)),
        (Target::Declared(_), Some((_, node))) if !is_in_block(placed, reference.range) => analysis.schema(node),
        _ => None,
    };
    let name = &placed.text()[reference.range];
    let mut contents = target(cursor, name, &reference.target, placed.checked.as_ref()?, schema)?;
    if let Target::Field(used) = &reference.target {
        origins::add(&mut contents, analysis, cursor.before, used);
    }
    Some(contents)
}

fn is_in_block(placed: &Placed, range: TextRange) -> bool {
    let Statement::Operator { operator, .. } = &placed.statement.syntax else { return false };
    let OperatorKind::Foreach { block, .. } = &operator.kind else { return false };
    block.iter().any(|nested| nested.range.contains_range(range))
}

/// `schema` is that of the relation that the target is, or that it declares a column of.
fn target(
    cursor: &Cursor<'_>,
    name: &str,
    target: &Target,
    checked: &Checked,
    schema: Option<&Schema>,
) -> Option<Markup> {
    match target {
        Target::Relation(_) => Some(schemas::relation(cursor, name, schema)),
        Target::Field(used) => schemas::used_field(cursor, name, used),
        Target::Declared(field) => Some(schemas::declared_field(cursor, field, schema)),
        Target::Local(index) => Some(schemas::field(cursor, &checked.locals[*index], None)),
        Target::Function(function) => Some(callables::class(cursor, name, function.class, false)),
        Target::Storage(storage) => Some(callables::class(cursor, name, storage.class, true)),
        Target::UserFunction(class) => Some(callables::class(cursor, name, class, false)),
        Target::UserStorage(class) => Some(callables::class(cursor, name, class, true)),
    }
}

/// The role of a name for which the checker leaves no reference.
#[derive(Clone, Copy)]
enum NameRole {
    Read,
    Bound,
    Macro,
    Callable,
}

fn unresolved_names(placed: &Placed) -> Vec<(&ast::Name, NameRole)> {
    fn all<'a>(names: impl IntoIterator<Item = &'a ast::Name>, part: NameRole) -> Vec<(&'a ast::Name, NameRole)> {
        names.into_iter().map(|name| (name, part)).collect()
    }
    match &placed.statement.syntax {
        Statement::Command(Command::Dump(alias) | Command::Describe(alias)) => all(alias, NameRole::Read),
        Statement::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => {
            all(&inspect.alias, NameRole::Read)
        }
        Statement::MacroCall(call) => [
            all([&call.name], NameRole::Macro),
            all(&call.arguments, NameRole::Read),
            all(&call.results, NameRole::Bound),
        ]
        .concat(),
        Statement::Macro(definition) => all([&definition.name], NameRole::Macro),
        Statement::Define { name, definition: ast::Definition::Function(spec) } => {
            all([name, &spec.name], NameRole::Callable)
        }
        Statement::Define { name, .. } => all([name], NameRole::Callable),
        other => {
            let mut names = Vec::new();
            for mention in mentions(other) {
                match mention {
                    Mention::Command(name) => names.push((name, NameRole::Callable)),
                    Mention::Alias(name) => names.push((name, NameRole::Bound)),
                    _ => {}
                }
            }
            names
        }
    }
}

fn unresolved(cursor: &Cursor<'_>, name: &str, role: NameRole) -> Option<Markup> {
    match role {
        NameRole::Read => alias(cursor, name, cursor.before),
        NameRole::Bound if cursor.in_macro => {
            alias(cursor, name, cursor.before + 1).or_else(|| alias(cursor, name, cursor.before))
        }
        NameRole::Bound => alias(cursor, name, after(cursor.analysis, cursor.before)),
        NameRole::Macro => callables::macro_named(cursor, name),
        NameRole::Callable => callables::named(cursor, name, false),
    }
}

fn alias(cursor: &Cursor<'_>, name: &str, before: usize) -> Option<Markup> {
    let analysis = cursor.analysis;
    let name = cursor.spellings.expanded(name);
    // DESCRIBE can name an alias inside a FOREACH block as `outer::nested`.
    // See the conformance case grunt/describe-nested-aliases.
    let Some((outer, nested)) = name.split_once("::") else {
        return Some(schemas::relation(cursor, &name, analysis.schema(analysis.alias_before(&name, before)?)));
    };
    let checked = analysis.statements[analysis.statement_of(analysis.alias_before(outer, before)?)].checked.as_ref()?;
    let local = checked.locals.iter().rfind(|local| local.name().is_some_and(|own| own == nested))?;
    Some(schemas::field(cursor, local, None))
}
