//! What the keys of `given` and `expect` mean in a script.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::wording::count;
use snout_analysis::{Analysis, Mention, Placed, mentions, nearest, own_alias};
use snout_data::{Name, Unseen};
use snout_plan::{Action, NodeId, Operator, Step};
use snout_syntax::Code;
use snout_syntax::ast::{self, Statement};

use super::NEEDS_TRUST;
use crate::format::suggesting;
use crate::{Mistake, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Given,
    /// In a test of a macro, what is given is what the call reads.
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

/// The aliases in the order of their definitions. A macro's own is `macro.alias`.
pub(crate) fn aliases(analysis: &Analysis) -> Vec<Named> {
    let mut renamings = FxHashMap::<&Name, &Placed>::default();
    for placed in &analysis.statements {
        if let Statement::Realias { alias, .. } = &placed.statement.syntax {
            renamings.insert(&alias.text, placed);
        }
    }
    let (mut counts, mut named_nodes, mut found) = (FxHashMap::<&Name, usize>::default(), FxHashSet::default(), vec![]);
    for (alias, node) in &analysis.definitions {
        let is_shared = !named_nodes.insert(*node);
        let renaming = renamings.get(alias).filter(|_| is_shared);
        let call = &renaming.copied().unwrap_or_else(|| statement(analysis, *node)).call;
        let in_macro = call
            .as_ref()
            .and_then(|call| Some(format!("{}.{}", call.called.name, own_alias(alias, &call.called.name)?)));
        let earlier = counts.entry(alias).and_modify(|count| *count += 1).or_default();
        found.push(Named {
            name: in_macro.unwrap_or_else(|| alias.to_string()),
            node: *node,
            definition: Some((alias.clone(), *earlier)),
            is_copy: renaming.is_some(),
        });
    }
    found
}

/// The paths of the LOADs or of the STOREs, each with its parameters' values and as it is written, and then the words
/// STORE and DUMP.
pub(crate) fn paths(analysis: &Analysis, side: Side) -> Vec<Named> {
    let mut found = vec![];
    let mut add = |name: String, node| found.push(Named { name, node, definition: None, is_copy: false });
    for node in analysis.nodes().filter(|node| !statement(analysis, *node).is_speculative) {
        let path = match analysis.operator(node) {
            Some(Operator::Load(load)) if side != Side::Expected => &load.path,
            Some(Operator::Store(store)) if side == Side::Expected => &store.path,
            _ => continue,
        };
        let written =
            written_path(analysis, statement(analysis, node), path).filter(|written| plain(written) != plain(path));
        written.into_iter().chain([plain(path)]).for_each(|name| add(name, node));
    }
    for step in analysis.steps.iter().filter(|_| side == Side::Expected) {
        match step.action {
            Action::Sink(node) => add("STORE".into(), node),
            Action::Dump(node) => add("DUMP".into(), node),
            _ => {}
        }
    }
    found
}

fn written_path(analysis: &Analysis, placed: &Placed, path: &str) -> Option<String> {
    let quoted = mentions(&placed.statement.syntax).into_iter().find_map(|mention| match mention {
        Mention::Load(ast::Load { path: own, .. }) | Mention::Store(ast::Store { path: own, .. }) => {
            Some(own).filter(|own| own.value == path)
        }
        _ => None,
    })?;
    let at = placed.span_of(quoted.range);
    Some(analysis.files[at.file.0 as usize].text.get(std::ops::Range::from(at.range))?.trim_matches('\'').to_owned())
}

/// One spelling for `${DAY}` and `$DAY`, and for a folder with and without its last slash.
fn plain(path: &str) -> String {
    let mut parts = path.trim_end_matches('/').split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |path, part| format!("{path}${}", part.replacen('}', "", 1)))
}

pub(crate) fn statement(analysis: &Analysis, node: NodeId) -> &Placed {
    &analysis.statements[analysis.statement_of(node)]
}

pub(crate) fn is_load(placed: &Placed) -> bool {
    matches!(&placed.statement.syntax, Statement::Operator { operator, .. } if matches!(operator.kind, ast::OperatorKind::Load(_)))
}

