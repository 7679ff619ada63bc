//! Terms over variables, and what is demanded of them.

use std::cell::Cell;
use std::ops::Index;

use snout_data::{Comparison, Name, Tuple, Type, Value};
use snout_plan::{Expr, ExprKind, NodeId};

use super::values::ordinary_result;

/// An index into [`Problem::terms`].
pub(crate) type TermId = usize;

/// A GROUP, JOIN or DISTINCT, and one of its inputs.
pub(crate) type NodeInput = (NodeId, usize);

#[derive(Clone)]
pub(crate) enum Term<'p> {
    Known(Value),
    /// What the user's code or a random function gives. Any demand on it is taken to hold.
    Unpredictable,
    /// A cell that is made up: the variable's value, as a LOAD of this type would read its text.
    Blank {
        variable: usize,
        ty: &'p Type,
    },
    /// The result of an unseen function: the variable's value, unless one of the `earlier` calls has these arguments.
    Chosen {
        variable: usize,
        ty: &'p Type,
        function: Name,
        arguments: Vec<TermId>,
        earlier: Vec<TermId>,
    },
    /// A cell of the row whose index is the variable's value.
    Picked {
        variable: usize,
        rows: &'p [Tuple],
        column: usize,
    },
    Tuple(Vec<TermId>),
    /// `node_input` is the input of the GROUP whose number of rows decides the bag's size.
    Bag {
        members: Vec<Member>,
        node_input: Option<NodeInput>,
        /// So many more members will be made from the last. Only a count sees them.
        copies: usize,
    },
    /// A cell of a side that an outer join may fill with nulls.
    Optional(NodeInput, TermId),
    /// A field of a tuple, with its type.
    Field(TermId, usize, &'p Type),
    /// A tuple of a bag, with the bag's type.
    Member(TermId, usize, &'p Type),
    Compare(Comparison, TermId, TermId),
    /// Whether the terms of any pair differ.
    Differ(Vec<[TermId; 2]>),
    /// What the expression does, to these operands.
    Apply(&'p Expr, Vec<TermId>),
}

#[derive(Clone)]
pub(crate) struct Member {
    pub tuple: TermId,
    /// It is in the bag if all these are true.
    pub guards: Vec<TermId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Demand {
    Is(bool),
    /// It is not null.
    Filled,
    /// It does not fail the job.
    Succeeds,
}

#[derive(Default)]
pub(crate) struct Problem<'p> {
    /// Each comes after its operands.
    pub(super) terms: Vec<Term<'p>>,
    /// The values to start from.
    pub(super) variables: Vec<Value>,
    pub(super) demands: Vec<(TermId, Demand)>,
    /// What would read better, and may be given up.
    pub(super) preferences: Vec<(TermId, Demand)>,
    /// For each term, whether a wish could change it.
    pub(super) is_free: Vec<bool>,
    /// For each variable, one that must have the same value, or itself.
    twins: Vec<usize>,
    /// Whether the rows are to test a plan, and not to be read. A large bag is then made of [copies](Term::Bag).
    pub is_for_edges: bool,
}

/// The most members that a bag has terms for, if the rest may be copies.
pub(crate) const MOST_MEMBERS: usize = 16;

impl Member {
    pub(crate) fn of(tuple: TermId) -> Member {
        Member { tuple, guards: Vec::new() }
    }
}

impl Term<'_> {
    pub(crate) fn variable(&self) -> Option<usize> {
        match self {
            Term::Blank { variable, .. } | Term::Chosen { variable, .. } | Term::Picked { variable, .. } => {
                Some(*variable)
            }
            _ => None,
        }
    }

    pub(super) fn any_operand(&self, test: impl Fn(TermId) -> bool) -> bool {
        match self {
            Term::Known(_) | Term::Unpredictable | Term::Blank { .. } | Term::Picked { .. } => false,
            Term::Tuple(operands) | Term::Apply(_, operands) => operands.iter().copied().any(test),
            Term::Chosen { arguments, earlier, .. } => arguments.iter().chain(earlier).copied().any(test),
            Term::Bag { members, .. } => {
                members.iter().any(|member| test(member.tuple) || member.guards.iter().copied().any(&test))
            }
            Term::Optional(_, of) | Term::Field(of, ..) | Term::Member(of, ..) => test(*of),
            Term::Differ(pairs) => pairs.iter().flatten().copied().any(test),
            Term::Compare(_, left, right) => test(*left) || test(*right),
        }
    }
}

impl<'p> Index<TermId> for Problem<'p> {
    type Output = Term<'p>;

    fn index(&self, id: TermId) -> &Term<'p> {
        &self.terms[id]
    }
}

impl<'p> Problem<'p> {
    pub(crate) fn variable(&mut self, start: Value) -> usize {
        self.twins.push(self.variables.len());
        self.variables.push(start);
        self.variables.len() - 1
    }

    pub(crate) fn add(&mut self, term: Term<'p>) -> TermId {
        let can_be_resized = matches!(term, Term::Bag { node_input: Some(_), .. } | Term::Optional(..));
        self.is_free
            .push(can_be_resized || term.variable().is_some() || term.any_operand(|operand| self.is_free[operand]));
        self.terms.push(term);
        self.terms.len() - 1
    }

