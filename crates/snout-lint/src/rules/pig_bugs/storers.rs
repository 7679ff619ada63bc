use snout_functions::storage::Format;
use snout_functions::storage::options::{CsvOptions, MultiOptions};
use snout_plan::{Class, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, SINCE_0_17};
use super::search::Search;

pub(super) const WINDOWS_HEADER: Bug = Bug {
    title: "CSVExcelStorage with `WINDOWS` and a header",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig ends the header with a line feed alone. snout writes a carriage return too, as for the other lines.",
    remedy: "store with `'UNIX'`, and convert the line ends afterwards",
    example: "r = FOREACH a GENERATE n;\nSTORE r INTO 'out' USING\n    \
        org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'WINDOWS', 'WRITE_OUTPUT_HEADER');",
    twin: "r = FOREACH a GENERATE n;\nSTORE r INTO 'out' USING\n    \
        org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'WINDOWS', 'SKIP_OUTPUT_HEADER');",
    check: Check::Node(check_csv),
};

pub(super) const LAST_KEY_REMOVED: Bug = Bug {
    title: "MultiStorage without the last column",
    releases: SINCE_0_17,
    ticket: None,
    optimisation: None,
    effect: "If a key that MultiStorage removes is the last column, Pig leaves a delimiter at the end of each line. snout \
        leaves none.",
    remedy: "put the keys first",
    example: "r = FOREACH a GENERATE raw, n;\n\
        STORE r INTO 'out' USING org.apache.pig.piggybank.storage.MultiStorage('out', '1', 'none', ',', 'true');",
    twin: "r = FOREACH a GENERATE n, raw;\n\
        STORE r INTO 'out' USING org.apache.pig.piggybank.storage.MultiStorage('out', '0', 'none', ',', 'true');",
    check: Check::Node(check_multi),
};

/// The arguments of a STORE's storer, if it writes this format.
fn options_of(operator: &Operator, format: Format) -> Option<&[String]> {
    let Operator::Store(store) = operator else { return None };
    matches!(store.storer.class, Class::Bundled(class) if class.format == Some(format)).then_some(&store.storer.options)
}

fn check_csv<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(Ok(options)) = options_of(operator, Format::ExcelCsv).map(CsvOptions::new) else { return };
    if options.writes_header && options.line_end == Some("\r\n") {
        let message = "Pig ends the header with a line feed alone, despite 'WINDOWS'";
        search.report(&WINDOWS_HEADER, node, Diagnostic::pig_bug(search.analysis.written(node).keyword, message));
    }
}

fn check_multi<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(Ok(options)) = options_of(operator, Format::MultiStorage).map(MultiOptions::new) else { return };
    let Some(schema) = search.input(node).and_then(|(input, _)| search.analysis.schema(input)) else { return };
    let removes_last = options.removes_keys && options.keys.contains(&(schema.len() as i32 - 1));
    if removes_last && schema.len() > options.keys.len() && schema.unseen_columns().is_none() {
        let message =
            "Pig leaves a delimiter at the end of each line, because the last column is a key that it removes";
        search.report(&LAST_KEY_REMOVED, node, Diagnostic::pig_bug(search.analysis.written(node).keyword, message));
    }
}
