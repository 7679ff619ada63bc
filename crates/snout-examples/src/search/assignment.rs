//! The values of a problem's terms, for variables that the caller sets.

use fastrand::Rng;
use snout_data::Value;

use super::{Functions, Problem, Search, Solution, TermId};

pub(crate) struct Assignment<'a, 'p>(Search<'a, 'p>);

impl<'a, 'p> Assignment<'a, 'p> {
    /// Without a solution, the variables have the values that a search starts from.
    pub(crate) fn new(
        problem: &'a Problem<'p>,
        solution: Option<&Solution>,
        functions: &'a mut Functions,
        random: &'a mut Rng,
    ) -> Assignment<'a, 'p> {
        let variables = solution.map_or(&problem.variables, |solution| &solution.variables);
        Assignment(Search::new(problem, variables.clone(), functions, random, usize::MAX))
    }

    pub(crate) fn value(&self, term: TermId) -> Value {
        self.0.current(term)
    }

    pub(crate) fn variable(&self, variable: usize) -> &Value {
        &self.0.variables[variable]
    }

    pub(crate) fn set(&mut self, changes: impl IntoIterator<Item = (usize, Value)>) {
        let mut changed = Vec::new();
        for (variable, value) in changes {
            self.0.variables[variable] = value;
            changed.push(variable);
        }
        self.0.refresh(&changed);
    }

    pub(crate) fn broken_count(&self) -> usize {
        self.0.broken().count()
    }

    /// The term of a broken demand that no variable can mend.
    pub(crate) fn hopeless_term(&self) -> Option<TermId> {
        let problem = self.0.problem;
        self.0.broken().map(|demand| problem.demands[demand].0).find(|term| !problem.is_free[*term])
    }
}
