//! Compares two models, output by output.

use std::collections::BTreeSet;

use snout_analysis::wording::list;
use snout_plan::{Class, ExprKind, NodeId, Operator};

use super::assumptions::parts;
use super::datasets::Datasets;
use super::example::example;
use super::judge::Judge;
use super::model::{MadeUp, Model, Obstacle};
use super::report::{Change, Report, Statement, Verdict};
use super::search::{Inquiry, Search};
use super::steps::Steps;
use super::{Request, changes};

pub(super) struct Comparison<'a> {
    pub models: [&'a Model<'a>; 2],
    pub made_up: &'a MadeUp,
    pub request: &'a Request<'a>,
    /// A file of the user's code that differs between the versions.
    pub changed_code: Option<String>,
}

impl Comparison<'_> {
    pub(super) fn report(&self) -> Report {
        let models = self.models;
        let (steps, datasets) = (Steps::of(models, self.changed_code.is_none()), Datasets::of(&models));
        let mut report = self.script_changes(&datasets);
        let (mut inquiries, mut indexes) = (Vec::new(), Vec::new());
        for pair in changes::paired_outputs(models, &steps) {
            let mut output = changes::of_pair(models, pair);
            if let [Some(old), Some(new)] = pair {
                let obstacle =
                    || models[0].require_runnable(old.relation).and(models[1].require_runnable(new.relation)).err();
                if steps.are_same([old.relation, new.relation])
                    && (!self.request.runs_same_steps || obstacle().is_some())
                {
                    output.verdict = Verdict::SameSteps;
                } else if let Some(Obstacle(reason)) = obstacle() {
                    output.verdict = Verdict::NotCompared(reason);
                } else {
                    indexes.push(report.outputs.len());
                    inquiries.push(Inquiry::new(Judge::new(models, &datasets, [old, new])));
                }
            }
            report.outputs.push(output);
        }
        if report.outputs.is_empty() {
            report.gaps.push("the versions have no output or relation in common".into());
        }
        if inquiries.is_empty() {
            return report;
        }

        let nodes = [0, 1].map(|side| {
            models[side]
                .plan
                .upstream(&Vec::from_iter(inquiries.iter().map(|inquiry| inquiry.judge.outputs[side].relation)))
        });
        let runs_code = (0..2).any(|side| runs_code(models[side], &nodes[side]));
        let mut search = Search {
            models,
            datasets: &datasets,
            steps: &steps,
            made_up: self.made_up,
            runs_code,
            inquiries,
            effort: Default::default(),
            notes: vec![],
        };
        let searched = search.run(self.request.tests);
        for (index, inquiry) in indexes.into_iter().zip(&search.inquiries) {
            let verdict = self.verdict(inquiry, &steps, &searched);
            report.outputs[index].verdict = verdict.unwrap_or_else(|Obstacle(reason)| Verdict::NotCompared(reason));
            if let (Verdict::NoDifferenceFound { .. }, Some(stranded)) =
                (&report.outputs[index].verdict, inquiry.stranded)
            {
                let start = self.differing_at(stranded.first);
                let note = format!("{start}, but later steps removed that difference in every input that was tried");
                report.outputs[index].changes.push(Change::note(note));
            }
        }
        report.assumptions = assumptions(&[(models[0], &nodes[0]), (models[1], &nodes[1])]);
        report.changes.extend(search.notes.into_iter().map(Change::note));
        report.effort = search.effort;
        report
    }

    fn script_changes(&self, datasets: &Datasets<'_>) -> Report {
        let mut report = Report::default();
        for dataset in &datasets.0 {
            report.changes.extend(changes::of_input(self.models, dataset));
        }
        report.changes.extend(changes::of_unrun_operators(self.models));
        for (description, may_alter_results) in changes::of_commands(self.models) {
            if may_alter_results {
                report.gaps.push(description)
            } else {
                report.changes.push(Change::note(description))
            }
        }
        report
    }

    fn verdict(
        &self,
        inquiry: &Inquiry<'_>,
        steps: &Steps,
        searched: &Result<(), Obstacle>,
    ) -> Result<Verdict, Obstacle> {
        let judge = &inquiry.judge;
        if let Some(witness) = inquiry.witness.as_ref().filter(|witness| witness.judgement.is_difference()) {
            return Ok(Verdict::Different(example(judge, witness, steps, self.made_up)?.into()));
        }
        searched.clone()?;
        if let (Some(stranded), None) = (inquiry.stranded, &inquiry.witness)
            && (stranded.needs_other_rows || inquiry.fruitful == 0 && inquiry.failure.is_none())
        {
            let (start, last) = (self.differing_at(stranded.first), self.named(1, stranded.last[1]));
            let past = if stranded.first == stranded.last { String::new() } else { format!(" past {last}") };
            return Err(Obstacle(format!(
                "{start}, and no rows were found that carry the difference{past} to this output"
            )));
        }
        if inquiry.fruitful == 0 {
            return Err(Obstacle(match &inquiry.failure {
                Some(message) => format!("both versions fail on the rows that were tried: {message}"),
                None => "no rows were found for which either version gives any".into(),
            }));
        }
        for side in 0..2 {
            self.require_changes_tried(side, judge.outputs[side].relation, steps)?;
        }
        Ok(match &inquiry.witness {
            Some(witness) => Verdict::Undefined(example(judge, witness, steps, self.made_up)?.into()),
            None => Verdict::NoDifferenceFound { fruitful: inquiry.fruitful },
        })
    }

    fn differing_at(&self, [old, new]: [NodeId; 2]) -> String {
        if self.models[0].plan[old].written_alias == self.models[1].plan[new].written_alias {
            return format!("the versions differ at {}", self.named(1, new));
        }
        format!("{} of the old version differs from {} of the new", self.named(0, old), self.named(1, new))
    }

    fn named(&self, side: usize, node: NodeId) -> String {
        match self.models[side].statement(node) {
            Statement { alias: Some(alias), line, .. } => format!("`{alias}` (line {line})"),
            Statement { line, .. } => format!("line {line}"),
        }
    }

    /// Rows may have reached the output by another way than through what has changed.
    fn require_changes_tried(&self, side: usize, relation: NodeId, steps: &Steps) -> Result<(), Obstacle> {
        let model = self.models[side];
        let (upstream, reached) = (model.plan.upstream(&[relation]), model.reached.borrow());
        if let Some(file) = &self.changed_code
            && let Some((_, name)) = model.replaced.code.iter().find(|(node, _)| upstream.contains(node))
        {
            return Err(Obstacle(format!(
                "`{file}` has changed, and `{name}` was not run; `--trust` runs code that is here"
            )));
        }
        for node in steps.edited(side, model, &upstream) {
            let inputs = &model.plan[node].inputs;
            if !inputs.is_empty() && !inputs.iter().any(|input| reached.contains(input)) {
                let (line, version) = (model.plan[node].origin.line, ["old", "new"][side]);
                return Err(Obstacle(format!("no rows were found that reach line {line} of the {version} version")));
            }
        }
        Ok(())
    }
}

