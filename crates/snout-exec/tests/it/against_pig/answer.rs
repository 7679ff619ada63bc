//! What Pig or snout makes of a pipeline, and where two such answers differ.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use snout_analysis::Database;
use snout_diagnostic::Code;
use snout_exec::Options;

use crate::job::script_of;
use crate::random::{Named, Order, Pipeline};
use crate::rows::typed_rows;

/// Pig names some columns with a counter that depends on what its JVM compiled before.
static COUNTED_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(?:[\w.]+::)*\w+(?:\.\w+)+(?:::[\w.]+)*_\d+(?:: |::)").unwrap());

#[derive(Default)]
pub(super) struct Answer {
    schemas: Vec<String>,
    rows: BTreeMap<String, Vec<String>>,
    pub failure: Option<String>,
    /// The `pig-bug` warnings of snout's check.
    pub script_warnings: Vec<String>,
    /// The `pig-bug` warnings that only the run gives.
    pub data_warnings: Vec<String>,
}

impl Answer {
    pub(super) fn parse(reply: &str) -> Answer {
        let mut answer = Answer::default();
        for line in reply.lines() {
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["schema", schema] => answer.schemas.push(schema.into()),
                ["row", alias, row] => answer.rows.entry(alias.into()).or_default().push(row.into()),
                ["failure", cause] => answer.failure = Some(cause.into()),
                _ => assert_eq!(line, "end"),
            }
        }
        answer
    }

    pub(super) fn of_snout(pipeline: &Pipeline) -> Answer {
        let mut answer = Answer::default();
        let db = Database::default();
        let script = script_of(&db, &pipeline.script_with_stores(), pipeline.release);
        for finding in &snout_lint::check(&db, script).diagnostics {
            if finding.code == Code::PigBug {
                answer.script_warnings.push(finding.message.clone());
            }
        }
        answer.failure = answer.run(pipeline).err();
        answer
    }

    fn run(&mut self, pipeline: &Pipeline) -> Result<(), String> {
        let outputs = pipeline.outputs();
        let job = pipeline.job(&outputs)?;
        self.schemas = pipeline.relations.iter().map(|relation| job.schemas[&relation.alias].clone()).collect();
        let summary = job.collect(&Options::default()).map_err(|error| error.to_string())?;
        for (alias, collected) in outputs.into_iter().zip(&summary.collected) {
            self.rows.insert(alias.into(), typed_rows(&collected.rows, true));
        }
        let bugs = summary.notices.iter().filter(|notice| notice.kind.code() == Code::PigBug);
        self.data_warnings.extend(bugs.map(ToString::to_string));
        Ok(())
    }

    pub(super) fn has_rows(&self) -> bool {
        self.rows.values().any(|rows| !rows.is_empty())
    }

    /// The first way in which snout's answer differs from this one of Pig's.
    pub(super) fn difference(&self, snout: &Answer, relations: &[Named]) -> Option<String> {
        let unnamed = |schema: &str| COUNTED_NAME.replace_all(schema, "").into_owned();
        if let Some((pig, snout)) = self.schemas.iter().zip(&snout.schemas).find(|(a, b)| unnamed(a) != unnamed(b)) {
            return Some(format!("the schemas differ\n  Pig   {pig}\n  snout {snout}"));
        }
        match (&self.failure, &snout.failure) {
            (Some(_), Some(_)) => None,
            (Some(cause), None) => Some(format!("only Pig fails: {cause}")),
            (None, Some(cause)) => Some(format!("only snout fails: {cause}")),
            (None, None) => relations.iter().find_map(|relation| self.difference_in_rows(snout, relation)),
        }
    }

    fn difference_in_rows(&self, snout: &Answer, Named { alias, order, .. }: &Named) -> Option<String> {
        let [mut pig, mut snout] = [self, snout].map(|answer| answer.rows.get(alias).cloned().unwrap_or_default());
        if *order != Order::Pig {
            pig.sort();
            snout.sort();
        }
        let place = (0..pig.len().max(snout.len())).find(|&place| pig.get(place) != snout.get(place))?;
        let [pig, snout] = [(&pig, &snout), (&snout, &pig)].map(|(own, other)| {
            let row = own.iter().find(|row| !other.contains(row)).or(own.get(place));
            format!("{} rows, with {}", own.len(), row.map_or("no more", String::as_str))
        });
        Some(format!("the rows of {alias} differ\n  Pig   {pig}\n  snout {snout}"))
    }
}
