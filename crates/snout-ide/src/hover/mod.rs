//! What the name at a place means.

mod callables;
mod keywords;
mod origins;
mod parameters;
mod schemas;
mod unfinished;

pub(crate) use callables::macro_signature;
pub(crate) use keywords::page as keyword_page;
use snout_analysis::{Analysis, Checked, Placed, Target};
use snout_data::Schema;
use snout_syntax::ast::{self, Command, OperatorKind, Statement};
use snout_syntax::{TextRange, TextSize};

use crate::Markup;
use crate::site::{Site, after, script};
use crate::user_functions::{JavaSources, add_javadoc};

#[derive(Debug)]
pub struct Hover {
    pub range: TextRange,
    pub contents: Markup,
}

pub fn hover(analysis: &Analysis, offset: TextSize, sources: JavaSources<'_>) -> Option<Hover> {
    // A cursor just after a name is still on it.
    let back = || offset.checked_sub(1.into()).filter(|before| script(analysis).is_char_boundary((*before).into()));
    let mut found = on_character(analysis, offset).or_else(|| on_character(analysis, back()?))?;
    add_javadoc(&mut found.contents, analysis, found.range.start(), sources);
    Some(found)
}

fn on_character(analysis: &Analysis, offset: TextSize) -> Option<Hover> {
    let site = Site::at(analysis, offset);
    match (parameters::hover(analysis, offset), on_name(&site, offset)) {
        // A parameter that stands for an alias or field is both.
        (Some(parameter), Some(mut name)) => {
            name.contents.append(&parameter.contents);
            Some(name)
        }
        (parameter, name) => parameter.or(name).or_else(|| keywords::hover(&site, offset)),
    }
}

fn on_name(site: &Site<'_>, offset: TextSize) -> Option<Hover> {
    let analysis = site.analysis;
    let placed = site.placed?;
    let under_cursor = |range: TextRange| Some(placed.span_of(range).range).filter(|written| written.contains(offset));
    let mut references = placed.checked.iter().flat_map(|checked| &checked.references);
    if let Some((reference, range)) = references.find_map(|found| Some((found, under_cursor(found.range)?))) {
        let schema = match reference.target {
            Target::Relation(slot) => analysis.schema(placed.node(slot)),
            Target::Declared(_) if !is_in_block(placed, reference.range) => {
                placed.bindings().last().and_then(|(_, node)| analysis.schema(node))
            }
            _ => None,
        };
        let mut contents =
            target(site, &placed.text()[reference.range], &reference.target, placed.checked.as_ref()?, schema)?;
        if let Target::Field(used) = &reference.target {
            origins::add(&mut contents, analysis, site.before, used);
        }
        return Some(Hover { range, contents });
    }
    match unresolved_names(placed).into_iter().find_map(|(name, part)| Some((name, part, under_cursor(name.range)?))) {
        Some((name, part, range)) => Some(Hover { range, contents: unresolved(site, &name.text, part)? }),
        None if matches!(placed.statement.syntax, Statement::Unreadable(_)) => unfinished::hover(site, offset),
        None => None,
    }
}

fn is_in_block(placed: &Placed, range: TextRange) -> bool {
    let Statement::Operator { operator, .. } = &placed.statement.syntax else { return false };
    let OperatorKind::Foreach { block, .. } = &operator.kind else { return false };
    block.iter().any(|nested| nested.range.contains_range(range))
}

/// `schema` is that of the relation that the target is, or that it declares a column of.
fn target(site: &Site<'_>, name: &str, target: &Target, checked: &Checked, schema: Option<&Schema>) -> Option<Markup> {
    match target {
        Target::Relation(_) => Some(schemas::relation(site, name, schema)),
        Target::Field(used) => schemas::used_field(site, name, used),
        Target::Declared(field) => Some(schemas::declared_field(site, field, schema)),
        Target::Local(index) => Some(schemas::field(site, &checked.locals[*index], None)),
        Target::Function(function) => Some(callables::class(site, name, function.class, false)),
        Target::Storage(storage) => Some(callables::class(site, name, storage.class, true)),
        Target::UserFunction(class) => Some(callables::class(site, name, class, false)),
        Target::UserStorage(class) => Some(callables::class(site, name, class, true)),
    }
}

/// The part that a name plays where the checker leaves no reference.
#[derive(Clone, Copy)]
enum Part {
    Read,
    Bound,
    Macro,
    Callable,
}

fn unresolved_names(placed: &Placed) -> Vec<(&ast::Name, Part)> {
    fn all<'a>(names: impl IntoIterator<Item = &'a ast::Name>, part: Part) -> Vec<(&'a ast::Name, Part)> {
        names.into_iter().map(|name| (name, part)).collect()
    }
    match &placed.statement.syntax {
        Statement::Command(Command::Dump(alias) | Command::Describe(alias)) => all(alias, Part::Read),
        Statement::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => all(&inspect.alias, Part::Read),
        Statement::MacroCall(call) => {
            [all([&call.name], Part::Macro), all(&call.arguments, Part::Read), all(&call.results, Part::Bound)].concat()
        }
        Statement::Macro(definition) => all([&definition.name], Part::Macro),
        Statement::Define { name, definition: ast::Definition::Function(spec) } => {
            all([name, &spec.name], Part::Callable)
        }
        Statement::Define { name, .. } => all([name], Part::Callable),
        other => snout_analysis::mentions(other)
            .into_iter()
            .filter_map(|mention| match mention {
                snout_analysis::Mention::Command(name) => Some((name, Part::Callable)),
                snout_analysis::Mention::Alias(name) => Some((name, Part::Bound)),
                _ => None,
            })
            .collect(),
    }
}

fn unresolved(site: &Site<'_>, name: &str, part: Part) -> Option<Markup> {
    match part {
        Part::Read => alias(site, name, site.before),
        Part::Bound if site.in_macro => alias(site, name, site.before + 1).or_else(|| alias(site, name, site.before)),
        Part::Bound => alias(site, name, after(site.analysis, site.before)),
        Part::Macro => callables::macro_named(site, name),
        Part::Callable => callables::named(site, name, false),
    }
}

fn alias(site: &Site<'_>, name: &str, before: usize) -> Option<Markup> {
    let analysis = site.analysis;
    let name = site.spellings.expanded(name);
    // DESCRIBE can name an alias inside a FOREACH block as `outer::nested`.
    let Some((outer, nested)) = name.split_once("::") else {
        return Some(schemas::relation(site, &name, analysis.schema(analysis.alias_before(&name, before)?)));
    };
    let checked = analysis.statements[analysis.statement_of(analysis.alias_before(outer, before)?)].checked.as_ref()?;
    let local = checked.locals.iter().rfind(|local| local.name().is_some_and(|own| own == nested))?;
    Some(schemas::field(site, local, None))
}
