//! Merge joins and collected groups, which put conditions on everything upstream of them.
//!
//! See the conformance cases validators/merge-after-group, validators/merge-sparse, validators/merge-outer-pigstorage
//! and validators/collected-pigstorage.

use snout_plan::NodeId;
use snout_syntax::ast::{OperatorKind, Statement};

use super::ancestry::Heritage;
use super::{Piece, Walker};
use crate::infer::{Reach, job_will_fail};

impl Walker<'_> {
    /// Warns where the job that a USING hint asks for cannot be built.
    pub(super) fn check_strategy(&mut self, piece: &Piece<'_>, node: NodeId) {
        let Statement::Operator { operator, .. } = &piece.statement.syntax else { return };
        let (hint, is_plain_join) = match &operator.kind {
            OperatorKind::Join { using: Some(hint), outer, .. } => (hint, outer.is_none()),
            OperatorKind::Group { using: Some(hint), .. } => (hint, false),
            _ => return,
        };
        let strategy = hint.value.to_ascii_lowercase();
        if !matches!(strategy.as_str(), "merge" | "merge-sparse" | "collected") {
            return;
        }
        let inputs: Vec<Heritage> = self.out.inputs(node).map(|input| self.ancestry.of(&self.out, input)).collect();
        let (Some(first), Some(last)) = (inputs.first(), inputs.last()) else { return };
        let unsorted_at = inputs.iter().find_map(|input| input.unsorted_at);
        let (culprit, needs, pig_error) = match strategy.as_str() {
            "merge" | "merge-sparse" if unsorted_at.is_some() => {
                (unsorted_at, "inputs that come from LOAD or an ascending ORDER through only FILTER and FOREACH", 1103)
            }
            "merge-sparse" => (last.plain_load, "an indexed loader, such as IndexedStorage, on the right", 1104),
            "merge" if !is_plain_join => (first.plain_load, "a loader that is a CollectableLoadFunc", 2252),
            "collected" => (first.plain_load, "a loader that is a CollectableLoadFunc", 2249),
            _ => return,
        };
        let Some(culprit) = culprit else { return };
        let diagnostic =
            piece.locate(&job_will_fail(hint.range, format!("'{strategy}' here needs {needs}"), pig_error));
        self.report(
            diagnostic.related(self.out.keyword_of(culprit), "this does not qualify"),
            piece.call.as_ref(),
            Reach::Job,
        );
    }
}
