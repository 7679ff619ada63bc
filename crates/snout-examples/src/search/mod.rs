//! Finds values for some variables such that the demands on terms over them hold.
//!
//! It is a local search. It takes a demand that is broken, and wishes backwards through its term until a variable
//! changes. A demand that stays broken gains weight, until mending it is worth breaking others.

mod evaluate;
mod inverses;
mod patterns;
mod problem;
mod values;
mod wishes;

use fastrand::Rng;
use snout_data::Value;

pub(crate) use self::evaluate::Functions;
use self::evaluate::{Gap, Outcome};
pub(crate) use self::problem::{Demand, Id, Member, Problem, Site, Term};
pub(crate) use self::values::ordinary;

/// The terms that one search may look at.
const FUEL: usize = 4_000_000;
/// To evaluate a term costs about as much as to look at this many.
const EVALUATION: usize = 10;
/// The ways of mending a demand that are compared.
const CANDIDATES: u32 = 4;
const SMALL_BAG: usize = 3;
/// One broken demand outweighs any likely number of preferences.
const DEMAND_WEIGHT: u64 = 1000;

pub(crate) struct Solution {
    /// Whether all the demands hold.
    pub is_complete: bool,
    /// The size that a bag or a side of a join should have had.
    pub resize: Option<(Site, usize)>,
    /// How many terms the search looked at.
    pub cost: usize,
    variables: Vec<Value>,
    first: Vec<Outcome>,
    values: Vec<Outcome>,
}

impl Solution {
    pub(crate) fn value(&self, term: Id) -> Value {
        self.values[term].clone().unwrap_or_default()
    }

    pub(crate) fn has_changed(&self, term: Id) -> bool {
        self.values[term] != self.first[term]
    }

    pub(crate) fn pick(&self, variable: usize) -> usize {
        evaluate::pick(&self.variables[variable])
    }
}

pub(crate) fn solve(problem: &Problem<'_>, functions: &mut Functions, random: &mut Rng) -> Solution {
    let mut search = Search {
        problem,
        functions,
        random,
        variables: problem.variables.clone(),
        values: Vec::with_capacity(problem.terms.len()),
        journal: Vec::new(),
        weights: vec![1; problem.demands.len()],
        fuel: FUEL,
        depth: 0,
        boldness: 0,
        is_first_pass: true,
        resize: None,
    };
    for id in 0..problem.terms.len() {
        let value = search.evaluate(id);
        search.values.push(value);
    }
    let first = search.values.clone();
    search.polish();
    for &demand in &problem.demands {
        search.try_out(demand, |before, after| after <= before);
    }
    search.is_first_pass = false;
    let resize = search.repair();
    search.polish();
    let is_complete = search.broken().next().is_none();
    let cost = FUEL - search.fuel + EVALUATION * problem.terms.len();
    Solution { is_complete, resize, cost, variables: search.variables, first, values: search.values }
}

struct Search<'a, 'p> {
    problem: &'a Problem<'p>,
    functions: &'a mut Functions,
    random: &'a mut Rng,
    variables: Vec<Value>,
    /// For each term.
    values: Vec<Outcome>,
    /// Each change, as the variable and the value that it had.
    journal: Vec<(usize, Value)>,
    /// For each demand.
    weights: Vec<u64>,
    fuel: usize,
    /// Of the wish in hand.
    depth: usize,
    /// At 0, a wish picks the values that read best. Above that it tries others.
    boldness: u32,
    /// Each demand is being pressed for once, before any is repaired.
    is_first_pass: bool,
    resize: Option<(Site, usize)>,
}

impl Search<'_, '_> {
    fn holds(&self, (term, demand): (Id, Demand)) -> bool {
        match (&self.values[term], demand) {
            (Err(gap), _) => *gap == Gap::Unknown,
            (Ok(value), Demand::Is(truth)) => *value == Value::Boolean(truth),
            (Ok(value), Demand::Filled) => !value.is_null(),
            (Ok(_), Demand::Succeeds) => true,
        }
    }

    fn broken(&self) -> impl Iterator<Item = usize> {
        (0..self.problem.demands.len()).filter(|index| !self.holds(self.problem.demands[*index]))
    }

