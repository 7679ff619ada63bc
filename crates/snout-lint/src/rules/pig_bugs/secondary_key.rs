//! Pig lets the shuffle do the first ORDER or DISTINCT of the block after a GROUP. See its SecondaryKeyOptimizerUtil.

use snout_plan::{Expr, ExprKind, Item, KeyedInput, Nested, NodeId, Operator, SortKey};
use snout_syntax::Diagnostic;

use super::block::{BagSource, Block, NestedAlias, NestedInput};
use super::bug::{Bug, Check, EVERY_RELEASE, FIXED_IN_0_17, Optimisation};
use super::nested_limit;
use super::null_keys::{drops_null_groups, may_be_null, rejects_null};
use super::search::Search;
use super::usage::bags_of;
use crate::columns::REACH;

pub(super) const NULL_KEYS: Bug = Bug {
    title: "Null keys in a COGROUP before a nested ORDER or DISTINCT",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::SECONDARY_KEY),
    effect: "Pig puts the null keys of all inputs in one group. Without the nested operator, and in snout, each input \
        has its own group for the null key.",
    remedy: "FILTER out the null keys before the COGROUP",
    example: "c = FOREACH a GENERATE k, n;\ng = COGROUP a BY k, c BY k;\n\
        r = FOREACH g { o = ORDER c BY n; GENERATE COUNT_STAR(a), o; };",
    twin: "c = FILTER a BY k IS NOT NULL;\ng = COGROUP a BY k, c BY k;\n\
        r = FOREACH g { o = ORDER c BY n; GENERATE COUNT_STAR(a), o.n; };",
    check: Check::NodesFrom(is_cogroup, check_null_keys),
};

pub(super) const ORDER_OF_CROSS: Bug = Bug {
    title: "An ORDER of a nested CROSS",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::SECONDARY_KEY),
    effect: "If the CROSS reads one of the group's bags twice, or the ORDER is by the group's key, Pig fails with \
        \"Attempt to connect operator … which is not in the plan\".",
    remedy: "copy the CROSS in a nested FOREACH, and sort that",
    example: "g = GROUP a BY k;\n\
        r = FOREACH g { f = FILTER a BY n > 3; c = CROSS a, f; o = ORDER c BY $1; GENERATE COUNT_STAR(o); };",
    twin: "g = GROUP a BY k;\n\
        r = FOREACH g { f = FILTER a BY n > 3; c = CROSS a, f; o = ORDER c.$1 BY $0; GENERATE COUNT_STAR(o); };",
    check: Check::Node(check_order_of_cross),
};

pub(super) fn is_cogroup(operator: &Operator) -> bool {
    matches!(operator, Operator::Group(inputs) if inputs.len() > 1)
}

fn check_null_keys<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    let Some((cogroup, inputs)) = group_before(search, node) else { return };
    let Some(sorted) = sorted_by_shuffle(search, node, &block, inputs) else { return };
    if !has_several_null_groups(search, cogroup, inputs) {
        return;
    }
    let is_hidden = search.is_left_out(node, sorted.value)
        || shows_one_input(search, node, inputs)
        || drops_null_key(operator, inputs)
        || drops_null_groups(search, cogroup, node);
    if !is_hidden {
        let message =
            "this makes Pig put the null keys of the COGROUP's inputs in one group, not in one for each input";
        let finding = Diagnostic::pig_bug(sorted.statement.range, message);
        search.report_with(&NULL_KEYS, node, finding, Some((cogroup, "several inputs of this may have null keys")));
    }
}

/// Whether two inputs may have null keys. An INNER input that has none leaves no group for the null key.
fn has_several_null_groups<'a>(search: &Search<'a>, cogroup: NodeId, inputs: &'a [KeyedInput]) -> bool {
    let mut count = 0;
    for (input, keyed) in search.analysis.inputs(cogroup).zip(inputs) {
        if matches!(&keyed.keys[..], [key] if may_be_null(search, input, key)) {
            count += 1;
        } else if keyed.required {
            return false;
        }
    }
    count > 1
}

/// Whether a FOREACH reads only one input's bag and flattens it, so that the other inputs' null keys give no rows anyway.
fn shows_one_input(search: &mut Search<'_>, node: NodeId, inputs: &[KeyedInput]) -> bool {
    let analysis = search.analysis;
    let Some(Operator::Foreach(foreach)) = analysis.operator(node) else { return false };
    if !matches!(search.input(node), Some((_, Operator::Group(_)))) {
        return false;
    }
    let Some((bag, _)) = foreach.items.iter().find_map(|item| flattened_bag(item, &foreach.locals)) else {
        return false;
    };
    if (1..).zip(inputs).any(|(column, input)| input.required && column != bag) {
        return false;
    }
    search.jobs.needing(node).all(|job| {
        let read = search.usage(job).and_then(|usage| usage.read_by(analysis, node, 0));
        read.is_some_and(|columns| columns.iter().all(|column| [0, bag].contains(column)))
    })
}

/// Whether a FOREACH flattens a bag from which it has filtered the null keys, so that their group gives no rows.
fn drops_null_key(operator: &Operator, inputs: &[KeyedInput]) -> bool {
    let Operator::Foreach(foreach) = operator else { return false };
    for (bag, conditions) in foreach.items.iter().filter_map(|item| flattened_bag(item, &foreach.locals)) {
        if let Some([key]) = inputs.get(bag - 1).map(|input| &input.keys[..])
            && conditions.iter().any(|condition| rejects_null(condition, key))
        {
            return true;
        }
    }
    false
}