/// What a key names: one thing, or all the LOADs of a path. `name#2` is the second of several.
pub(crate) fn resolve(analysis: &Analysis, key: &Word, side: Side) -> Result<Vec<Named>, Mistake> {
    let numbered =
        key.value.rsplit_once('#').and_then(|(name, number)| Some((name, Some(number.parse::<usize>().ok()?))));
    let aliases = aliases(analysis);
    let find = |name: &str| {
        let among = |all: &[Named], fits: &dyn Fn(&Named) -> bool| {
            Some(all.iter().filter(|one| fits(one)).cloned().collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        let is_path = |one: &Named| {
            plain(&one.name) == plain(name)
                || ["STORE", "DUMP"].contains(&&*one.name) && one.name.eq_ignore_ascii_case(name)
        };
        let is_inner = |one: &Named| {
            one.name.split_once('.').is_some_and(|(_, own)| own == name)
                || one.definition.as_ref().is_some_and(|(own, _)| own == name)
        };
        among(&aliases, &|one| one.name == name)
            .or_else(|| among(&paths(analysis, side), &is_path))
            .or_else(|| among(&aliases, &is_inner))
    };
    let Some((mut found, number)) =
        [(&*key.value, None)].into_iter().chain(numbered).find_map(|(name, number)| Some((find(name)?, number)))
    else {
        return Err(unknown(analysis, key, side, aliases));
    };
    let last = found.len() - 1;
    let index = match (number, side) {
        (Some(number @ 1..), _) if number <= found.len() => number - 1,
        (Some(_), _) => {
            let message =
                format!("the script has {} of `{}`, counted from 1", count(found.len(), "definition"), found[0].name);
            return Err(Mistake::error(Code::UnknownRelation, key.at, message));
        }
        (None, Side::Expected) => last,
        (None, _) if found[0].definition.is_none() => return Ok(found),
        (None, Side::Given) => 0,
        (None, Side::GivenToMacro) => {
            found.iter().rposition(|one| statement(analysis, one.node).call.is_none()).unwrap_or(last)
        }
    };
    Ok(vec![found.swap_remove(index)])
}

fn unknown(analysis: &Analysis, key: &Word, side: Side, aliases: Vec<Named>) -> Mistake {
    let keyword = if side == Side::Expected { "STORE" } else { "LOAD" };
    let message = format!("the script has no alias or {keyword} path `{}`", key.value);
    let is_near_alias = nearest(&key.value, aliases.iter().map(|one| &*one.name)).is_some();
    let all: Vec<_> = aliases.into_iter().chain(paths(analysis, side)).collect();
    let mut seen = FxHashSet::default();
    let names: Vec<_> = all.iter().map(|one| &*one.name).filter(|name| seen.insert(*name)).collect();
    let mistake = suggesting(Mistake::error(Code::UnknownRelation, key.at, message), key, &names);
    // The name may be one that a backtick command gives.
    let may_appear = analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::Command(_)));
    if may_appear && !is_near_alias { Mistake { code: NEEDS_TRUST, ..mistake } } else { mistake }
}

/// The shortest key that means this node, be it a relation or a STORE.
pub(crate) fn key_of(analysis: &Analysis, node: NodeId, side: Side) -> Option<String> {
    let all: Vec<_> = aliases(analysis).into_iter().chain(paths(analysis, side)).collect();
    let index = all.iter().position(|one| one.node == node)?;
    let name = &all[index].name;
    let means_it = |name: &String| {
        let found = resolve(analysis, &Word { value: name.clone(), ..Word::default() }, side);
        found.is_ok_and(|found| matches!(&found[..], [only] if only.node == node))
    };
    let number = all[..=index].iter().filter(|one| one.name == *name).count();
    [name.clone(), format!("{name}#{number}")].into_iter().find(means_it)
}

/// What the script stores and dumps.
pub(crate) fn outputs(analysis: &Analysis) -> Vec<NodeId> {
    analysis.steps.iter().filter_map(Step::output).collect()
}
