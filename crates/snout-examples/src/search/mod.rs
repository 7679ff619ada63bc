//! Finds values for some variables such that the demands on terms over them hold.
//!
//! It is a local search. It takes a demand that is broken, and wishes backwards through its term until a variable
//! changes. A demand that stays broken gains weight, until mending it is worth breaking others.

mod assignment;
mod date_inverses;
mod evaluate;
mod inverses;
mod patterns;
mod problem;
mod values;
mod wishes;

use fastrand::Rng;
use snout_data::Value;

pub(crate) use self::assignment::Assignment;
pub(crate) use self::evaluate::{Functions, PatternUse};
use self::evaluate::{NoValue, Outcome};
pub(crate) use self::patterns::varied_match;
pub(crate) use self::problem::{Demand, MOST_MEMBERS, Member, NodeInput, Problem, Term, TermId};
pub use self::values::{as_loaded, as_returned};
pub(crate) use self::values::{is_ordinary_text, ordinary, stepped};

/// The fuel that it takes to evaluate a term.
const EVALUATION: usize = 10;
/// So many values can be looked at for one unit of fuel.
const LOOKS_PER_FUEL: usize = 2;
/// The ways of mending a demand that are compared.
const CANDIDATES: u32 = 4;
const SMALL_BAG: usize = 3;
/// One broken demand outweighs any likely number of preferences.
const DEMAND_WEIGHT: u64 = 1000;

pub(crate) struct Solution {
    /// How many demands do not hold.
    pub broken: usize,
    /// The size that a bag or a side of a join should have had.
    pub resize: Option<(NodeInput, usize)>,
    /// The fuel that the search took.
    pub cost: usize,
    variables: Vec<Value>,
    first: Vec<Outcome>,
    values: Vec<Outcome>,
}

impl Solution {
    pub(crate) fn value(&self, term: TermId) -> Value {
        self.values[term].clone().unwrap_or_default()
    }

    pub(crate) fn has_changed(&self, term: TermId) -> bool {
        self.values[term] != self.first[term]
    }

    pub(crate) fn pick(&self, variable: usize) -> usize {
        evaluate::pick(&self.variables[variable])
    }
}

/// `fuel` bounds the search's time, in a measure that is the same on every machine.
pub(crate) fn solve(problem: &Problem<'_>, functions: &mut Functions, random: &mut Rng, fuel: usize) -> Solution {
    let mut search = Search::new(problem, problem.variables.clone(), functions, random, fuel);
    let first = search.values.clone();
    search.polish();
    for &demand in &problem.demands {
        search.try_out(demand, Keep::IfNoWorse);
    }
    search.is_first_pass = false;
    let resize = search.repair();
    search.polish();
    let broken = search.broken().count();
    let cost = fuel - search.fuel + EVALUATION * problem.terms.len();
    Solution { broken, resize, cost, variables: search.variables, first, values: search.values }
}

struct Search<'a, 'p> {
    problem: &'a Problem<'p>,
    functions: &'a mut Functions,
    random: &'a mut Rng,
    variables: Vec<Value>,
    /// The current value of each term.
    values: Vec<Outcome>,
    /// For each term, whether its value is kept current.
    is_needed: Vec<bool>,
    /// For each variable that has changed, the needed terms that depend on it.
    dependents: Vec<Vec<TermId>>,
    /// Each change, as the variable and the value that it had.
    journal: Vec<(usize, Value)>,
    /// The weight of each demand.
    weights: Vec<u64>,
    fuel: usize,
    /// How deeply the current wish is nested in others.
    depth: usize,
    /// At 0, a wish picks the values that read best. Above that it tries others.
    boldness: u32,
    /// Whether this is the pass that tries each demand once, before any is repaired.
    is_first_pass: bool,
    resize: Option<(NodeInput, usize)>,
}

/// When a change that was tried is kept, judged by the penalty.
#[derive(Clone, Copy)]
enum Keep {
    IfBetter,
    IfNoWorse,
}

/// One way of mending a demand.
struct Mending {
    /// The penalty after the changes.
    penalty: u64,
    /// Each variable that changes, with its new value.
    changes: Vec<(usize, Value)>,
}

impl Mending {
    /// Whether it mends more demands than it breaks. Preferences alone do not count.
    fn is_progress_from(&self, penalty: u64) -> bool {
        self.penalty.saturating_add(DEMAND_WEIGHT / 2) < penalty
    }
}

impl<'a, 'p> Search<'a, 'p> {
    fn new(
        problem: &'a Problem<'p>,
        variables: Vec<Value>,
        functions: &'a mut Functions,
        random: &'a mut Rng,
        fuel: usize,
    ) -> Search<'a, 'p> {
        let mut search = Search {
            problem,
            functions,
            random,
            dependents: vec![Vec::new(); variables.len()],
            variables,
            values: Vec::with_capacity(problem.terms.len()),
            is_needed: problem.needed_terms(),
            journal: Vec::new(),
            weights: vec![1; problem.demands.len()],
            fuel,
            depth: 0,
            boldness: 0,
            is_first_pass: true,
            resize: None,
        };
        for id in 0..problem.terms.len() {
            let value = if search.is_needed[id] { search.evaluate(id) } else { Err(NoValue::Unpredictable) };
            search.values.push(value);
        }
        search
    }