/// Whether any of the nodes starts the user's code.
pub(crate) fn runs_code(model: &Model<'_>, nodes: &[NodeId]) -> bool {
    let is_real_call = |kind: &ExprKind| matches!(kind, ExprKind::Call(call) if matches!(&call.function, Class::User(name) if !snout_exec::Stubs::names(name)));
    nodes.iter().map(|node| &*model.plan[*node].operator).any(|operator| {
        matches!(operator, Operator::Stream(_))
            || parts(operator.expressions()).iter().any(|expr| is_real_call(&expr.kind))
    })
}

/// What was guessed or made up in order to run these nodes.
pub(crate) fn assumptions(runs: &[(&Model<'_>, &[NodeId])]) -> Vec<String> {
    let (mut values, mut code, mut tables) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (model, nodes) in runs {
        values.extend(model.assumed.parameters.iter().map(|(name, value)| format!("{name}={value}")));
        values.extend(model.assumed.commands.iter().map(|(line, output)| format!("{line} → {output}")));
        code.extend(model.replaced.code.iter().filter(|(node, _)| nodes.contains(node)).map(|(_, name)| name));
        for node in *nodes {
            if let Operator::Load(load) = &*model.plan[*node].operator
                && model.assumed.tables.contains_key(&load.path)
            {
                tables.insert(&load.path);
            }
        }
    }
    let mut lines = Vec::new();
    if !values.is_empty() {
        lines.push(format!("values for what is unset, which `-p` can set: {}", list(values.iter(), "and")));
    }
    if !tables.is_empty() {
        lines.push(format!("only the columns that the script reads, without types, in {}", list(tables.iter(), "and")));
    }
    if !code.is_empty() {
        lines.push(format!("made-up results, the same for the same arguments, from {}", list(code.iter(), "and")));
    }
    lines
}
