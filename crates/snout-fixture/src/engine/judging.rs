//! Compares what a script gave with what a test expects.

use snout_analysis::Analysis;
use snout_analysis::wording::count;
use snout_data::Schema;
use snout_plan::NodeId;
use snout_run::Tried;
use snout_syntax::{Code, Edit};

use super::Attempt;
use super::giving::{ReadRows, delimiter};
use super::names::{Side, key_of};
use super::snippets::{columns as written_columns, is_same_schema};
use crate::diff::{Comparison, Line};
use crate::format::key_text;
use crate::row_files::Sheet;
use crate::values::{Style, Tolerance, columns, string};
use crate::{Diff, Failure, Literal, Located, Mistake, Relation, Rows, Status, Word, update};

/// What a test writes as the schema of a relation that has none.
const NO_SCHEMA: &str = "unknown";

impl Attempt<'_> {
    pub(super) fn judge(&mut self, expect: &Relation, analysis: &Analysis, node: NodeId, tried: &Tried) {
        if let Some(expected) = &expect.schema {
            self.judge_schema(&expect.key, expected, tried.schema.as_ref());
        }
        if let Some(Located { value, at }) = &expect.count
            && *value != tried.rows.len()
        {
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

    pub(super) fn judge_schema(&mut self, key: &Word, expected: &Word, schema: Option<&Schema>) {
        let actual = match schema {
            Some(schema) => schema.columns().to_string().replace(',', ", "),
            None => NO_SCHEMA.to_owned(),
        };
        // The texts are compared first, because DESCRIBE prints some schemas that an AS cannot express.
        if is_same_but_for_blanks(&expected.value, &actual)
            || is_same_but_for_blanks(written_columns(&expected.value), &actual)
        {
            return;
        }
        let mut mistake = Mistake::error(Code::WrongSchema, expected.at, format!("`{}` has another schema", key.value));
        if expected.value != NO_SCHEMA {
            match (self.snippets.schema(expected), schema) {
                (Ok(parsed), Some(schema)) if is_same_schema(&parsed, schema) => return,
                (Ok(_), _) => {}
                (Err(fault), _) => mistake.notes.push(fault.message),
            }
        }
        let diff = Diff {
            table: format!("- expected  {}\n+ actual    {actual}\n", expected.value.trim()),
            expected: format!("{}\n", expected.value),
            actual: format!("{actual}\n"),
        };
        self.fail(&mistake, Some(diff));
        self.outcome.update.edits.push(Edit { at: expected.at, text: string(&actual) });
    }

    fn judge_rows(
        &mut self,
        expect: &Relation,
        rows: &Rows,
        delimiter: Option<u8>,
        tried: &Tried,
    ) -> Result<(), Mistake> {
        let columns = columns(tried.schema.as_ref());
        let actual: Vec<_> = tried.rows.iter().map(|row| &row[..]).collect();
        let sheet = match rows {
            Rows::File(named) if self.options.update => Some(self.sheet(named, columns, delimiter)?),
            _ => None,
        };
        let is_new = sheet.as_ref().is_some_and(|sheet| sheet.text.is_none());
        let read = if is_new { ReadRows::default() } else { self.read(rows, columns, delimiter)? };
        let ordered = expect.ordered.or(self.setup.ordered).unwrap_or(false);
        let tolerance = Tolerance(expect.tolerance.or(self.setup.tolerance));
        let comparison = Comparison::new(&read.rows, &actual, columns, ordered, tolerance);

        let is_wrong = self.report_differences(&expect.key, &comparison, &read);
        match (rows, sheet) {
            (Rows::Inline(old), _) if is_wrong => self.update_inline_rows(old, comparison, &read),
            (_, Some(sheet)) => self.update_row_file(sheet, &comparison, is_wrong)?,
            _ => {}
        }
        Ok(())
    }

    /// Returns whether the test has failed on these rows.
    fn report_differences(&mut self, key: &Word, comparison: &Comparison<'_>, read: &ReadRows) -> bool {
        let Some(summary) = comparison.summary() else {
            for (_, mistake) in &read.mistakes {
                self.fail(mistake, None);
            }
            return !read.mistakes.is_empty();
        };
        let mut mistake = Mistake::error(Code::WrongRows, key.at, format!("`{}` has {summary}", key.value));
        if let Some((_, misfit)) = read.mistakes.first() {
            mistake.notes.push(misfit.message.clone());
            mistake.notes.extend(misfit.notes.clone());
        }
        self.fail(&mistake, Some(comparison.diff()));
        true
    }

    fn update_inline_rows(&mut self, old: &Located<Vec<Literal>>, mut comparison: Comparison<'_>, read: &ReadRows) {
        // Rows under `[[headers]]` of their own are not in one range that could be rewritten.
        let has_headers = old.value.first().is_some_and(|first| first.at.start() <= old.at.start());
        if has_headers {
            if let Some(failure) = self.outcome.failures.last_mut() {
                let note = "`--update` records only rows that stand between one pair of brackets";
                failure.finding.diagnostic.notes.push(note.into());
            }
            return;
        }
        if !self.options.update {
            return;
        }
        // A row with a mistake is rewritten even if its values match.
        for line in &mut comparison.lines {
            if let Line::Same(own, other) = *line
                && read.mistakes.binary_search_by_key(&own, |(index, _)| *index).is_ok()
            {
                *line = Line::Changed(own, other);
            }
        }
        self.outcome.update.edits.push(update::rewritten(&self.case.file.source.text, old, &comparison));
    }

    /// A file that is right is recorded too, so that no other test's update changes it.
    fn update_row_file(
        &mut self,
        sheet: Sheet<'_>,
        comparison: &Comparison<'_>,
        is_wrong: bool,
    ) -> Result<(), Mistake> {
        let new = match &sheet.text {
            Some(old) if !is_wrong => old.clone(),
            _ => {
                let mut rows = Vec::new();
                for line in &comparison.lines {
                    if let Line::Same(_, other) | Line::Changed(_, other) | Line::Extra(other) = *line {
                        rows.push(comparison.actual[other]);
                    }
                }
                sheet.with_rows(&rows, &self.reader)?.into()
            }
        };
        self.outcome.update.row_files.push(update::RowFileUpdate { path: sheet.path, old: sheet.text, new });
        Ok(())
    }

    /// Makes a test that expects nothing expect these rows.
    pub(super) fn record(&mut self, analysis: &Analysis, nodes: &[NodeId], results: &[Tried]) {
        let Some(end) = self.case.test.open_end else { return };
        let mut entries: Vec<(String, Vec<String>)> = vec![];
        for (node, tried) in nodes.iter().zip(results) {
            let Some(name) = key_of(analysis, *node, Side::Expected) else { continue };
            let key = format!("expect.{}", key_text(&name));
            if entries.iter().all(|(known, _)| *known != key) {
                let columns = columns(tried.schema.as_ref());
                entries.push((key, tried.rows.iter().map(|row| Style::Expected.row(row, columns)).collect()));
            }
        }
        if !entries.is_empty() {
            let edit = update::lines_after(&self.case.file.source.text, self.case.test.range.start(), end, &entries);
            self.outcome.update.edits.push(edit);
        }
    }

    pub(super) fn fail(&mut self, mistake: &Mistake, diff: Option<Diff>) {
        self.outcome.failures.push(Failure { diff, ..self.case.failure(mistake) });
        if self.outcome.status == Status::Passed {
            self.outcome.status = Status::Failed;
        }
    }
}

fn is_same_but_for_blanks(one: &str, other: &str) -> bool {
    one.split_whitespace().collect::<String>() == other.split_whitespace().collect::<String>()
}
