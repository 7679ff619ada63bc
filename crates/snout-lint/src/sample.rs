//! The first lines of a LOAD's data, for the rules that look at it.

use snout_analysis::{Answer, Need};
use snout_data::Schema;
use snout_functions::storage::options::PigStorageOptions;
use snout_plan::{Class, NodeId, Operator};
use snout_syntax::ast::{self, OperatorKind, placeholder_in};

use crate::context::Context;

const LINES: usize = 50;

pub(crate) struct Sample<'a> {
    pub node: NodeId,
    pub load: &'a ast::Load,
    pub schema: Option<&'a Schema>,
    pub delimiter: char,
    /// At least one, and none of them blank. Each has its number in the file.
    pub lines: Vec<(usize, &'a str)>,
}

impl<'a> Sample<'a> {
    pub(crate) fn of(context: &mut Context<'a>, node: NodeId, operator: &Operator) -> Option<Sample<'a>> {
        let Operator::Load(planned) = operator else { return None };
        let OperatorKind::Load(load) = &context.syntax(node)?.kind else { return None };
        let is_delimited = matches!(planned.loader.class, Class::Bundled(loader) if loader.name() == "PigStorage");
        let options = PigStorageOptions::new(&planned.loader.options).ok()?;
        if !is_delimited || options.tags_file || options.tags_path {
            return None;
        }
        let Some(Answer::Output(text)) = context.first_lines(node, &planned.path) else { return None };
        let lines = text.trim_start_matches('\u{feff}').lines().enumerate().map(|(index, line)| (index + 1, line));
        let lines: Vec<_> = lines.filter(|(_, line)| !line.trim().is_empty()).take(LINES).collect();
        let (schema, delimiter) = (context.analysis.schema(node), char::from(options.delimiter));
        (!lines.is_empty()).then_some(Sample { node, load, schema, delimiter, lines })
    }

    pub(crate) fn cell(&self, line: &'a str, position: usize) -> Option<&'a str> {
        line.split(self.delimiter).nth(position)
    }

    /// Whether the delimiter cuts the lines at all. If not, what is in the cells says nothing.
    pub(crate) fn is_delimited(&self) -> bool {
        self.schema.is_some_and(|schema| schema.len() == 1)
            || self.lines.iter().any(|(_, line)| line.contains(self.delimiter))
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
