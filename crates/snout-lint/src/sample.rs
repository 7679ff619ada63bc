//! The first lines of a LOAD's data, for the rules that look at it.

use snout_analysis::{Answer, Need};
use snout_data::Schema;
use snout_data::sniff::{FirstLines, WrongDelimiter};
use snout_functions::storage::options::PigStorageOptions;
use snout_plan::{Action, Class, NodeId, Operator};
use snout_syntax::ast::{self, OperatorKind, placeholder_in};

use crate::context::Context;

const RECORD_DELIMITER: &str = "textinputformat.record.delimiter";

pub(crate) struct Sample<'a> {
    pub node: NodeId,
    pub load: &'a ast::Load,
    pub schema: Option<&'a Schema>,
    pub delimiter: char,
    pub start: FirstLines<'a>,
}

impl<'a> Sample<'a> {
    pub(crate) fn of(context: &mut Context<'a>, node: NodeId, operator: &Operator) -> Option<Sample<'a>> {
        let Operator::Load(planned) = operator else { return None };
        let OperatorKind::Load(load) = &context.syntax(node)?.kind else { return None };
        let is_delimited = matches!(planned.loader.class, Class::Bundled(loader) if loader.name() == "PigStorage");
        let options = PigStorageOptions::new(&planned.loader.options).ok()?;
        // The sample is decoded as UTF-8, in which a delimiter of one byte past ASCII does not show.
        if !is_delimited || options.tags_file || options.tags_path || !options.delimiter.is_ascii() {
            return None;
        }
        let Some(Answer::Output(text)) = context.first_lines(node, &planned.path) else { return None };
        let start = FirstLines::of_text(text)?;
        let sets_record_delimiter =
            |action: &Action| matches!(action, Action::Set { key: Some(key), .. } if key == RECORD_DELIMITER);
        if context.analysis.steps.iter().any(|step| sets_record_delimiter(&step.action)) {
            return None;
        }
        let (schema, delimiter) = (context.analysis.schema(node), char::from(options.delimiter));
        Some(Sample { node, load, schema, delimiter, start })
    }

    /// If the delimiter is wrong, what is in the cells says nothing.
    pub(crate) fn wrong_delimiter(&self) -> Option<WrongDelimiter> {
        self.start.wrong_delimiter(self.delimiter, self.schema?.len())
    }
}

impl<'a> Context<'a> {
    pub(crate) fn first_lines(&mut self, node: NodeId, path: &str) -> Option<&'a Answer> {
        let placed = self.placed(node);
        if placed.is_speculative || placeholder_in(path).is_some() {
            return None;
        }
        self.ask(Need::FirstLines { path: path.to_owned(), folder: placed.folder.clone() })
    }
}
