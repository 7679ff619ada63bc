//! The first lines of a LOAD's data, for the rules that look at them.

use snout_analysis::{Answer, Need};
use snout_data::Schema;
use snout_data::sniff::{FirstLines, WrongDelimiter};
use snout_plan::{NodeId, Operator};
use snout_syntax::ast;

use crate::context::Context;
use crate::expressions::has_unset_parameter;

const RECORD_DELIMITER: &str = "textinputformat.record.delimiter";

pub(crate) struct Sample<'a> {
    pub node: NodeId,
    pub load: &'a ast::Load,
    pub schema: Option<&'a Schema>,
    pub delimiter: char,
    pub start: FirstLines<'a>,
}

impl<'a> Sample<'a> {
    /// There is a sample only for a LOAD of local, delimited text in which each line is a row.
    pub(crate) fn of(context: &mut Context<'a>, node: NodeId, operator: &Operator) -> Option<Sample<'a>> {
        let Operator::Load(planned) = operator else { return None };
        let load = context.load_syntax(node)?;
        let loader = planned.loader.facts();
        let delimiter = loader.plain_delimiter()?;
        // The sample is decoded as UTF-8, which loses a delimiter that is a single byte outside ASCII.
        if loader.tag_column.is_some() || !delimiter.is_ascii() {
            return None;
        }
        let Answer::Output(text) = context.first_lines(node, &planned.path)? else { return None };
        let start = FirstLines::of_text(text)?;
        if context.analysis.assignments_before(usize::MAX).any(|(key, _)| key == RECORD_DELIMITER) {
            return None;
        }
        Some(Sample { node, load, schema: context.analysis.schema(node), delimiter: char::from(delimiter), start })
    }

    pub(crate) fn wrong_delimiter(&self) -> Option<WrongDelimiter> {
        self.start.wrong_delimiter(self.delimiter, self.schema?.len())
    }
}

impl<'a> Context<'a> {
    pub(crate) fn first_lines(&mut self, node: NodeId, path: &str) -> Option<&'a Answer> {
        let placed = self.analysis.placed(node);
        if placed.is_speculative || has_unset_parameter(path) {
            return None;
        }
        self.ask(Need::FirstLines { path: path.to_owned(), folder: placed.folder.clone() })
    }
}
