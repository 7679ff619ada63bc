use rustc_hash::{FxHashMap, FxHashSet};
use snout_plan::{Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::block::{BagSource, Block, NestedAlias, NestedInput};
use super::bug::{Bug, Check, EVERY_RELEASE, FIXED_IN_0_17};
use super::search::Search;
use crate::columns::REACH;

pub(super) const OF_ONE_SOURCE: Bug = Bug {
    title: "A nested CROSS of an alias and its source",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "If one nested operator leads to two inputs of a CROSS, Pig fails with \"This operator does not support \
        multiple outputs\".",
    remedy: "repeat the shared operator under a second name",
    example: "r = FOREACH a { f = FILTER b BY x > 0; h = FILTER f BY x > 1; c = CROSS f, h; GENERATE c; };",
    twin: "r = FOREACH a { f = FILTER b BY x > 0; h = FILTER b BY x > 1; c = CROSS f, h; GENERATE c; };",
    check: Check::Node(check_inputs),
};

pub(super) const OF_TWO_COPIES: Bug = Bug {
    title: "A nested CROSS of two copies of a bag",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "If a later nested operator takes some fields of the CROSS, Pig gives both copies the same name, and fails \
        with ERROR 1108.",
    remedy: "pass one of the copies through a nested FILTER or LIMIT first",
    example: "f = FOREACH a GENERATE b, b AS c;\n\
        r = FOREACH f { pairs = CROSS b, c; d = DISTINCT pairs.$1; GENERATE COUNT(d); };",
    twin: "f = FOREACH a GENERATE b, b AS c;\n\
        r = FOREACH f { e = FILTER b BY x > 0; pairs = CROSS e, c; d = DISTINCT pairs.$1; GENERATE COUNT(d); };",
    check: Check::Node(check_copies),
};

pub(super) const BEFORE_LIMIT: Bug = Bug {
    title: "A LIMIT of a nested CROSS",
    releases: FIXED_IN_0_17,
    ticket: Some(4961),
    optimisation: None,
    effect: "The tuples that the LIMIT leaves unread become the result for the next row, whose own tuples are lost.",
    remedy: "take the tuples with TOP in place of the LIMIT",
    example: "c = LOAD 'a' AS (k:int);\nd = LOAD 'a' AS (k:int);\ng = COGROUP c BY k, d BY k;\n\
        r = FOREACH g { x = CROSS c, d; l = LIMIT x 1; GENERATE group, l; };",
    twin: "c = LOAD 'a' AS (k:int);\nd = LOAD 'a' AS (k:int);\ng = COGROUP c BY k, d BY k;\n\
        r = FOREACH g { x = CROSS c, d; GENERATE group, TOP(1, 0, x); };",
    check: Check::Node(check_limits),
};

fn check_inputs<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    for (_, cross, nested) in block.operators() {
        if let Nested::Cross(_) = nested
            && let Some(shared) = reached_twice(&block, cross)
        {
            let message = format!("Pig fails on this CROSS, because `{}` leads to two of its inputs", shared.name());
            return search.report(&OF_ONE_SOURCE, node, Diagnostic::pig_bug(cross.statement.range, message));
        }
    }
}

fn reached_twice<'b, 'a>(block: &'b Block<'a>, cross: &NestedAlias<'_>) -> Option<&'b NestedAlias<'a>> {
    // Pig drops an alias that one CROSS names again.
    let (mut pending, mut named) = (cross.inputs.clone(), FxHashSet::default());
    pending.retain(|input| input.is_projected || named.insert(input.source));
    let mut reached = FxHashSet::default();
    while let Some(input) = pending.pop() {
        let BagSource::Operator(index) = input.source else { continue };
        if !reached.insert(index) {
            return Some(&block.aliases[index]);
        }
        pending.extend(&block.aliases[index].inputs);
    }
    None
}

fn check_copies<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    for (index, cross, nested) in block.operators() {
        if !matches!(nested, Nested::Cross(_)) || !is_rebuilt_later(&block, index) {
            continue;
        }
        let columns = search.tracks().input_columns(search, node);
        let mut positions = FxHashMap::default();
        for input in &cross.inputs {
            if let (BagSource::Column(position), false) = (input.source, input.is_projected)
                && let Some(bag) = columns.get(position)
                && *positions.entry(bag.id).or_insert(position) != position
            {
                let message = "Pig fails with ERROR 1108, because two inputs of this CROSS are copies of one bag";
                return search.report(&OF_TWO_COPIES, node, Diagnostic::pig_bug(cross.statement.range, message));
            }
        }
    }
}

/// Whether an operator's tuples reach a projection or a nested FOREACH, for which Pig works out the schemas again.
fn is_rebuilt_later(block: &Block<'_>, operator: usize) -> bool {
    let reads_operator = |input: &NestedInput| {
        block.chain(*input).take(REACH).any(|earlier| earlier.source == BagSource::Operator(operator))
    };
    block.aliases.iter().any(|alias| alias.rebuilds_tuples() && alias.inputs.iter().any(reads_operator))
}

fn check_limits<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    for (_, limit, nested) in block.operators() {
        let Nested::Limit { .. } = nested else { continue };
        // An ORDER or a DISTINCT reads all of its input.
        let mut sources = block.chain(limit.inputs[0]).take(REACH).filter_map(|input| block.read_by(input)?.nested());
        let first_to_hold_tuples =
            sources.find(|source| !matches!(source, Nested::Filter { .. } | Nested::Foreach { .. }));
        if let Some(Nested::Cross(_)) = first_to_hold_tuples {
            let message = "Pig gives the tuples of the CROSS that this LIMIT leaves unread to the next row";
            search.report(&BEFORE_LIMIT, node, Diagnostic::pig_bug(limit.statement.range, message));
        }
    }
}
