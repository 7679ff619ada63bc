//! Makes up input rows that do one chosen thing at a node, and then go on to an end of the plan.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use snout_data::Comparison;
use snout_plan::{Expr, NodeId, Plan};

use super::operators::{Derivation, InputRow, Stock, derive};
use super::sketch::Sketch;
use super::{RESIZINGS, stock_with_forms};
use crate::goals::Goal;
use crate::search::{Functions, solve};
use crate::{EdgeRequest, InputRows};

/// The terms that all the searches together may look at.
const FUEL: usize = 6_000_000;
const FUEL_OF_ONE_SEARCH: usize = 300_000;
/// The rows of different searches are numbered apart up to here, so that two sets can be put together.
const SERIALS: usize = 40;

/// What one set of rows must do at a node.
#[derive(Clone, Copy)]
pub(crate) enum Aim {
    Pass(NodeId),
    /// This input of a JOIN or COGROUP has no row for the key.
    Lack(NodeId, usize),
    Probe(Probe),
}

/// A wish for one condition in a node's expressions.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub node: NodeId,
    pub condition: *const Expr,
    pub wish: Wish,
}

#[derive(Clone, Copy)]
pub(crate) enum Wish {
    Is(bool),
    /// The operands of a comparison are in this relation, whatever the comparison asks.
    Operands(Comparison),
}

impl Aim {
    pub(crate) fn node(self) -> NodeId {
        match self {
            Aim::Pass(node) | Aim::Lack(node, _) | Aim::Probe(Probe { node, .. }) => node,
        }
    }
}

impl Probe {
    pub(super) fn is_at(&self, expr: &Expr) -> bool {
        std::ptr::eq(self.condition, expr)
    }
}

pub(crate) struct Aimed {
    pub rows: InputRows,
    /// The inputs and columns that the aim's node uses.
    pub used_at_aim: BTreeSet<(NodeId, usize)>,
    /// Those that any node uses.
    pub used: BTreeSet<(NodeId, usize)>,
}

pub(crate) struct Aimer<'p> {
    request: &'p EdgeRequest<'p>,
    stock: Stock,
    functions: Functions,
    fuel: usize,
}

impl<'p> Aimer<'p> {
    /// `nodes` are all that the request's ends read.
    pub(crate) fn new(request: &'p EdgeRequest<'p>, nodes: &[NodeId], random: &mut Rng) -> Aimer<'p> {
        let mut functions = Functions::new(request.zone.clone());
        let stock = stock_with_forms(request.plan, nodes, &mut functions, random, FUEL_OF_ONE_SEARCH);
        Aimer { request, stock, functions, fuel: FUEL }
    }

    pub(crate) fn has_fuel(&self) -> bool {
        self.fuel > 0
    }

    /// The best rows that one search finds, which may miss the aim. Later attempts vary the sizes of groups.
    pub(crate) fn aim(&mut self, aim: Aim, attempt: usize, random: &mut Rng) -> Aimed {
        let (plan, no_pools) = (self.request.plan, BTreeMap::new());
        let mut sketch = Sketch::varied(Goal::Row(aim.node()), attempt, random);
        sketch.route = readers(plan, aim.node());
        match aim {
            Aim::Pass(_) => {}
            Aim::Lack(node, input) => sketch.resize((node, input), 0),
            Aim::Probe(probe) => sketch.probe = Some(probe),
        }
        let reached: Vec<_> = self.request.ends.iter().copied().filter(|end| sketch.route.contains(end)).collect();
        let ends = [random.choice(reached).unwrap_or(aim.node())];

        let (seed, mut resizings) = (random.u64(..), 0);
        loop {
            // The same seed keeps the rest of the sketch as it was.
            let mut random = Rng::with_seed(seed);
            let derivation = derive(plan, &ends, &sketch, &self.stock, &no_pools, &mut random);
            let solution = solve(&derivation.problem, &mut self.functions, &mut random, FUEL_OF_ONE_SEARCH);
            self.fuel = self.fuel.saturating_sub(solution.cost);
            if let Some((node_input, size)) = solution.resize
                && resizings < RESIZINGS
            {
                sketch.resize(node_input, size);
                resizings += 1;
                continue;
            }
            let mut rows = InputRows::new();
            for (load, source) in &derivation.rows {
                if let InputRow::Blanks(cells) = source {
                    rows.entry(*load).or_default().push(cells.iter().map(|cell| solution.value(*cell)).collect());
                }
            }
            self.stock.serial = (self.stock.serial + derivation.rows.len()) % SERIALS;
            let used_at_aim = columns_used(&derivation, |node| node == aim.node());
            return Aimed { rows, used_at_aim, used: columns_used(&derivation, |_| true) };
        }
    }
}

/// A node, and all that read it directly or through others.
fn readers(plan: &Plan, node: NodeId) -> BTreeSet<NodeId> {
    let mut found = BTreeSet::from([node]);
    for (id, reader) in (0..).map(NodeId).zip(&plan.nodes).skip(node.0 as usize) {
        if reader.inputs.iter().chain(&reader.scalars).any(|input| found.contains(input)) {
            found.insert(id);
        }
    }
    found
}

fn columns_used(derivation: &Derivation<'_>, is_user: impl Fn(NodeId) -> bool) -> BTreeSet<(NodeId, usize)> {
    let terms: Vec<_> = derivation.used.iter().filter(|(node, _)| is_user(*node)).map(|(_, term)| *term).collect();
    let is_behind = derivation.problem.terms_behind(&terms);
    let mut columns = BTreeSet::new();
    for (load, source) in &derivation.rows {
        let InputRow::Blanks(cells) = source else { continue };
        for (column, &cell) in cells.iter().enumerate() {
            if is_behind[cell] {
                columns.insert((*load, column));
            }
        }
    }
    columns
}
