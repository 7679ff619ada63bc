//! Makes up input rows for the goals that real rows leave unmet.
//!
//! For one goal it draws up a [`Sketch`] of the input rows that would give one row there, writes what the operators
//! on the way demand of their cells, and searches for values. If the executor does not agree, it varies the sketch.

mod aimed;
mod copies;
mod expressions;
mod layout;
mod operators;
mod sketch;

use std::collections::BTreeMap;

use fastrand::Rng;
use snout_data::Tuple;
use snout_exec::Error;
use snout_plan::{NodeId, Operator, Plan};

pub(crate) use self::aimed::{Aim, Aimed, Aimer, Probe, Reach, Wish};
use self::operators::{Derivation, InputRow, Stock, derive};
use self::sketch::Sketch;
use crate::Row;
use crate::goals::Goal;
use crate::search::{Functions, Solution, solve};
use crate::trials::{Inputs, Trial, Trials};

const SKETCHES: usize = 12;
/// The fuel of all the searches together.
const FUEL: usize = 30_000_000;
const FUEL_OF_ONE_SEARCH: usize = 3_000_000;
/// How often a search may ask for another size of group in one sketch.
const RESIZINGS: usize = 6;
/// The different values that are learnt for a column whose text must have some form.
const FORMS: usize = 8;

/// Returns whether any row was added.
pub(crate) fn make_up_rows(trials: &mut Trials<'_>, real: &BTreeMap<NodeId, Vec<Tuple>>) -> Result<bool, Error> {
    let has_absent_input = trials.lacks_data();
    if !trials.unmet().any(|goal| has_absent_input || goal.is_essential()) {
        return Ok(false);
    }
    let (plan, goals) = (trials.plan.clone(), trials.goals.clone());
    let (mut functions, mut random) = (Functions::new(trials.request.zone.clone()), Rng::with_seed(0));
    let mut inventor = Inventor {
        plan: &plan,
        goals: &goals,
        real,
        stock: stock_with_forms(&plan, trials.request.nodes, &mut functions, &mut random, FUEL_OF_ONE_SEARCH),
        functions,
        random,
        allowance: trials.allowance(),
        fuel: FUEL,
    };
    let mut has_added = false;
    for (index, goal) in goals.iter().copied().enumerate() {
        let inputs = &plan[goal.node()].inputs;
        // What lies behind a step that nothing passed is out of reach too.
        let is_hopeful = matches!(goal, Goal::End(_))
            || inputs.is_empty()
            || inputs.iter().any(|&input| trials.best.has_rows(input));
        if !trials.best.met[index] && is_hopeful {
            has_added |= inventor.pursue(trials, goal)?;
        }
    }
    Ok(has_added)
}

struct Inventor<'p> {
    plan: &'p Plan,
    goals: &'p [Goal],
    real: &'p BTreeMap<NodeId, Vec<Tuple>>,
    stock: Stock,
    functions: Functions,
    random: Rng,
    allowance: usize,
    fuel: usize,
}

/// A row flows into every statement that reads its LOAD, and must not fail those that it was not made for.
fn stock_with_forms(plan: &Plan, nodes: &[NodeId], functions: &mut Functions, random: &mut Rng, fuel: usize) -> Stock {
    let (mut stock, no_pools) = (Stock::new(plan, nodes), BTreeMap::new());
    for form in 0..FORMS {
        let sketch = Sketch { heeds_only_failures: true, branch: form, ..Sketch::default() };
        stock.serial = form;
        let derivation = derive(plan, nodes, &sketch, &stock, &no_pools, random);
        stock.learn(&derivation, &solve(&derivation.problem, functions, random, fuel));
    }
    stock.serial = 0;
    stock
}

