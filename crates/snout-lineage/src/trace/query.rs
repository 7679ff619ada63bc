//! Finds the column that a user names.

use snout_analysis::wording::{a_type, count, list};
use snout_analysis::{Analysis, Key, Part, nearest, positions_named, shortest_names};
use snout_data::{Name, Schema, Type};
use snout_plan::NodeId;

use super::paths::is_nameless;
use crate::Graph;
use crate::graph::{Node, NodeKind};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(String);

pub(super) fn column(analysis: &Analysis, graph: &Graph, name: &str, line: Option<u32>) -> Result<Part, QueryError> {
    // A macro's own alias has a dot in it too.
    let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]).take(2);
    let mut splits = ends.map(|end| (&name[..end], name.get(end + 1..).unwrap_or_default()));
    let found = splits.find_map(|(alias, field)| Some((alias, relation(analysis, graph, alias, line)?, field)));
    match found {
        Some((alias, node, field)) => path(analysis, node, alias, field),
        None => Err(no_relation(graph, name, line)),
    }
}

pub(super) fn field_of_node(analysis: &Analysis, graph: &Graph, id: &str, field: &str) -> Result<Part, QueryError> {
    let node = graph.nodes.iter().find(|node| node.id == id && graph.drawn(node.plan).is_some());
    path(analysis, node.ok_or_else(|| QueryError(format!("the graph has no node `{id}`")))?.plan, id, field)
}

fn aliases(node: &Node) -> impl Iterator<Item = &Name> {
    node.alias.iter().chain(&node.other_aliases).filter(|_| node.kind != NodeKind::Dump)
}

fn relation(analysis: &Analysis, graph: &Graph, alias: &str, line: Option<u32>) -> Option<NodeId> {
    let last = analysis.relations.iter().find(|(name, node)| name == alias && graph.drawn(*node).is_some());
    let mut definitions = graph.nodes.iter().filter(|node| aliases(node).any(|own| own == alias));
    match (line, last) {
        (None, Some((_, node))) => Some(*node),
        _ => definitions.rfind(|node| line.is_none() || node.script_line <= line).map(|node| node.plan),
    }
}

fn no_relation(graph: &Graph, name: &str, line: Option<u32>) -> QueryError {
    let all = || graph.nodes.iter().flat_map(aliases).map(Name::as_str);
    let alias = name.split('.').next().unwrap_or_default();
    if let Some(line) = line.filter(|_| all().any(|own| own == alias)) {
        return QueryError(format!("`{alias}` is not defined on or before line {line}"));
    }
    let in_macro = name.match_indices('.').nth(1).and_then(|(at, _)| nearest(&name[..at], all()));
    let unqualified = || all().find(|own| own.split_once('.').is_some_and(|(_, own)| own == alias));
    let meant = nearest(alias, all()).or(in_macro).or_else(unqualified);
    let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
    QueryError(format!("the script has no relation `{alias}`{hint}"))
}

fn path(analysis: &Analysis, node: NodeId, alias: &str, written: &str) -> Result<Part, QueryError> {
    let (mut row, mut path, mut owner) = (analysis.schema(node), Vec::new(), alias.to_owned());
    let mut ty: Option<&Type> = None;
    for word in written.split('.') {
        if let Some(ty) = ty.filter(|ty| !matches!(ty, Type::Tuple(_) | Type::Bag(_)) && ty.unseen_cause().is_none()) {
            return Err(QueryError(format!("`{owner}` is {}, which has no fields", a_type(ty))));
        }
        let is_hidden = matches!(path.last(), Some(Key::Named(_))) || ty.is_some_and(|ty| ty.unseen_cause().is_some());
        let key = if is_hidden { Key::Named(word.into()) } else { key(row, word, &owner).map_err(QueryError)? };
        ty = if let Key::At(at) = key { row.map(|row| &row[at].ty) } else { None };
        (row, owner) = (ty.and_then(Type::fields).filter(|row| !row.is_empty()), format!("{owner}.{word}"));
        path.push(key);
    }
    Ok(Part { node, path })
}

fn key(row: Option<&Schema>, word: &str, owner: &str) -> Result<Key, String> {
    let position = word.strip_prefix('$').and_then(|digits| digits.parse::<u32>().ok()).map(|at| at as usize);
    if word.is_empty() {
        let first = row.and_then(|row| row.first()?.name()).map_or("$0", Name::as_str);
        return Err(format!("name a column of `{owner}`, such as '{owner}.{first}'; a `$` needs quotes in a shell"));
    }
    let Some(row) = row else {
        return position
            .map(Key::At)
            .ok_or(format!("`{owner}` has no schema, so give a position, such as '{owner}.$0'"));
    };
    match (position, &positions_named(row, word)[..]) {
        (Some(_), _) if row.unseen_columns().is_some() => Ok(Key::Named(word.into())),
        (Some(at), _) if at < row.len() => Ok(Key::At(at)),
        (Some(_), _) => Err(format!("there is no `{word}`: `{owner}` has {}", count(row.len(), "column"))),
        (None, [only]) => Ok(Key::At(*only)),
        (None, []) if row.iter().any(is_nameless) => Ok(Key::Named(word.into())),
        (None, []) => Err(no_field(row, word, owner)),
        (None, several) => {
            let names = several.iter().filter_map(|at| row[*at].name()).collect::<Vec<_>>();
            Err(format!("`{word}` could be {} in `{owner}`", list(names.into_iter(), "or")))
        }
    }
}

fn no_field(row: &Schema, word: &str, owner: &str) -> String {
    let short = shortest_names(row);
    let names = || short.iter().flatten().copied().chain(row.iter().filter_map(|field| Some(field.name()?.as_str())));
    let holds_it = |(at, field): (usize, &snout_data::Field)| {
        let outer = short[at].map_or_else(|| format!("${at}"), str::to_owned);
        (!positions_named(field.ty.fields()?, word).is_empty()).then(|| format!("{outer}.{word}"))
    };
    let meant = row.iter().enumerate().find_map(holds_it).or_else(|| nearest(word, names()).map(str::to_owned));
    let all = short.iter().enumerate().map(|(at, name)| name.map_or_else(|| format!("${at}"), str::to_owned));
    let hint =
        meant.map_or_else(|| format!("it has {}", list(all, "and")), |it| format!("did you mean `{owner}.{it}`?"));
    format!("`{owner}` has no field `{word}`; {hint}")
}
