//! The rows that a sketch calls for at each relation, found by walking back from the ends.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};
use snout_data::{Tuple, Type};
use snout_plan::{ExprKind, Item, NodeId, Operator, Plan};

use super::sketch::Sketch;
use crate::search::{MOST_MEMBERS, NodeInput};

/// Past this many rows beyond one for each relation, a group has one row and the sides of a join share theirs.
const MOST_FURTHER_ROWS: usize = 300;
/// The same for a size that the search has asked for.
const MOST_ASKED_ROWS: usize = 10_000;

/// One row of a relation. Two paths that ask for the same number get the same row.
pub(super) type RowId = (NodeId, usize);

/// A hash of the way to a row. Unlike its number, it stays the same when another part of the sketch changes.
pub(super) type Path = u64;

#[derive(Default)]
pub(super) struct Layout {
    /// Each row, with the numbers of the rows that it reads from each input.
    pub reads: BTreeMap<RowId, Vec<Vec<usize>>>,
    /// The rows that come from a pool, and so read nothing.
    pub picked: BTreeSet<RowId>,
    /// Each row that is to be copied, with the number of copies.
    pub templates: Vec<(RowId, usize)>,
    /// What is known of each number.
    origins: Vec<Origin>,
    numbers: FxHashMap<Path, usize>,
}

#[derive(Clone, Copy, Default)]
struct Origin {
    path: Path,
    /// For the rows behind a further member of a group, the number of those behind the first. Otherwise its own.
    first: usize,
    /// The place of that member in its group.
    member: usize,
    /// Like `path`, but the same for all members of a group.
    family: Path,
}

impl Layout {
    /// The rows that the first row of each end needs.
    pub(super) fn new(
        plan: &Plan,
        ends: &[NodeId],
        sketch: &Sketch,
        pools: &BTreeMap<NodeId, Vec<Tuple>>,
        random: &mut Rng,
    ) -> Layout {
        let mut layout = Layout { origins: vec![Origin::default()], ..Layout::default() };
        let mut open: BTreeSet<RowId> = ends.iter().map(|end| (*end, 0)).collect();
        while let Some(row) = open.pop_last() {
            let (node, is_last) = (&plan[row.0], open.last().is_none_or(|next| next.0 != row.0));
            if pools.contains_key(&row.0) && layout.takes_from_pool(sketch, row, is_last, random) {
                layout.picked.insert(row);
                layout.reads.insert(row, Vec::new());
                continue;
            }
            let further = (layout.reads.len() + open.len()).saturating_sub(plan.nodes.len());
            let mut reads = Vec::new();
            for (index, &input) in node.inputs.iter().enumerate() {
                let numbers = layout.numbers_read(plan, sketch, row, index, further, random);
                open.extend(numbers.iter().map(|number| (input, *number)));
                reads.push(numbers);
            }
            open.extend(node.scalars.iter().map(|scalar| (*scalar, 0)));
            layout.reads.insert(row, reads);
        }
        layout
    }

    pub(super) fn path(&self, row: RowId) -> Path {
        self.origins[row.1].path
    }

    /// The rows of the same relation, with lower numbers, that are there for other members of the same groups.
    pub(super) fn earlier_rivals(&self, (node, number): RowId) -> impl Iterator<Item = RowId> {
        let earlier = self.reads.range((node, 0)..(node, number)).map(|(row, _)| *row);
        earlier.filter(move |row| self.origins[row.1].family == self.origins[number].family)
    }

    /// A row, and those behind it that no other row reads.
    pub(super) fn own_rows(&self, plan: &Plan, row: RowId) -> BTreeSet<RowId> {
        let (mut own, mut shared) = (BTreeSet::from([row]), BTreeSet::new());
        for (reader, reads) in self.reads.iter().rev() {
            let is_own = own.contains(reader) && !shared.contains(reader);
            for (&input, numbers) in plan[reader.0].inputs.iter().zip(reads) {
                let read = numbers.iter().map(|number| (input, *number)).filter(|read| *read != row);
                if is_own { own.extend(read) } else { shared.extend(read) }
            }
        }
        &own - &shared
    }

    /// `is_last` says that the relation has no other row left to walk.
    fn takes_from_pool(&self, sketch: &Sketch, row: RowId, is_last: bool, random: &mut Rng) -> bool {
        let Some(lead) = sketch.lead else { return true };
        let is_last_chance = row.0 == lead && is_last && self.picked.iter().all(|picked| picked.0 != lead);
        is_last_chance || self.origins[row.1].first == row.1 && random.bool()
    }

