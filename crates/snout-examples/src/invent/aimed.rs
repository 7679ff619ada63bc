//! Makes up input rows that do one chosen thing at a node, and then go on to an end of the plan.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use snout_data::{Comparison, Tuple};
use snout_plan::{Expr, NodeId, Operator, Plan};

use super::copies::rows_and_calls;
use super::operators::{Derivation, InputRow, Stock, derive};
use super::sketch::Sketch;
use super::stock_with_forms;
use crate::search::{Assignment, Functions, Solution, solve};
use crate::{ChosenCall, EdgeRequest, InputRows, Lead};

/// The fuel of all the searches for aims together.
const FUEL: usize = 8_000_000;
const FUEL_FOR_LEADS: usize = 3_000_000;
const FUEL_OF_ONE_SEARCH: usize = 300_000;
/// What it takes to write and evaluate a term.
const FUEL_OF_A_TERM: usize = 20;
const SKETCHES_FOR_AN_END: usize = 6;
const MOST_SKETCHES_FOR_AN_END: usize = 12;
const SKETCHES_IN_FOCUS: usize = 3;
const SKETCHES_FOR_A_LEAD: usize = 4;
/// How often one sketch may get another size of group, or another input of a UNION.
const RESIZINGS: usize = 12;
const REROUTINGS: usize = 80;
const MOST_STEPS_AT_A_TIME: usize = 6;
const LARGEST_POOL: usize = 20;
/// The rows of different searches are numbered apart up to here, so that two sets can be put together.
const SERIALS: usize = 40;

/// What one set of rows must do at a node.
#[derive(Clone, Copy)]
pub(crate) enum Aim {
    Pass(NodeId),
    /// This input of a JOIN or COGROUP has no row for the key.
    Lack(NodeId, usize),
    /// A GROUP or DISTINCT brings so many rows together, or a LIMIT gets so many.
    Gather(NodeId, usize),
    /// The key with this index decides the order of two rows.
    Sort(NodeId, usize),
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
            Aim::Pass(node)
            | Aim::Lack(node, _)
            | Aim::Gather(node, _)
            | Aim::Sort(node, _)
            | Aim::Probe(Probe { node, .. }) => node,
        }
    }

    fn mark(self, sketch: &mut Sketch) {
        match self {
            Aim::Pass(_) => {}
            Aim::Lack(node, input) => sketch.resize((node, input), 0),
            Aim::Gather(node, size) => sketch.resize((node, 0), size),
            Aim::Sort(node, key) => {
                sketch.resize((node, 0), 2);
                sketch.deciding_key = Some((node, key));
            }
            Aim::Probe(probe) => sketch.probe = Some(probe),
        }
    }
}

impl Probe {
    pub(super) fn is_at(&self, expr: &Expr) -> bool {
        std::ptr::eq(self.condition, expr)
    }
}

/// How far the rows must get.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    End,
    /// Only to the aim's node.
    Aim,
}

pub(crate) struct Aimed {
    pub rows: InputRows,
    pub calls: Vec<ChosenCall>,
    /// Whether the search has met all its demands.
    pub is_complete: bool,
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
    /// For each end, the sketch with which rows get there, or come nearest. Other aims start from it.
    proven: BTreeMap<NodeId, Sketch>,
    /// For each end, the number of sketches that were tried in order to find that one.
    tried: BTreeMap<NodeId, usize>,
}

