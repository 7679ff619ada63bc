//! Merge joins and collected groups, which demand things of all that comes before them.

use rustc_hash::FxHashSet;
use snout_plan::{Class, ExprKind, JoinStrategy, NodeId, Operator};
use snout_syntax::ast::{OperatorKind, Statement};

use super::{Piece, Walker};
use crate::Analysis;
use crate::infer::{Reach, doomed};

impl Walker<'_> {
    /// Warns where the job that a USING hint asks for cannot be built.
    pub(super) fn check_strategy(&mut self, piece: &Piece<'_>, node: NodeId) {
        let Statement::Operator { operator, .. } = &piece.statement.syntax else { return };
        let (hint, is_plain_join) = match &operator.kind {
            OperatorKind::Join { using: Some(hint), outer, .. } => (hint, outer.is_none()),
            OperatorKind::Group { using: Some(hint), .. } => (hint, false),
            _ => return,
        };
        let analysis = &self.out;
        let inputs: Vec<NodeId> = analysis.inputs(node).collect();
        let plain_loader = |input: Option<&NodeId>| input.and_then(|input| analysis.plain_loader(*input));
        let strategy = hint.value.to_ascii_lowercase();
        let unsorting = || inputs.iter().find_map(|input| analysis.unsorting(*input));
        let (culprit, needs, pig_error) = match strategy.as_str() {
            "merge" | "merge-sparse" if unsorting().is_some() => {
                (unsorting(), "inputs that come from LOAD or an ascending ORDER through only FILTER and FOREACH", 1103)
            }
            "merge-sparse" => {
                (plain_loader(inputs.last()), "an indexed loader, such as IndexedStorage, on the right", 1104)
            }
            "merge" if !is_plain_join => (plain_loader(inputs.first()), "a loader that is a CollectableLoadFunc", 2252),
            "collected" => (plain_loader(inputs.first()), "a loader that is a CollectableLoadFunc", 2249),
            _ => return,
        };
        let Some(culprit) = culprit else { return };
        let diagnostic = piece.locate(&doomed(hint.range, format!("'{strategy}' here needs {needs}"), pig_error));
        self.report(
            diagnostic.related(self.out.keyword_of(culprit), "this does not qualify"),
            piece.call.as_ref(),
            Reach::Job,
        );
    }
}

impl Analysis {
    /// The nearest operator before a node that a merge cannot follow.
    fn unsorting(&self, node: NodeId) -> Option<NodeId> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let passes = match self.operator(node) {
                None | Some(Operator::Load(_) | Operator::Unknown(_)) => continue,
                Some(Operator::Order { keys, .. }) if keys.iter().all(|key| !key.descending) => continue,
                Some(Operator::Foreach(foreach)) => foreach.locals.iter().all(|local| match &local.kind {
                    ExprKind::Nested(nested) => {
                        !matches!(**nested, snout_plan::Nested::Distinct(_) | snout_plan::Nested::Limit { .. })
                    }
                    _ => true,
                }),
                Some(Operator::Join { strategy, .. }) => *strategy == JoinStrategy::Replicated,
                Some(operator) => {
                    matches!(operator, Operator::Filter(_) | Operator::Assert { .. } | Operator::Sample(_))
                }
            };
            if !passes {
                return Some(node);
            }
            pending.extend(self.inputs(node).filter(|input| seen.insert(*input)));
        }
        None
    }

    /// The LOAD that feeds a node row by row, if it reads plain text, which is neither indexed nor collectable.
    fn plain_loader(&self, mut node: NodeId) -> Option<NodeId> {
        loop {
            match self.operator(node)? {
                Operator::Filter(_) | Operator::Foreach(_) => node = self.inputs(node).next()?,
                Operator::Load(load) => {
                    let Class::Bundled(loader) = load.loader.class else { return None };
                    return matches!(loader.name(), "PigStorage" | "TextLoader" | "JsonLoader").then_some(node);
                }
                _ => return None,
            }
        }
    }
}
