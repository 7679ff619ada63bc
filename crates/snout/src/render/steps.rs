//! The steps of a script, with the counts of `snout run --stats` or the rows of `snout trace`.

use std::path::Path;

use snout_exec::statistics::{StepStatistics, counted_rows, grouped_digits};
use snout_plan::{Node, Operator};
use snout_run::inspect::{Journey, Traced};
use snout_syntax::TableLayout;

const NOT_KNOWN: &str = "?";
/// A longer name, such as a STORE's path, does not push the other rows' columns aside.
const WIDEST_NAME: usize = 40;

/// The line, the name and the keyword of a step. A line of another file than the script comes with that file's name.
fn label(node: &Node, script: &Path) -> Vec<String> {
    let mut line = node.origin.line.to_string();
    if *node.origin.file != *script {
        line = format!("{}:{line}", super::path(&node.origin.file));
    }
    let name = match (&*node.operator, &node.written_alias) {
        (Operator::Store(store), _) => format!("'{}'", store.path),
        (_, Some(alias)) => alias.to_string(),
        (_, None) => String::new(),
    };
    vec![line, name, node.written.form.keyword().unwrap_or_default().to_owned()]
}

fn known(count: Option<u64>) -> String {
    count.map_or(NOT_KNOWN.to_owned(), grouped_digits)
}

pub(crate) fn statistics(steps: &[StepStatistics], script: &Path) -> Vec<String> {
    if steps.is_empty() {
        return vec!["No step has counts, because the script ran no STORE or DUMP to its end.".to_owned()];
    }
    let mut table = vec![["line", "step", "operator", "rows in", "rows out", "time"].map(String::from).to_vec()];
    for step in steps {
        let rows_in: Vec<String> = step.inputs.iter().map(|input| known(input.rows)).collect();
        let time = format!("{:.3} s", step.time.as_secs_f64());
        table.push([label(&step.node, script), vec![rows_in.join(" + "), known(step.rows), time]].concat());
    }
    let layout =
        TableLayout::fitting_up_to(WIDEST_NAME, &table).align_right(0).align_right(3).align_right(4).align_right(5);
    let indent = " ".repeat(layout.width(0) + 4);
    let mut lines = vec![layout.plain_row(&table[0])];
    for (step, row) in steps.iter().zip(&table[1..]) {
        let repeats = if step.jobs > 1 { format!("  (in {} jobs)", step.jobs) } else { String::new() };
        lines.push(layout.plain_row(row) + &repeats);
        for remark in step.remarks() {
            lines.push(format!("{indent}{remark}"));
        }
    }
    if steps.iter().any(|step| step.rows.is_none()) {
        lines.push(format!(
            "{NOT_KNOWN} is not known: a LIMIT had enough rows before the step ended, or a very large group was read in parts."
        ));
    }
    lines
}

/// `chosen` says which rows were asked for, as in "of `orders` where id == 7".
pub(crate) fn journeys(traced: &Traced, chosen: &str, script: &Path) -> Vec<String> {
    let (followed, all) = (traced.journeys.len(), counted_rows(traced.chosen));
    let mut lines = vec![if (followed as u64) < traced.chosen {
        format!("Following only the first {followed} of {all} {chosen}.")
    } else {
        format!("Following {all} {chosen}.")
    }];
    for journey in &traced.journeys {
        let mut table = Vec::new();
        for step in &journey.steps {
            let mut first = label(&step.node, script);
            for line in &step.lines {
                table.push([first, vec![line.clone()]].concat());
                first = vec![String::new(); 3];
            }
        }
        let layout = TableLayout::fitting_up_to(WIDEST_NAME, &table).align_right(0);
        lines.push(String::new());
        lines.extend(table.iter().map(|row| layout.plain_row(row)));
        lines.push(conclusion(journey));
    }
    lines
}

fn conclusion(journey: &Journey) -> String {
    match (&journey.outputs[..], journey.is_incomplete) {
        ([], false) => "The row reaches no STORE or DUMP.".to_owned(),
        ([], true) => "The row cannot be followed further.".to_owned(),
        (outputs, _) => format!("The row reaches {}.", outputs.join(", ")),
    }
}
