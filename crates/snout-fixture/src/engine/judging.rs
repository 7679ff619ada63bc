//! Compares what a script gave with what a test expects.

use snout_analysis::Analysis;
use snout_analysis::wording::count;
use snout_data::{Schema, Value};
use snout_plan::NodeId;
use snout_run::Tried;
use snout_syntax::{Code, Edit};

use super::Job;
use super::giving::{ReadRows, delimiter};
use super::names::{Side, key_of};
use super::snippets::{columns as written_columns, is_same_schema};
use crate::diff::{Comparison, Line};
use crate::format::key_text;
use crate::values::{Style, Tolerance, columns, string};
use crate::{Diff, Failure, Located, Mistake, Relation, Rows, Status, Word, update};

/// What a test writes as the schema of a relation that has none.
const NO_SCHEMA: &str = "unknown";

impl Job<'_> {
    pub(super) fn judge(&mut self, expect: &Relation, analysis: &Analysis, node: NodeId, tried: &Tried) {
        if let Some(expected) = &expect.schema {
            self.judge_schema(&expect.key, expected, tried.schema.as_ref());
        }
        if let Some(Located { value, at }) = expect.count.as_ref().filter(|wanted| wanted.value != tried.rows.len()) {
            let message = format!("`{}` has {}, not {value}", expect.key.value, count(tried.rows.len(), "row"));
            self.fail(&Mistake::error(Code::WrongCount, *at, message), None);
            self.outcome.update.edits.push(Edit { at: *at, text: tried.rows.len().to_string() });
        }
        if let Some(rows) = &expect.rows
            && let Err(mistake) = self.judge_rows(expect, rows, delimiter(analysis, node), tried)
        {
            self.fail(&mistake, None);
            self.outcome.status = Status::Invalid;
        }
    }

    fn judge_schema(&mut self, key: &Word, expected: &Word, schema: Option<&Schema>) {
        let actual = schema.map_or(NO_SCHEMA.to_owned(), |schema| schema.columns().to_string().replace(',', ", "));
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        // DESCRIBE has spellings that no AS has.
        if [&*expected.value, written_columns(&expected.value)].iter().any(|text| squeezed(text) == squeezed(&actual)) {
            return;
        }
        let parsed = (expected.value != NO_SCHEMA).then(|| self.snippets.schema(expected));
        if matches!((&parsed, schema), (Some(Ok(expected)), Some(actual)) if is_same_schema(expected, actual)) {
            return;
        }
        let mut mistake = Mistake::error(Code::WrongSchema, expected.at, format!("`{}` has another schema", key.value));
        mistake.notes.extend(parsed.and_then(Result::err).map(|fault| fault.message));
        let table = format!("- expected  {}\n+ actual    {actual}\n", expected.value.trim());
        self.fail(
            &mistake,
            Some(Diff { table, expected: format!("{}\n", expected.value), actual: format!("{actual}\n") }),
        );
        self.outcome.update.edits.push(Edit { at: expected.at, text: string(&actual) });
    }

    fn judge_rows(
        &mut self,
        expect: &Relation,
        rows: &Rows,
        delimiter: Option<u8>,
        tried: &Tried,
    ) -> Result<(), Mistake> {
        let (columns, actual) =
            (columns(tried.schema.as_ref()), tried.rows.iter().map(|row| &row[..]).collect::<Vec<_>>());
        let sheet = match rows {
            Rows::File(named) if self.options.update => Some(self.sheet(named, columns, delimiter)?),
            _ => None,
        };
        let is_new = sheet.as_ref().is_some_and(|sheet| sheet.text.is_none());
        let read = if is_new { ReadRows::default() } else { self.read(rows, columns, delimiter)? };
        let ordered = expect.ordered.or(self.setup.ordered).unwrap_or(false);
        let tolerance = Tolerance(expect.tolerance.or(self.setup.tolerance));
        let mut comparison = Comparison::new(&read.rows, &actual, columns, ordered, tolerance);

        let summary = comparison.summary();
        let is_wrong = summary.is_some() || !read.mistakes.is_empty();
        match summary {
            Some(summary) => {
                let mut mistake =
                    Mistake::error(Code::WrongRows, expect.key.at, format!("`{}` has {summary}", expect.key.value));
                if let Some((_, misfit)) = read.mistakes.first() {
                    mistake.notes.extend([misfit.message.clone()].into_iter().chain(misfit.notes.clone()));
                }
                self.fail(&mistake, Some(comparison.diff()));
            }
            None => read.mistakes.iter().for_each(|(_, mistake)| self.fail(mistake, None)),
        }

        match (rows, sheet) {
            // Rows under headers of their own have no one place that could be rewritten.
            (Rows::Inline(old), _) if old.value.first().is_some_and(|first| first.at.start() <= old.at.start()) => {
                let failure = self.outcome.failures.last_mut().filter(|_| is_wrong);
                let note = "`--update` records only rows that stand between one pair of brackets";
                failure.into_iter().for_each(|failure| failure.finding.diagnostic.notes.push(note.into()));
            }
            (Rows::Inline(old), _) if is_wrong && self.options.update => {
                for line in &mut comparison.lines {
                    if let Line::Same(own, other) = *line
                        && read.mistakes.binary_search_by_key(&own, |(index, _)| *index).is_ok()
                    {
                        *line = Line::Changed(own, other);
                    }
                }
                self.outcome.update.edits.push(update::rewritten(&self.case.file.source.text, old, &comparison));
            }
            (_, Some(sheet)) => {
                let in_order = comparison.lines.iter().filter_map(|line| match *line {
                    Line::Same(_, other) | Line::Changed(_, other) | Line::Extra(other) => Some(actual[other]),
                    Line::Missing(_) => None,
                });
                let new = match sheet.text.clone().filter(|_| !is_wrong) {
                    Some(old) => old,
                    None => sheet.with_rows(&in_order.collect::<Vec<&[Value]>>(), &self.reader)?.into(),
                };
                self.outcome.update.row_files.push(update::RowFileUpdate { path: sheet.path, old: sheet.text, new });
            }
            _ => {}
        }
        Ok(())
    }

    /// Has a test that expects nothing expect these rows.
    pub(super) fn record(&mut self, analysis: &Analysis, nodes: &[NodeId], results: &[Tried]) {
        let mut entries: Vec<(String, Vec<String>)> = vec![];
        for (node, tried) in nodes.iter().zip(results) {
            let Some(key) = key_of(analysis, *node, Side::Expected).map(|key| format!("expect.{}", key_text(&key)))
            else {
                continue;
            };
            if entries.iter().all(|(known, _)| *known != key) {
                let row = |row: &snout_data::Tuple| Style::Expected.row(row, columns(tried.schema.as_ref()));
                entries.push((key, tried.rows.iter().map(row).collect()));
            }
        }
        let (text, test) = (&self.case.file.source.text, self.case.test);
        let edit = test
            .open_end
            .filter(|_| !entries.is_empty())
            .map(|end| update::lines_after(text, test.range.start(), end, &entries));
        self.outcome.update.edits.extend(edit);
    }

    pub(super) fn fail(&mut self, mistake: &Mistake, diff: Option<Diff>) {
        self.outcome.failures.push(Failure { diff, ..self.case.failure(mistake) });
        if self.outcome.status == Status::Passed {
            self.outcome.status = Status::Failed;
        }
    }
}