/// The column of the group's bag whose tuples an item flattens, so that an empty bag gives no rows.
/// It comes with the conditions of the nested FILTERs that test the bag's own tuples.
fn flattened_bag<'a>(item: &'a Item, locals: &'a [Expr]) -> Option<(usize, Vec<&'a Expr>)> {
    let (mut value, mut conditions) = (item.flatten.then_some(&item.value)?, Vec::new());
    for _ in 0..REACH {
        value = match &value.kind {
            ExprKind::Column(column @ 1..) => return Some((*column, conditions)),
            ExprKind::Local(local) => locals.get(*local)?,
            ExprKind::Cast(of) | ExprKind::Project { of, .. } => {
                conditions.clear();
                of
            }
            ExprKind::Nested(nested) => {
                match &**nested {
                    Nested::Filter { condition, .. } => conditions.push(condition),
                    Nested::Foreach { .. } | Nested::Cross(_) => conditions.clear(),
                    _ => {}
                }
                bags_of(nested).first()?
            }
            _ => return None,
        };
    }
    None
}

fn check_order_of_cross<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    let Some((_, inputs)) = group_before(search, node) else { return };
    for (index, order, nested) in block.operators() {
        let Nested::Order { keys, .. } = nested else { continue };
        let mut bags = whole_bags(&block, order.inputs[0]);
        let is_by_key = bags.len() > 1 && bags.iter().any(|bag| is_group_key(keys, inputs, *bag));
        bags.sort_unstable();
        if (is_by_key || bags.windows(2).any(|pair| pair[0] == pair[1])) && !takes_a_limit(search, node, &block, index)
        {
            let message = "Pig crashes when it hands this ORDER of a CROSS to the shuffle";
            return search.report(&ORDER_OF_CROSS, node, Diagnostic::pig_bug(order.statement.range, message));
        }
    }
}

/// The GROUP in whose reducer a FOREACH comes first, apart from filters and limits.
pub(super) fn group_before<'a>(search: &mut Search<'a>, mut node: NodeId) -> Option<(NodeId, &'a [KeyedInput])> {
    for _ in 0..REACH {
        match search.direct_input(node)? {
            (group, Operator::Group(inputs)) => return (!drops_a_bag_first(search, group)).then_some((group, inputs)),
            (filter, Operator::Filter(_)) => node = filter,
            _ => return None,
        }
    }
    None
}

/// Pig 0.16 puts a FOREACH of its own after a COGROUP with an unread bag (PIG-5224).
fn drops_a_bag_first(search: &mut Search<'_>, group: NodeId) -> bool {
    if !FIXED_IN_0_17.contains(&search.release.modelled()) {
        return false;
    }
    let prunings = search.prunings(group);
    !prunings.is_empty() && prunings.iter().all(|usage| usage.needed(group).iter().skip(1).any(|is_needed| !is_needed))
}

/// The ORDER or DISTINCT that gives a FOREACH's GROUP a secondary key.
pub(super) fn sorted_by_shuffle<'b, 'a>(
    search: &Search<'a>,
    node: NodeId,
    block: &'b Block<'a>,
    inputs: &[KeyedInput],
) -> Option<&'b NestedAlias<'a>> {
    for (index, alias, nested) in block.operators() {
        let [bag, ..] = whole_bags(block, alias.inputs[0])[..] else { continue };
        match nested {
            Nested::Distinct(_) => return Some(alias),
            Nested::Order { keys, .. }
                if !is_group_key(keys, inputs, bag) && !takes_a_limit(search, node, block, index) =>
            {
                return Some(alias);
            }
            _ => {}
        }
    }
    None
}

/// The GROUP's bags that reach an operator through no projection or nested FOREACH, once for each way.
fn whole_bags(block: &Block<'_>, input: NestedInput) -> Vec<usize> {
    let (mut bags, mut pending) = (Vec::new(), vec![input]);
    for _ in 0..REACH {
        let Some(input) = pending.pop() else { break };
        match (input.source, block.read_by(input)) {
            _ if input.is_projected => {}
            (BagSource::Column(column @ 1..), _) => bags.push(column),
            (_, Some(alias)) if !matches!(alias.nested(), Some(Nested::Foreach { .. })) => {
                pending.extend(&alias.inputs)
            }
            _ => {}
        }
    }
    bags
}

/// Whether an ORDER is by nothing but the key of the input that the bag in this column has.
fn is_group_key(keys: &[SortKey], inputs: &[KeyedInput], bag: usize) -> bool {
    let Some(input) = inputs.get(bag - 1) else { return false };
    let is_same = |(sort, key): (&SortKey, &Expr)| !sort.descending && sort.key.kind == key.kind;
    keys.len() <= input.keys.len() && keys.iter().zip(&input.keys).all(is_same)
}

/// An ORDER into which Pig has moved a LIMIT is not given to the shuffle.
fn takes_a_limit(search: &Search<'_>, node: NodeId, block: &Block<'_>, order: usize) -> bool {
    search.release_has(&nested_limit::BUG)
        && block.live_readers(order).any(|reader| block.aliases[reader].is_limit_of_order(block))
        && search.is_on(Optimisation::NESTED_LIMIT, node)
}