impl<'p> Aimer<'p> {
    /// `nodes` are all that the request's ends read.
    pub(crate) fn new(request: &'p EdgeRequest<'p>, nodes: &[NodeId], random: &mut Rng) -> Aimer<'p> {
        let mut functions = Functions::new(request.zone.clone());
        let mut stock = stock_with_forms(request.plan, nodes, &mut functions, random, FUEL_OF_ONE_SEARCH);
        stock.unseen = request.unseen.clone();
        Aimer { request, stock, functions, fuel: FUEL, proven: BTreeMap::new(), tried: BTreeMap::new() }
    }

    pub(crate) fn has_fuel(&self) -> bool {
        self.fuel > 0
    }

    /// Gives the searches a fresh share of fuel, for another stage of the work.
    pub(crate) fn refuel(&mut self) {
        self.fuel = FUEL_FOR_LEADS;
    }

    /// Drops the sketch for an end, since a run has not borne it out. Returns whether another is worth a search.
    pub(crate) fn disprove(&mut self, end: NodeId) -> bool {
        let has_more = self.tried.get(&end).is_some_and(|tried| *tried < MOST_SKETCHES_FOR_AN_END);
        has_more && self.proven.remove(&end).is_some()
    }

    /// The best rows that a few sketches give, which may miss the aim. Later attempts vary the sketches more.
    pub(crate) fn aim(&mut self, aim: Aim, reach: Reach, attempt: usize, random: &mut Rng) -> Aimed {
        let (route, no_pools) = (readers(self.request.plan, aim.node()), BTreeMap::new());
        let ends = self.request.ends.iter().copied().filter(|end| reach == Reach::End && route.contains(end));
        let end = random.choice(Vec::from_iter(ends)).unwrap_or(aim.node());
        let is_proving =
            attempt == 0 && matches!(aim, Aim::Pass(node) if node == end) && !self.proven.contains_key(&end);
        let turns = match self.tried.get(&end).copied().unwrap_or(0) {
            tried if is_proving => tried..tried + SKETCHES_FOR_AN_END,
            _ if attempt == 0 && self.request.focus.contains(&aim.node()) => 0..SKETCHES_IN_FOCUS,
            _ => attempt..attempt + 1,
        };
        let mut best: Option<(Sketch, Derivation<'_>, Solution)> = None;
        let mut tried = MOST_SKETCHES_FOR_AN_END;
        for turn in turns {
            let mut sketch = match self.proven.get(&end) {
                Some(proven) if turn == 0 => proven.clone(),
                _ => Sketch::aimed(turn, random),
            };
            sketch.route = route.clone();
            aim.mark(&mut sketch);
            let (derivation, solution) = self.search(&mut sketch, end, &no_pools, random);
            let is_complete = solution.broken == 0;
            if best.as_ref().is_none_or(|(.., best)| solution.broken < best.broken) {
                best = Some((sketch, derivation, solution));
            }
            if is_complete || !self.has_fuel() {
                tried = turn + 1;
                break;
            }
        }
        let Some((sketch, derivation, solution)) = best else { unreachable!("there is a sketch") };
        if is_proving {
            self.tried.insert(end, tried);
            self.proven.insert(end, sketch);
        }
        self.read(aim.node(), &derivation, &solution, random)
    }

    /// Further rows with which the lead's row gets to its end, or at least a few steps nearer.
    pub(crate) fn carry(&mut self, lead: &Lead<'_>, random: &mut Rng) -> Option<Aimed> {
        let plan = self.request.plan;
        let route = &readers(plan, lead.node) & &BTreeSet::from_iter(plan.upstream(&[lead.end]));
        let mut pools = BTreeMap::from([(lead.node, vec![lead.row.clone()])]);
        for (node, rows) in lead.relations.iter().filter(|(node, rows)| !route.contains(node) && !rows.is_empty()) {
            pools.insert(*node, rows[..rows.len().min(LARGEST_POOL)].to_vec());
        }
        for turn in 0..SKETCHES_FOR_A_LEAD {
            let steps = if turn == 0 { route.len() } else { random.usize(1..=MOST_STEPS_AT_A_TIME) };
            let end = route.iter().copied().nth(steps).unwrap_or(lead.end);
            let mut sketch = Sketch::aimed(random.usize(..6), random);
            (sketch.route, sketch.lead) = (route.clone(), Some(lead.node));
            let (derivation, solution) = self.search(&mut sketch, end, &pools, random);
            if solution.broken == 0 {
                let aimed = self.read(lead.node, &derivation, &solution, random);
                if !aimed.rows.is_empty() || !aimed.calls.is_empty() {
                    return Some(aimed);
                }
            }
        }
        None
    }

    /// Solves a sketch, and changes it where no values could do.
    fn search<'a>(
        &mut self,
        sketch: &mut Sketch,
        end: NodeId,
        pools: &'a BTreeMap<NodeId, Vec<Tuple>>,
        random: &mut Rng,
    ) -> (Derivation<'a>, Solution)
    where
        'p: 'a,
    {
        let (seed, mut resizings, mut reroutings) = (random.u64(..), 0, 0);
        loop {
            // The same seed keeps the rest of the sketch as it was.
            let mut same_random = Rng::with_seed(seed);
            let derivation = derive(self.request.plan, &[end], sketch, &self.stock, pools, &mut same_random);
            if reroutings < REROUTINGS && self.reroute(sketch, &derivation, random) {
                reroutings += 1;
                continue;
            }
            let solution = solve(&derivation.problem, &mut self.functions, &mut same_random, FUEL_OF_ONE_SEARCH);
            self.fuel = self.fuel.saturating_sub(solution.cost);
            match solution.resize {
                Some((node_input, size)) if resizings < RESIZINGS && self.has_fuel() => sketch.resize(node_input, size),
                _ => return (derivation, solution),
            }
            resizings += 1;
        }
    }

    /// If a row of a UNION brings a constant that breaks a demand, takes it from another input. Returns whether it did.
    fn reroute(&mut self, sketch: &mut Sketch, derivation: &Derivation<'_>, random: &mut Rng) -> bool {
        let (plan, problem) = (self.request.plan, &derivation.problem);
        let mut rows: Vec<_> = derivation.layout.reads.keys().copied().collect();
        rows.retain(|row| matches!(*plan[row.0].operator, Operator::Union));
        if rows.is_empty() || !self.has_fuel() {
            return false;
        }
        self.fuel = self.fuel.saturating_sub(FUEL_OF_A_TERM * problem.next_id());
        let Some(hopeless) = Assignment::new(problem, None, &mut self.functions, random).hopeless_term() else {
            return false;
        };
        let is_to_blame = problem.terms_behind(&[hopeless]);
        rows.retain(|row| derivation.cells[row].iter().any(|cell| is_to_blame[*cell]));
        let Some(row) = random.choice(rows) else { return false };
        sketch.branches.insert((row.0, derivation.layout.path(row)), random.usize(..plan[row.0].inputs.len()));
        true
    }

    fn read(&mut self, aimed_at: NodeId, derivation: &Derivation<'_>, solution: &Solution, random: &mut Rng) -> Aimed {
        let assignment = Assignment::new(&derivation.problem, Some(solution), &mut self.functions, random);
        let (rows, calls) = rows_and_calls(self.request.plan, derivation, assignment);
        self.stock.serial = (self.stock.serial + derivation.rows.len()) % SERIALS;
        Aimed {
            rows,
            calls,
            is_complete: solution.broken == 0,
            used_at_aim: columns_used(derivation, |node| node == aimed_at),
            used: columns_used(derivation, |_| true),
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
