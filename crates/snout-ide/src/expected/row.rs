//! The row that an expression works on, and how to ask the resolver about it.

use snout_analysis::{Probe, Target};
use snout_syntax::ast::Statement;
use snout_syntax::{Dialect, TextSize, parse_statement};

use crate::cursor::Cursor;

/// A name that no script is likely to have.
pub(crate) const DUMMY: &str = "snout_dummy_name";

/// All that decides what the names in an expression mean. The rest of its statement may be in any state.
#[derive(Clone, Debug, Default)]
pub(crate) struct RowScope {
    /// The operator's input, as it is written.
    pub input: String,
    /// The earlier statements of the FOREACH block, without their semicolons.
    pub block: Vec<String>,
    /// The input of the nested operator that the expression is in.
    pub bag: Option<String>,
}

impl RowScope {
    /// Resolves the name at the start of `rest`, in the expression that `lead` and `rest` make together.
    pub(crate) fn resolve(&self, cursor: &Cursor<'_>, lead: &str, rest: &str) -> Option<(Probe, Target)> {
        let mut block = String::new();
        for nested in &self.block {
            if parses(nested) {
                block.extend([nested, "; "]);
            }
        }
        let (open, close) = match &self.bag {
            Some(bag) => (format!("{DUMMY}_bag = FOREACH {bag} "), format!("GENERATE {DUMMY}_bag; ")),
            None => Default::default(),
        };
        let before = format!("{DUMMY}_out = FOREACH {} {{ {block}{open}GENERATE {lead}", self.input);
        let probe = cursor.analysis.probe(cursor.before, &format!("{before}{rest}; {close}}};"));
        let reference = probe.checked.references.iter().find(|found| found.range.contains(TextSize::of(&before)))?;
        let target = reference.target.clone();
        Some((probe, target))
    }
}

fn parses(nested: &str) -> bool {
    let parsed = parse_statement(&format!("b = FOREACH a {{ {nested}; GENERATE 1; }};"), Dialect::Grunt);
    !matches!(parsed.statement, Statement::Unreadable(_))
}
