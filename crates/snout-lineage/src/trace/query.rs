//! Finds the column that a user names.

use snout_analysis::wording::{a_type, count, list};
use snout_analysis::{Analysis, Key, Part, nearest, positions_named, shortest_names};
use snout_data::{Field, Schema, Type};
use snout_plan::NodeId;

use super::paths::has_unseen_name;
use crate::Graph;
use crate::graph::Node;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(String);

pub(super) fn column(analysis: &Analysis, graph: &Graph, name: &str, line: Option<u32>) -> Result<Part, QueryError> {
    for (alias, field) in readings(name) {
        if let Some(node) = relation(analysis, graph, alias, line) {
            return part(analysis, node, alias, field);
        }
    }
    Err(no_relation(graph, name, line))
}

pub(super) fn field_of_node(analysis: &Analysis, graph: &Graph, id: &str, field: &str) -> Result<Part, QueryError> {
    for node in &graph.nodes {
        if node.id == id && graph.drawn(node.plan).is_some() {
            return part(analysis, node.plan, id, field);
        }
    }
    Err(QueryError(format!("the graph has no node `{id}`")))
}

/// The ways to split a name into an alias and a field. A macro's own alias, `MACRO.ALIAS`, contains a dot itself.
fn readings(name: &str) -> Vec<(&str, &str)> {
    let Some((first_word, rest)) = name.split_once('.') else { return vec![(name, "")] };
    let (second_word, field) = rest.split_once('.').unwrap_or((rest, ""));
    let macro_alias = &name[..first_word.len() + ".".len() + second_word.len()];
    vec![(first_word, rest), (macro_alias, field)]
}

fn relation(analysis: &Analysis, graph: &Graph, alias: &str, line: Option<u32>) -> Option<NodeId> {
    if line.is_none() {
        for (name, node) in &analysis.relations {
            if name == alias && graph.drawn(*node).is_some() {
                return Some(*node);
            }
        }
    }
    for node in graph.nodes.iter().rev() {
        if node.aliases().any(|own| own == alias) && (line.is_none() || node.script_line <= line) {
            return Some(node.plan);
        }
    }
    None
}

fn no_relation(graph: &Graph, name: &str, line: Option<u32>) -> QueryError {
    let aliases: Vec<&str> = graph.nodes.iter().flat_map(Node::aliases).collect();
    let alias = name.split('.').next().unwrap_or_default();
    if let Some(line) = line
        && aliases.contains(&alias)
    {
        return QueryError(format!("`{alias}` is not defined on or before line {line}"));
    }
    match intended_alias(name, alias, &aliases) {
        Some(intended) => QueryError(format!("the script has no relation `{alias}`; did you mean `{intended}`?")),
        None => QueryError(format!("the script has no relation `{alias}`")),
    }
}

/// The user may have misspelt an alias or a macro's alias, or left out the macro's name.
fn intended_alias<'a>(name: &str, first_word: &str, aliases: &[&'a str]) -> Option<&'a str> {
    if let Some(intended) = nearest(first_word, aliases.iter().copied()) {
        return Some(intended);
    }
    if let Some((second_dot, _)) = name.match_indices('.').nth(1)
        && let Some(intended) = nearest(&name[..second_dot], aliases.iter().copied())
    {
        return Some(intended);
    }
    for alias in aliases {
        if let Some((_, in_macro)) = alias.split_once('.')
            && in_macro == first_word
        {
            return Some(alias);
        }
    }
    None
}

/// Resolves a path such as `order.customer.id` in a relation.
fn part(analysis: &Analysis, node: NodeId, alias: &str, written: &str) -> Result<Part, QueryError> {
    let mut path = Vec::new();
    let mut owner = alias.to_owned();
    let mut owner_type: Option<&Type> = None;
    let mut row = analysis.schema(node);
    for word in written.split('.') {
        let is_unseen = match owner_type {
            Some(ty) if ty.unseen_cause().is_some() => true,
            Some(Type::Tuple(_) | Type::Bag(_)) => false,
            Some(ty) => return Err(QueryError(format!("`{owner}` is {}, which has no fields", a_type(ty)))),
            None => matches!(path.last(), Some(Key::Named(_))),
        };
        let key = if is_unseen { Key::Named(word.into()) } else { key_as_shown(analysis, row, word, &owner)? };
        owner_type = match (&key, row) {
            (Key::At(position), Some(row)) => Some(&row[*position].ty),
            _ => None,
        };
        row = owner_type.and_then(Type::fields).filter(|fields| !fields.is_empty());
        owner = format!("{owner}.{word}");
        path.push(key);
    }
    Ok(Part { node, path })
}