    /// The rows that a row reads from one input. `further` is the number of rows so far, beyond one for each relation.
    fn numbers_read(
        &mut self,
        plan: &Plan,
        sketch: &Sketch,
        (id, number): RowId,
        index: usize,
        further: usize,
        random: &mut Rng,
    ) -> Vec<usize> {
        let (node, node_input, has_room) = (&plan[id], (id, index), further < MOST_FURTHER_ROWS);
        let copies = sketch.copies(node_input);
        let mut size = self.size(plan, sketch, node_input, number) - copies;
        let is_asked = sketch.sizes.contains_key(&node_input) && further + size < MOST_ASKED_ROWS;
        if !has_room && !is_asked {
            size = size.min(1);
        }

        // The first row that is read keeps this row's number, unless it is to be apart. The others are new rows.
        let mut first = number;
        if let Some(preferred) = sketch.own_side
            && self.origins[number].first != number
            && own_side(plan, id, preferred).is_some_and(|own| own != index)
        {
            first = self.origins[number].first;
        }
        let is_apart = match *node.operator {
            Operator::Union => false,
            Operator::Filter(_) => has_room && sketch.is_apart_at_filters,
            _ => index > 0 && has_room && random.f32() < sketch.apart,
        };
        if size == 0 {
            return Vec::new();
        }
        if is_apart {
            first = self.apart_from(first, node_input);
        }
        let gathers = matches!(*node.operator, Operator::Group(_) | Operator::Distinct);
        let mut numbers = vec![first];
        for member in 1..size {
            let path = FxBuildHasher.hash_one((self.origins[number].path, node_input, member));
            let (model, member) = (gathers.then_some(self.origins[first].first), if copies == 0 { member } else { 0 });
            numbers.push(self.number_of(Origin { path, member, ..self.origins[first] }, model));
        }
        if let (1.., [_, template]) = (copies, &numbers[..]) {
            self.templates.push(((node.inputs[index], *template), copies));
        }
        numbers
    }

    fn apart_from(&mut self, number: usize, node_input: NodeInput) -> usize {
        let origin = self.origins[number];
        let first = if origin.first == number { None } else { Some(self.apart_from(origin.first, node_input)) };
        let [path, family] = [origin.path, origin.family].map(|path| FxBuildHasher.hash_one((path, node_input, 0)));
        self.number_of(Origin { path, family, ..origin }, first)
    }

    /// Without `first`, the row follows no other member.
    fn number_of(&mut self, origin: Origin, first: Option<usize>) -> usize {
        *self.numbers.entry(origin.path).or_insert_with(|| {
            let number = self.origins.len();
            self.origins.push(Origin { first: first.unwrap_or(number), ..origin });
            number
        })
    }

    fn size(&self, plan: &Plan, sketch: &Sketch, (id, index): NodeInput, number: usize) -> usize {
        let node = &plan[id];
        match (&*node.operator, sketch.sizes.get(&(id, index))) {
            (Operator::Union, _) => (index == self.branch(plan, sketch, (id, number))).into(),
            (_, Some(asked)) => *asked,
            (Operator::Group(_), None) => {
                let is_large = number == 0 && index == 0 || sketch.is_lavish;
                let size = if is_large { 1 + sketch.further_members } else { 1 };
                if !sketch.mixes_branches {
                    return size;
                }
                size.max(kinds_of_member(plan, id, node.inputs[index]).min(MOST_MEMBERS))
            }
            _ => 1,
        }
    }

    fn branch(&self, plan: &Plan, sketch: &Sketch, (id, number): RowId) -> usize {
        let (inputs, origin) = (&plan[id].inputs, self.origins[number]);
        if let Some(&branch) = sketch.branches.get(&(id, origin.path)) {
            return branch;
        }
        let first = inputs.iter().position(|input| sketch.route.contains(input)).unwrap_or(sketch.branch);
        (first + if sketch.mixes_branches { origin.member } else { 0 }) % inputs.len()
    }
}

/// The side of a join that can have several rows for one key, starting from the preferred.
fn own_side(plan: &Plan, id: NodeId, preferred: usize) -> Option<usize> {
    let node = &plan[id];
    if !matches!(*node.operator, Operator::Join { .. } | Operator::Cross) {
        return None;
    }
    let mut sides = (0..node.inputs.len()).map(|turn| (preferred + turn) % node.inputs.len());
    sides.find(|side| !is_aggregated(plan, node.inputs[*side]))
}

/// Whether a relation likely has one row for each key.
fn is_aggregated(plan: &Plan, mut id: NodeId) -> bool {
    loop {
        match &*plan[id].operator {
            Operator::Group(inputs) => return inputs[0].keys.len() == 1,
            Operator::Distinct => return plan[id].schema.as_ref().is_some_and(|schema| schema.len() == 1),
            Operator::Foreach(foreach) if foreach.items.iter().any(flattens_a_bag) => return false,
            Operator::Foreach(_) | Operator::Filter(_) | Operator::Order { .. } | Operator::Join { .. } => {
                id = plan[id].inputs[0];
            }
            _ => return false,
        }
    }
}

fn flattens_a_bag(item: &Item) -> bool {
    item.flatten && matches!(item.value.ty, Type::Bag(_))
}

/// The inputs of the UNION that a group reads, or the bags that are flattened side by side after it.
fn kinds_of_member(plan: &Plan, group: NodeId, mut input: NodeId) -> usize {
    while let Operator::Filter(_) | Operator::Foreach(_) | Operator::Distinct = *plan[input].operator {
        input = plan[input].inputs[0];
    }
    let mut kinds = if let Operator::Union = *plan[input].operator { plan[input].inputs.len() } else { 1 };
    for reader in plan.nodes.iter().filter(|reader| reader.inputs == [group]) {
        if let Operator::Foreach(foreach) = &*reader.operator
            && foreach.locals.iter().any(|local| matches!(local.kind, ExprKind::Nested(_)))
        {
            let bags = foreach.items.iter().filter(|item| flattens_a_bag(item));
            kinds = kinds.max(bags.count());
        }
    }
    kinds
}