    /// A call of an unseen function, whose result the search may choose.
    pub(crate) fn choose(&mut self, function: &Name, arguments: Vec<TermId>, ty: &'p Type, serial: usize) -> TermId {
        let is_same = |term: &Term<'_>| matches!(term, Term::Chosen { function: other, .. } if other == function);
        let earlier: Vec<_> = (0..self.terms.len()).filter(|id| is_same(&self.terms[*id])).collect();
        let variable = self.variable(ordinary_result(ty, serial + earlier.len() + 1, 0));
        self.add(Term::Chosen { variable, ty, function: function.clone(), arguments, earlier })
    }

    /// The parts of an AND are demanded one by one, so that the search can tell when it comes nearer.
    pub(crate) fn demand(&mut self, term: TermId, demand: Demand) {
        if let (Term::Apply(expr, operands), Demand::Is(truth)) = (self[term].clone(), demand) {
            match (&expr.kind, truth) {
                (ExprKind::Not(_), _) => return self.demand(operands[0], Demand::Is(!truth)),
                (ExprKind::And(_), true) | (ExprKind::Or(_), false) => {
                    for operand in operands {
                        self.demand(operand, demand);
                    }
                    return;
                }
                _ => {}
            }
        }
        self.demands.push((term, demand));
    }

    /// Made-up cells that must be equal share a variable, which spares the search long chains of joins.
    pub(crate) fn demand_equal(&mut self, left: &[TermId], right: &[TermId]) {
        for (&left, &right) in left.iter().zip(right) {
            if left == right {
                continue;
            }
            if let (Term::Tuple(left), Term::Tuple(right)) = (self[left].clone(), self[right].clone()) {
                self.demand_equal(&left, &right);
                continue;
            }
            if let (Some(left), Some(right)) = (self.blank_behind(left), self.blank_behind(right)) {
                // Any value has a text, but not every text is a number.
                let is_text = matches!(self.variables[left], Value::Chararray(_) | Value::Bytearray(_));
                let is_other = !matches!(self.variables[right], Value::Chararray(_) | Value::Bytearray(_));
                if is_text && is_other { self.twins[left] = right } else { self.twins[right] = left }
            }
            let equal = self.add(Term::Compare(Comparison::Equal, left, right));
            self.demand(equal, Demand::Is(true));
        }
    }

    /// Whether two rows differ.
    pub(crate) fn differ(&mut self, left: &[TermId], right: &[TermId]) -> TermId {
        let pairs = left.iter().zip(right).filter(|(left, right)| left != right);
        self.add(Term::Differ(pairs.map(|(left, right)| [*left, *right]).collect()))
    }

    pub(crate) fn prefer_filled(&mut self, term: TermId) {
        self.preferences.push((term, Demand::Filled));
    }

    pub(crate) fn prefer_true(&mut self, term: TermId) {
        self.preferences.push((term, Demand::Is(true)));
    }

    /// The id that the next term gets.
    pub(crate) fn next_id(&self) -> TermId {
        self.terms.len()
    }

    /// For each term, whether it is one of these or goes into one.
    pub(crate) fn terms_behind(&self, terms: &[TermId]) -> Vec<bool> {
        let is_behind = vec![Cell::new(false); self.terms.len()];
        for &term in terms {
            is_behind[term].set(true);
        }
        for (id, term) in self.terms.iter().enumerate().rev() {
            if is_behind[id].get() {
                term.any_operand(|operand| {
                    is_behind[operand].set(true);
                    false
                });
            }
        }
        is_behind.into_iter().map(Cell::into_inner).collect()
    }

    /// Ends the writing of the problem.
    pub(crate) fn merge_twins(&mut self) {
        for id in 0..self.terms.len() {
            let Some(eldest) = self[id].variable().map(|variable| self.eldest_twin(variable)) else { continue };
            if let Term::Blank { variable, .. } | Term::Chosen { variable, .. } = &mut self.terms[id] {
                *variable = eldest;
            }
        }
    }

    /// For each term, whether the search needs its value.
    pub(super) fn needed_terms(&self) -> Vec<bool> {
        let mut roots: Vec<_> = self.demands.iter().chain(&self.preferences).map(|(term, _)| *term).collect();
        roots.extend((0..self.terms.len()).filter(|id| self[*id].variable().is_some()));
        self.terms_behind(&roots)
    }

    pub(super) fn blank_behind(&self, mut id: TermId) -> Option<usize> {
        loop {
            id = match &self[id] {
                Term::Blank { variable, .. } | Term::Chosen { variable, .. } => {
                    return Some(self.eldest_twin(*variable));
                }
                Term::Optional(_, of) => *of,
                Term::Apply(Expr { kind: ExprKind::Cast(_), .. }, operands) => operands[0],
                _ => return None,
            }
        }
    }

    fn eldest_twin(&self, mut variable: usize) -> usize {
        while self.twins[variable] != variable {
            variable = self.twins[variable];
        }
        variable
    }
}
