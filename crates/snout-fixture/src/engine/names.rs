//! What the keys of `given` and `expect` mean in a script.

use rustc_hash::FxHashSet;
use snout_analysis::wording::count;
use snout_analysis::{AliasDefinition, Analysis, nearest};
use snout_data::{Name, Unseen};
use snout_plan::{Action, NodeId, Operator};
use snout_syntax::{Code, ast};

use super::NEEDS_TRUST;
use crate::format::suggesting;
use crate::{Mistake, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Given,
    /// In a test of a macro, the given rows are for the relations that the call reads.
    GivenToMacro,
    Expected,
}

/// One of the things that a key may name. Several may have one name.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: String,
    pub node: NodeId,
    /// For an alias, its name in the analysis and which of its definitions this is.
    pub definition: Option<(Name, usize)>,
    /// Whether it is defined as in `b = a;`, and so shares its node with an earlier alias.
    pub is_copy: bool,
}

impl Named {
    fn alias(definition: AliasDefinition) -> Named {
        let AliasDefinition { alias, written, node, earlier_definitions, is_copy } = definition;
        Named { name: written.to_string(), node, definition: Some((alias, earlier_definitions)), is_copy }
    }

    fn path(name: impl Into<String>, node: NodeId) -> Named {
        Named { name: name.into(), node, definition: None, is_copy: false }
    }

    fn is_path_called(&self, name: &str) -> bool {
        let is_keyword = [STORE, DUMP].contains(&&*self.name);
        normalised(&self.name) == normalised(name) || is_keyword && self.name.eq_ignore_ascii_case(name)
    }

    /// A macro's own alias may also be called by its name in the macro, or by Pig's name for it.
    fn is_macro_alias_called(&self, name: &str) -> bool {
        matches!(self.name.split_once('.'), Some((_, own)) if own == name)
            || matches!(&self.definition, Some((pigs_name, _)) if pigs_name == name)
    }
}

/// The keys that name an output by its keyword.
const STORE: &str = "STORE";
const DUMP: &str = "DUMP";

pub(super) fn aliases(analysis: &Analysis) -> Vec<Named> {
    analysis.alias_definitions().into_iter().map(Named::alias).collect()
}

/// The paths of the LOADs, or else those of the STOREs followed by the words STORE and DUMP. A path with parameters is
/// listed twice: as it is written, and with their values.
pub(crate) fn paths(analysis: &Analysis, side: Side) -> Vec<Named> {
    let mut found = vec![];
    for node in analysis.nodes() {
        if analysis.placed(node).is_speculative {
            continue;
        }
        let path = match analysis.operator(node) {
            Some(Operator::Load(load)) if side != Side::Expected => normalised(&load.path),
            Some(Operator::Store(store)) if side == Side::Expected => normalised(&store.path),
            _ => continue,
        };
        if let Some(written) = analysis.written_path(node)
            && normalised(written) != path
        {
            found.push(Named::path(written, node));
        }
        found.push(Named::path(path, node));
    }
    if side == Side::Expected {
        for step in &analysis.steps {
            match step.action {
                Action::Sink(node) => found.push(Named::path(STORE, node)),
                Action::Dump(node) => found.push(Named::path(DUMP, node)),
                _ => {}
            }
        }
    }
    found
}

/// Gives one spelling to `${DAY}` and `$DAY`, and to a folder with and without its last slash.
fn normalised(path: &str) -> String {
    let path = path.trim_end_matches('/');
    let mut normal = String::new();
    let mut copied = 0;
    for ast::Placeholder { name, range } in ast::placeholders(path) {
        normal += &format!("{}${name}", &path[copied..range.start]);
        copied = range.end;
    }
    normal + &path[copied..]
}

/// What a key names: one thing, or all the LOADs of a path. `name#2` is the second of several.
pub(crate) fn resolve(analysis: &Analysis, key: &Word, side: Side) -> Result<Vec<Named>, Mistake> {
    resolve_among(analysis, aliases(analysis), key, side)
}

pub(super) fn resolve_among(
    analysis: &Analysis,
    aliases: Vec<Named>,
    key: &Word,
    side: Side,
) -> Result<Vec<Named>, Mistake> {
    let mut found = all_called(analysis, &aliases, &key.value, side);
    if found.is_empty() {
        return resolve_numbered(analysis, aliases, key, side);
    }
    let last = found.len() - 1;
    let is_path = found[0].definition.is_none();
    let index = match side {
        Side::Expected => last,
        _ if is_path => return Ok(found),
        Side::Given => 0,
        Side::GivenToMacro => found.iter().rposition(|one| analysis.placed(one.node).call.is_none()).unwrap_or(last),
    };
    Ok(vec![found.swap_remove(index)])
}

fn resolve_numbered(analysis: &Analysis, aliases: Vec<Named>, key: &Word, side: Side) -> Result<Vec<Named>, Mistake> {
    let Some((name, number)) = split_number(&key.value) else { return Err(unknown(analysis, key, side, aliases)) };
    let mut found = all_called(analysis, &aliases, name, side);
    if found.is_empty() {
        return Err(unknown(analysis, key, side, aliases));
    }
    if !(1..=found.len()).contains(&number) {
        let message =
            format!("the script has {} of `{}`, counted from 1", count(found.len(), "definition"), found[0].name);
        return Err(Mistake::error(Code::UnknownRelation, key.at, message));
    }
    Ok(vec![found.swap_remove(number - 1)])
}

pub(super) fn split_number(key: &str) -> Option<(&str, usize)> {
    let (name, number) = key.rsplit_once('#')?;
    Some((name, number.parse().ok()?))
}

/// An alias wins over a path, and a path over a macro's own alias.
fn all_called(analysis: &Analysis, aliases: &[Named], name: &str, side: Side) -> Vec<Named> {
    let mut found: Vec<_> = aliases.iter().filter(|alias| alias.name == name).cloned().collect();
    if found.is_empty() {
        found = paths(analysis, side);
        found.retain(|path| path.is_path_called(name));
    }
    if found.is_empty() {
        found.extend(aliases.iter().filter(|alias| alias.is_macro_alias_called(name)).cloned());
    }
    found
}

fn unknown(analysis: &Analysis, key: &Word, side: Side, aliases: Vec<Named>) -> Mistake {
    let keyword = if side == Side::Expected { "STORE" } else { "LOAD" };
    let message = format!("the script has no alias or {keyword} path `{}`", key.value);
    let paths = paths(analysis, side);
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for Named { name, .. } in aliases.iter().chain(&paths) {
        if seen.insert(name) {
            names.push(name.as_str());
        }
    }
    let mut mistake = suggesting(Mistake::error(Code::UnknownRelation, key.at, message), key, &names);
    // The name may be one that a backtick command gives.
    let may_appear = analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::Command(_)));
    if may_appear && nearest(&key.value, aliases.iter().map(|alias| &*alias.name)).is_none() {
        mistake.code = NEEDS_TRUST;
    }
    mistake
}

/// The shortest key that means this node, which may be a relation or a STORE.
pub(crate) fn key_of(analysis: &Analysis, node: NodeId, side: Side) -> Option<String> {
    let mut all = aliases(analysis);
    all.extend(paths(analysis, side));
    let index = all.iter().position(|named| named.node == node)?;
    let name = &all[index].name;
    let number = all[..=index].iter().filter(|named| named.name == *name).count();
    for key in [name.clone(), format!("{name}#{number}")] {
        if let Ok([only]) = resolve(analysis, &Word::unplaced(&key), side).as_deref()
            && only.node == node
        {
            return Some(key);
        }
    }
    None
}