    fn penalty(&self) -> u64 {
        let disappointed = self.problem.preferences.iter().filter(|preference| !self.holds(**preference));
        self.broken().map(|index| self.weights[index] * DEMAND_WEIGHT).sum::<u64>() + disappointed.count() as u64
    }

    fn press(&mut self, (term, demand): (Id, Demand)) {
        match demand {
            Demand::Is(truth) => self.wish(term, &Value::Boolean(truth)),
            Demand::Filled | Demand::Succeeds => self.fill(term),
        }
    }

    /// Presses for a demand, and takes that back unless the penalties before and after it pass the test.
    fn try_out(&mut self, demand: (Id, Demand), is_kept: fn(u64, u64) -> bool) {
        if !matches!(demand.1, Demand::Is(_)) && self.holds(demand) || !self.burn() {
            return;
        }
        let (mark, before) = (self.journal.len(), self.penalty());
        self.press(demand);
        if !is_kept(before, self.penalty()) {
            self.undo(mark);
        }
    }

    fn polish(&mut self) {
        for &preference in &self.problem.preferences {
            for boldness in 0..CANDIDATES {
                if !self.holds(preference) {
                    self.boldness = boldness;
                    self.try_out(preference, |before, after| after < before);
                }
            }
        }
        self.boldness = 0;
    }

    /// Stops early if it seems that only another size would help.
    fn repair(&mut self) -> Option<(Site, usize)> {
        for _ in 0..60 + 8 * self.problem.demands.len() {
            let broken: Vec<_> = self.broken().collect();
            let index = self.random.choice(broken).filter(|_| self.burn())?;
            let (mark, before) = (self.journal.len(), self.penalty());
            let mut best = (u64::MAX, Vec::new());
            self.resize = None;
            for candidate in 0..CANDIDATES {
                self.boldness = candidate + u32::from(candidate > 0 && self.weights[index] > 2) * self.random.u32(0..2);
                let asked = self.resize;
                self.press(self.problem.demands[index]);
                // The first wish asks for the least.
                self.resize = asked.or(self.resize.filter(|(_, size)| candidate == 0 || *size <= SMALL_BAG));
                let changed =
                    self.journal[mark..].iter().map(|(variable, _)| (*variable, self.variables[*variable].clone()));
                if self.journal.len() > mark && self.penalty() < best.0 {
                    best = (self.penalty(), changed.collect());
                }
                self.undo(mark);
                if best.0.saturating_add(DEMAND_WEIGHT / 2) < before {
                    break;
                }
            }
            let is_progress = best.0.saturating_add(DEMAND_WEIGHT / 2) < before;
            if !is_progress && self.resize.is_some() {
                return self.resize;
            }
            self.weights[index] += u64::from(!is_progress);
            if best.0 < before + DEMAND_WEIGHT / 2 {
                best.1.into_iter().for_each(|(variable, value)| self.set(variable, value));
            }
        }
        None
    }

    /// Pays for one look at every term, if it can.
    fn burn(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(self.problem.terms.len());
        self.fuel > 0
    }

    fn set(&mut self, variable: usize, value: Value) {
        if self.variables[variable] != value && self.burn() {
            self.journal.push((variable, std::mem::replace(&mut self.variables[variable], value)));
            self.refresh(&[variable]);
        }
    }

    fn undo(&mut self, mark: usize) {
        let mut changed = Vec::new();
        for (variable, value) in self.journal.split_off(mark).into_iter().rev() {
            self.variables[variable] = value;
            changed.push(variable);
        }
        if !changed.is_empty() {
            self.refresh(&changed);
        }
    }

    fn refresh(&mut self, changed: &[usize]) {
        let mut is_stale = vec![false; self.values.len()];
        for (id, term) in self.problem.terms.iter().enumerate() {
            is_stale[id] = match term.variable() {
                Some(variable) => changed.contains(&variable),
                None => term.any_operand(|operand| is_stale[operand]),
            };
            if is_stale[id] {
                let size = if let Term::Bag { members, .. } = term { members.len() } else { 1 };
                self.fuel = self.fuel.saturating_sub(EVALUATION * size);
                self.values[id] = self.evaluate(id);
            }
        }
    }
}