/// A field may be named as Pig names it, or as a trace shows it, without the names that Pig generates in macros.
fn key_as_shown(analysis: &Analysis, row: Option<&Schema>, word: &str, owner: &str) -> Result<Key, QueryError> {
    let refusal = match key(row, word, owner) {
        Ok(found) => return Ok(found),
        Err(refusal) => refusal,
    };
    let mut namesakes = Vec::new();
    for (position, field) in row.iter().flat_map(|row| row.iter()).enumerate() {
        let shown = analysis.without_generated_names(field.name().map_or("", |name| name));
        if !word.is_empty() && (shown == word || shown.ends_with(&format!("::{word}"))) {
            namesakes.push(position);
        }
    }
    match namesakes[..] {
        [only] => Ok(Key::At(only)),
        _ => Err(QueryError(analysis.without_generated_names(&refusal))),
    }
}

fn key(row: Option<&Schema>, word: &str, owner: &str) -> Result<Key, String> {
    if word.is_empty() {
        let first = first_name(row).unwrap_or("$0");
        return Err(format!("name a column of `{owner}`, such as '{owner}.{first}'; a `$` needs quotes in a shell"));
    }
    match (row, position(word)) {
        (None, Some(position)) => Ok(Key::At(position)),
        (None, None) => Err(format!("`{owner}` has no schema, so give a position, such as '{owner}.$0'")),
        (Some(row), Some(_)) if row.unseen_columns().is_some() => Ok(Key::Named(word.into())),
        (Some(row), Some(position)) if position < row.len() => Ok(Key::At(position)),
        (Some(row), Some(_)) => Err(format!("there is no `{word}`: `{owner}` has {}", count(row.len(), "column"))),
        (Some(row), None) => key_of_name(row, word, owner),
    }
}

fn first_name(row: Option<&Schema>) -> Option<&str> {
    Some(row?.first()?.name()?)
}

fn position(word: &str) -> Option<usize> {
    Some(word.strip_prefix('$')?.parse::<u32>().ok()? as usize)
}

fn key_of_name(row: &Schema, word: &str, owner: &str) -> Result<Key, String> {
    match &positions_named(row, word)[..] {
        [only] => Ok(Key::At(*only)),
        [] if row.iter().any(has_unseen_name) => Ok(Key::Named(word.into())),
        [] => Err(format!("`{owner}` has no field `{word}`; {}", advice(row, word, owner))),
        several => {
            let names: Vec<_> = several.iter().filter_map(|position| row[*position].name()).collect();
            Err(format!("`{word}` could be {} in `{owner}`", list(names.into_iter(), "or")))
        }
    }
}

/// What to tell a user who names a field that a row does not have.
fn advice(row: &Schema, word: &str, owner: &str) -> String {
    let short_names = shortest_names(row);
    let mut columns = Vec::new();
    for (position, name) in short_names.iter().enumerate() {
        columns.push(match name {
            Some(name) => name.to_string(),
            None => format!("${position}"),
        });
    }
    for (field, column) in row.iter().zip(&columns) {
        if let Some(inner_fields) = field.ty.fields()
            && !positions_named(inner_fields, word).is_empty()
        {
            return format!("did you mean `{owner}.{column}.{word}`?");
        }
    }
    let full_names = row.iter().filter_map(Field::name).map(|name| name.as_str());
    match nearest(word, short_names.iter().flatten().copied().chain(full_names)) {
        Some(intended) => format!("did you mean `{owner}.{intended}`?"),
        None => format!("it has {}", list(columns.into_iter(), "and")),
    }
}
