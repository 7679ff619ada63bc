//! The conditions in which some plans differ, so that those get their rows first.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use snout_data::Type;
use snout_plan::{Expr, ExprKind, Plan};

#[derive(Clone, Debug, Default)]
pub(super) struct Edits {
    fingerprints: BTreeSet<u64>,
}

impl Edits {
    pub(super) fn between(plans: &[&Plan]) -> Edits {
        let mut counts = BTreeMap::<u64, Vec<usize>>::new();
        for (index, plan) in plans.iter().enumerate() {
            let mut pending: Vec<_> = plan.nodes.iter().flat_map(|node| node.operator.expressions()).collect();
            while let Some(expr) = pending.pop() {
                if expr.ty == Type::Boolean {
                    counts.entry(fingerprint(expr)).or_insert_with(|| vec![0; plans.len()])[index] += 1;
                }
                pending.extend(expr.operands());
            }
        }
        counts.retain(|_, counts| counts.iter().any(|count| *count != counts[0]));
        Edits { fingerprints: counts.into_keys().collect() }
    }

    pub(super) fn include(&self, condition: &Expr) -> bool {
        self.fingerprints.contains(&fingerprint(condition))
    }
}

/// It leaves out which function is called, since an unseen one has another name in each plan.
fn fingerprint(expr: &Expr) -> u64 {
    let (mut hasher, mut pending) = (FxHasher::default(), vec![expr]);
    while let Some(part) = pending.pop() {
        std::mem::discriminant(&part.kind).hash(&mut hasher);
        match &part.kind {
            ExprKind::Constant(value) => value.to_string().hash(&mut hasher),
            ExprKind::Column(position) => position.hash(&mut hasher),
            ExprKind::Compare { operator, .. } => std::mem::discriminant(operator).hash(&mut hasher),
            _ => {}
        }
        pending.extend(part.operands());
    }
    hasher.finish()
}