    fn holds(&self, (term, demand): (TermId, Demand)) -> bool {
        match (&self.values[term], demand) {
            (Err(reason), _) => *reason == NoValue::Unpredictable,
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

    fn press(&mut self, (term, demand): (TermId, Demand)) {
        match demand {
            Demand::Is(truth) => self.wish(term, &Value::Boolean(truth)),
            Demand::Filled | Demand::Succeeds => self.fill(term),
        }
    }

    /// Presses for a demand, and takes the changes back unless they are worth keeping.
    fn try_out(&mut self, demand: (TermId, Demand), keep: Keep) {
        // A comparison that holds already may still be given a value that reads better.
        let is_settled = !matches!(demand.1, Demand::Is(_)) && self.holds(demand);
        if is_settled || !self.burn() {
            return;
        }
        let mark = self.journal.len();
        let before = self.penalty();
        self.press(demand);
        let is_kept = match keep {
            Keep::IfBetter => self.penalty() < before,
            Keep::IfNoWorse => self.penalty() <= before,
        };
        if !is_kept {
            self.undo(mark);
        }
    }

    fn polish(&mut self) {
        for &preference in &self.problem.preferences {
            for boldness in 0..CANDIDATES {
                if !self.holds(preference) {
                    self.boldness = boldness;
                    self.try_out(preference, Keep::IfBetter);
                }
            }
        }
        self.boldness = 0;
    }

    /// Mends broken demands, chosen at random. Stops early, and returns a size, if only another size seems to help.
    fn repair(&mut self) -> Option<(NodeInput, usize)> {
        for _ in 0..60 + 8 * self.problem.demands.len() {
            let broken: Vec<_> = self.broken().collect();
            let demand = self.random.choice(broken)?;
            if !self.burn() {
                return None;
            }
            let before = self.penalty();
            let best = self.best_mending(demand, before);
            if !best.is_progress_from(before) {
                if self.resize.is_some() {
                    return self.resize;
                }
                self.weights[demand] += 1;
            }
            if best.penalty < before + DEMAND_WEIGHT / 2 {
                for (variable, value) in best.changes {
                    self.set(variable, value);
                }
            }
        }
        None
    }

    /// Tries ever bolder ways of mending a demand, until one is progress. It leaves the variables as they were.
    fn best_mending(&mut self, demand: usize, penalty_before: u64) -> Mending {
        let mark = self.journal.len();
        let mut best = Mending { penalty: u64::MAX, changes: Vec::new() };
        self.resize = None;
        for candidate in 0..CANDIDATES {
            let is_stubborn = candidate > 0 && self.weights[demand] > 2;
            self.boldness = candidate + u32::from(is_stubborn) * self.random.u32(0..2);
            let asked_earlier = self.resize;
            self.press(self.problem.demands[demand]);
            // The first wish asks for the least, so a bolder one may only ask for a small bag.
            let asks_too_much = candidate > 0 && matches!(self.resize, Some((_, size)) if size > SMALL_BAG);
            if asked_earlier.is_some() || asks_too_much {
                self.resize = asked_earlier;
            }
            if self.journal.len() > mark && self.penalty() < best.penalty {
                best = Mending { penalty: self.penalty(), changes: self.changes_since(mark) };
            }
            self.undo(mark);
            if best.is_progress_from(penalty_before) {
                break;
            }
        }
        best
    }

    fn changes_since(&self, mark: usize) -> Vec<(usize, Value)> {
        self.journal[mark..].iter().map(|&(variable, _)| (variable, self.variables[variable].clone())).collect()
    }

    /// Pays for one look at every demand and preference. Returns whether any fuel is left.
    fn burn(&mut self) -> bool {
        let looks = self.problem.demands.len() + self.problem.preferences.len();
        self.fuel = self.fuel.saturating_sub(EVALUATION + looks / LOOKS_PER_FUEL);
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
        let mut stale = Vec::new();
        for &variable in changed {
            if self.dependents[variable].is_empty() {
                self.dependents[variable] = self.dependents_of(variable);
            }
            stale.extend(&self.dependents[variable]);
        }
        stale.sort_unstable();
        stale.dedup();
        for id in stale {
            let size = if let Term::Bag { members, .. } = &self.problem[id] { members.len() } else { 1 };
            self.fuel = self.fuel.saturating_sub(EVALUATION * size);
            self.values[id] = self.evaluate(id);
        }
    }

    fn dependents_of(&mut self, variable: usize) -> Vec<TermId> {
        self.fuel = self.fuel.saturating_sub(self.values.len() / LOOKS_PER_FUEL);
        let (mut depends, mut dependents) = (vec![false; self.values.len()], Vec::new());
        for (id, term) in self.problem.terms.iter().enumerate() {
            if self.is_needed[id] && (term.variable() == Some(variable) || term.any_operand(|other| depends[other])) {
                depends[id] = true;
                dependents.push(id);
            }
        }
        dependents
    }
}