impl Inventor<'_> {
    fn pursue(&mut self, trials: &mut Trials<'_>, goal: Goal) -> Result<bool, Error> {
        // Real rows get made-up ones beside them only as a last resort against an empty table.
        let rounds = if goal.is_essential() && !self.real.is_empty() { 2 } else { 1 };
        for attempt in 0..rounds * SKETCHES {
            if self.allowance == 0 || self.fuel == 0 {
                break;
            }
            let pools = self.pools(&trials.best.inputs, attempt);
            let Some(inputs) = self.attempt(goal, attempt % SKETCHES, &pools, &trials.best.inputs) else { continue };
            self.allowance -= 1;
            let is_better = |new: &Trial, best: &Trial| {
                goal.is_met(self.plan, &new.counts) && new.worth(self.goals) > best.worth(self.goals)
            };
            if trials.offer(inputs, is_better)? {
                let made_up = trials.best.inputs.values().flatten().filter(|row| row.is_made_up);
                self.stock.serial = made_up.count();
                return Ok(true);
            }
            // The values may have met those of other rows by chance.
            self.stock.serial += 1;
        }
        Ok(false)
    }

    /// The LOADs whose rows are to be picked from those that exist, and not made up.
    fn pools(&mut self, chosen: &Inputs, attempt: usize) -> BTreeMap<NodeId, Vec<Tuple>> {
        let mut pools = BTreeMap::new();
        for (load, rows) in chosen {
            let chosen = rows.iter().map(|row| row.cells.clone());
            let pool: Vec<_> = match self.real.get(load) {
                Some(real) if attempt < SKETCHES || attempt < SKETCHES * 3 / 2 && self.random.bool() => {
                    chosen.chain(real.iter().cloned()).collect()
                }
                // A relation that is read as a scalar cannot take a second row.
                None if attempt % 3 == 2 && self.random.bool() => chosen.collect(),
                _ => continue,
            };
            if !pool.is_empty() {
                pools.insert(*load, pool);
            }
        }
        pools
    }

    fn attempt(
        &mut self,
        goal: Goal,
        attempt: usize,
        pools: &BTreeMap<NodeId, Vec<Tuple>>,
        chosen: &Inputs,
    ) -> Option<Inputs> {
        let mut sketch = Sketch::varied(goal, attempt, &mut self.random);
        match (goal, &*self.plan[goal.node()].operator) {
            (Goal::Drops(node), _) => sketch.dropped_at = Some(node),
            (Goal::Gathers(node), _) => sketch.resize((node, 0), 2),
            (Goal::Unmatched { outer, .. }, Operator::Join { inputs, .. }) => {
                sketch.resize((outer, inputs.iter().rposition(|input| !input.required)?), 0);
            }
            _ => {}
        }
        for _ in 0..RESIZINGS {
            // The same seed keeps the rest of the sketch as it was.
            let mut random = self.random.clone();
            let derivation = derive(self.plan, &[goal.node()], &sketch, &self.stock, pools, &mut random);
            let is_real = |(load, source): &(NodeId, InputRow)| {
                matches!(source, InputRow::Picked(_)) && self.real.contains_key(load)
            };
            if derivation.rows.iter().all(is_real) {
                break;
            }
            let solution = solve(&derivation.problem, &mut self.functions, &mut random, FUEL_OF_ONE_SEARCH);
            self.fuel = self.fuel.saturating_sub(solution.cost);
            if let Some((node_input, size)) = solution.resize {
                sketch.resize(node_input, size);
                continue;
            }
            self.random = random;
            // The search knows less than the executor, so its first incomplete solutions are tried too.
            let is_promising = solution.broken == 0 || attempt < 2;
            if !is_promising {
                return None;
            }
            return Some(with_rows(chosen.clone(), &derivation, &solution, pools));
        }
        self.random = self.random.fork();
        None
    }
}

fn with_rows(
    mut inputs: Inputs,
    derivation: &Derivation<'_>,
    solution: &Solution,
    pools: &BTreeMap<NodeId, Vec<Tuple>>,
) -> Inputs {
    for (load, source) in &derivation.rows {
        let rows = inputs.entry(*load).or_default();
        match source {
            InputRow::Blanks(cells) => {
                rows.push(Row { cells: cells.iter().map(|cell| solution.value(*cell)).collect(), is_made_up: true });
            }
            InputRow::Picked(variable) => {
                let cells = pools[load][solution.pick(*variable)].clone();
                if rows.iter().all(|row| row.cells != cells) {
                    rows.push(Row { cells, is_made_up: false });
                }
            }
        }
    }
    inputs
}
