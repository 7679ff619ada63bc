//! A nested FILTER or FOREACH whose calls can share variables takes one tuple through all of them before the next.

use snout_data::batch::{Bags, BatchBuilder};

use super::{Evaluator, Scope};
use crate::fault::Result;
use crate::graph::{Expr, ExprOp};
use crate::hosted::Pace;

impl Evaluator<'_> {
    /// Returns `None` where the order of the calls cannot matter.
    pub(super) fn nested_in_pigs_order(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Option<Bags>> {
        let (Some(pace), 1) = (self.pace.clone(), scope.len()) else { return Ok(None) };
        let (input, operators) = streaming_operators(expr, scope.locals);
        let mut calls = Vec::new();
        for operand in operators.iter().flat_map(|operator| &operator.operands[1..]) {
            operand.collect_hosted(&mut calls);
        }
        if calls.len() < 2 {
            return Ok(None);
        }
        let bag = self.bags(input, scope)?;
        let mut results = BatchBuilder::default();
        self.pass_tuples(&bag, &operators, scope, &pace, &mut results)?;
        Ok(Some(Bags { offsets: vec![0, results.len() as u32].into(), rows: results.finish() }))
    }

    fn pass_tuples(
        &mut self,
        bag: &Bags,
        operators: &[&Expr],
        scope: &Scope<'_>,
        pace: &Pace,
        results: &mut BatchBuilder,
    ) -> Result<()> {
        let mut left = bag.range(0);
        let Some((operator, later)) = operators.split_first() else {
            for row in left {
                results.push_row(bag.rows.row(row as usize));
            }
            return Ok(());
        };
        while let Some(tuples) = pace.next_part(&mut left) {
            let part = Bags { offsets: vec![0, tuples.len() as u32].into(), rows: bag.rows.take(&tuples) };
            let passed = self.apply_nested(operator, &part, scope)?;
            self.pass_tuples(&passed, later, scope, pace, results)?;
        }
        Ok(())
    }
}

/// The run of FILTERs and FOREACHes that ends at an expression, first to last, with the bag that the first one reads.
fn streaming_operators<'e>(last: &'e Expr, locals: &'e [Expr]) -> (&'e Expr, Vec<&'e Expr>) {
    let mut operators = Vec::new();
    let mut input = last;
    loop {
        let defined = if let ExprOp::Local(index) = input.kind { &locals[index] } else { input };
        if !matches!(defined.kind, ExprOp::Filter | ExprOp::Foreach) {
            operators.reverse();
            return (input, operators);
        }
        operators.push(defined);
        input = &defined.operands[0];
    }
}
