//! The words of a report, apart from their layout.

use snout_analysis::wording::count;
use snout_fixture::comparing::table_of_rows;

use super::{Compared, ShowPath};
use crate::{Change, Effort, Example, OutputReport, Source, Verdict};

const CALLS_SHOWN: usize = 8;
/// The first side of a comparison with a port.
const SCRIPT: &str = "the script";

pub(super) enum Block {
    Script(String),
    /// An output's title, and the verdict on it.
    Output(String, String),
    Point(String),
    /// A caption, and lines whose spacing matters.
    Table(String, String),
    Remarks(Vec<String>),
}

pub(super) fn blocks(compared: &Compared, show: ShowPath<'_>) -> Vec<Block> {
    let report = &compared.report;
    let mut blocks = vec![Block::Script(match (&compared.old, &compared.new) {
        (Some(old), Some(new)) if compared.port.is_some() => format!("{old} against {new}"),
        (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
        (old, new) => new.clone().or(old.clone()).unwrap_or_default(),
    })];
    blocks.extend(report.changes.iter().map(change));
    blocks.extend(report.gaps.iter().map(|gap| Block::Point(format!("not compared: {gap}"))));
    let port = format!("the {}", compared.port.unwrap_or_default());
    let sides = if compared.port.is_some() { [SCRIPT, &port] } else { ["the old version", "the new version"] };
    for output in &report.outputs {
        blocks.push(Block::Output(output.title.clone(), verdict(output, sides)));
        blocks.extend(output.changes.iter().map(change));
        if !output.downstream.is_empty() {
            let scripts: Vec<_> = output.downstream.iter().map(|script| format!("`{}`", show(script))).collect();
            blocks.push(Block::Point(format!("downstream: {}", scripts.join(", "))));
        }
        if let Verdict::Different(example) | Verdict::Undefined(example) = &output.verdict {
            blocks.extend(example_blocks(example, sides, show));
        }
    }
    let mut remarks: Vec<_> = report.assumptions.iter().map(|assumption| format!("Assumed {assumption}.")).collect();
    let is_open = |output: &OutputReport| {
        !matches!(output.verdict, Verdict::Different(_) | Verdict::SameSteps | Verdict::Unpaired)
    };
    if report.outputs.iter().any(is_open) {
        remarks.extend(effort(&report.effort, &port));
    }
    if !remarks.is_empty() {
        blocks.push(Block::Remarks(remarks));
    }
    blocks
}

fn change(change: &Change) -> Block {
    Block::Point(format!("{}: {}", if change.is_difference { "difference" } else { "note" }, change.description))
}

fn verdict(output: &OutputReport, sides: [&str; 2]) -> String {
    match &output.verdict {
        Verdict::SameSteps => "its rows are computed by the same steps".into(),
        Verdict::NoDifferenceFound { fruitful } => {
            format!("no difference found in its rows, for {} that gave any", count(*fruitful, "input"))
        }
        Verdict::Undefined(_) => "its rows differ only by chance, or in an order that Pig leaves undefined".into(),
        Verdict::Different(example) => match (&example.difference, &example.results[0]) {
            (Some(difference), _) => difference.summary.clone(),
            (None, Err(_)) => format!("{} fails on rows that {} accepts", sides[0], sides[1]),
            (None, Ok(_)) => format!("{} fails on rows that {} accepts", sides[1], sides[0]),
        },
        Verdict::NotCompared(reason) => format!("not compared, because {reason}"),
        Verdict::Unpaired => if output.lines[0].is_some() { "removed" } else { "added" }.into(),
    }
}

fn example_blocks(example: &Example, sides: [&str; 2], show: ShowPath<'_>) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(parting) = &example.parting {
        let alias = parting.alias.as_ref().map_or(String::new(), |alias| format!("`{alias}`, "));
        let start = if sides[0] == SCRIPT { "the first difference is at" } else { "the versions part at" };
        blocks.push(Block::Point(format!("{start} {alias}{}:{}", show(&parting.file), parting.line)));
    }
    if example.is_less_sorted {
        blocks.push(Block::Point(
            "the old result is certain, but the new version has lost an ORDER that made it so".into(),
        ));
    }
    if let Some(summary) = &example.before_shrinking {
        blocks.push(Block::Point(format!("in the local data that was read: {summary}")));
    }
    if example.inputs.is_empty() {
        blocks.push(Block::Point("every input is empty".into()));
    }
    let source = match &example.source {
        Source::Generated => "made up".to_owned(),
        Source::LocalData => "from the local data".to_owned(),
        Source::Test(name) => format!("from the test `{name}`"),
    };
    for input in &example.inputs {
        let name = input.alias.as_deref().unwrap_or(&input.path);
        let caption = format!("Input `{name}`, {} {source}:", count(input.rows.len(), "row"));
        blocks.push(Block::Table(caption, table_of_rows(&input.rows, input.headings.as_ref())));
    }
    if !example.calls.is_empty() {
        let mut calls = example.calls[..example.calls.len().min(CALLS_SHOWN)].join("\n");
        if example.calls.len() > CALLS_SHOWN {
            calls += &format!("\n… {}", count(example.calls.len() - CALLS_SHOWN, "more call"));
        }
        blocks.push(Block::Table("Made-up results of code that was not run:".into(), calls));
    }
    if let Some(difference) = &example.difference {
        blocks.push(Block::Table("Result:".into(), difference.table.clone()));
        return blocks;
    }
    for (side, result) in sides.into_iter().zip(&example.results) {
        blocks.push(match result {
            Ok(rows) if rows.is_empty() => Block::Table(format!("Result of {side}:"), "(no rows)".into()),
            Ok(rows) => Block::Table(format!("Result of {side}:"), table_of_rows(rows, example.schema.as_ref())),
            Err(message) => Block::Table(format!("Failure of {side}:"), message.clone()),
        });
    }
    blocks
}

fn effort(effort: &Effort, port: &str) -> Option<String> {
    let mut parts = Vec::new();
    if effort.local_rows > 0 {
        let share = if effort.has_more_local_rows { "the first " } else { "" };
        parts.push(format!("{share}{} of local data", count(effort.local_rows, "row")));
    }
    if effort.tests > 0 {
        parts.push(format!("the rows of {}", count(effort.tests, "test")));
    }
    if effort.sets > 0 {
        parts.push(format!(
            "{} with {} in all",
            count(effort.sets, "made-up input"),
            count(effort.generated_rows, "row")
        ));
    }
    let (last, most) = parts.split_last()?;
    let tried = if most.is_empty() { last.clone() } else { format!("{} and {last}", most.join(", ")) };
    let runs = if effort.command_runs > 0 {
        format!(", in {} of {port}", count(effort.command_runs, "run"))
    } else {
        String::new()
    };
    Some(format!("Tried {tried}{runs}. Other rows may still give a difference."))
}
