//! Reports for other programs.

use serde_json::{Value as Json, json};
use snout_data::{Schema, Tuple, Value};

use super::{Compared, ShowPath, conclusion};
use crate::{Change, Conclusion, Example, OutputReport, Source, Verdict};

pub fn json(all: &[Compared], show: ShowPath<'_>) -> Json {
    let scripts: Vec<_> = all.iter().map(|compared| script(compared, show)).collect();
    json!({ "conclusion": name(conclusion(all)), "scripts": scripts })
}

fn name(conclusion: Conclusion) -> &'static str {
    match conclusion {
        Conclusion::NoDifferenceFound => "no-difference-found",
        Conclusion::Incomplete => "incomplete",
        Conclusion::Different => "different",
    }
}

fn script(Compared { old, new, report, .. }: &Compared, show: ShowPath<'_>) -> Json {
    let effort = &report.effort;
    json!({
        "old": old,
        "new": new,
        "conclusion": name(report.conclusion()),
        "changes": changes(&report.changes),
        "not_compared": report.gaps,
        "assumptions": report.assumptions,
        "outputs": Vec::from_iter(report.outputs.iter().map(|one| output(one, show))),
        "tried": {
            "local_rows": effort.local_rows,
            "has_more_local_rows": effort.has_more_local_rows,
            "tests": effort.tests,
            "made_up_inputs": effort.sets,
            "made_up_rows": effort.generated_rows,
            "command_runs": effort.command_runs,
        },
    })
}

fn changes(changes: &[Change]) -> Json {
    changes
        .iter()
        .map(|change| json!({ "description": change.description, "is_difference": change.is_difference }))
        .collect()
}

fn output(output: &OutputReport, show: ShowPath<'_>) -> Json {
    let (verdict, found, reason) = match &output.verdict {
        Verdict::SameSteps => ("same-steps", None, None),
        Verdict::NoDifferenceFound { .. } => ("no-difference-found", None, None),
        Verdict::Undefined(found) => ("undefined", Some(found), None),
        Verdict::Different(found) => ("different", Some(found), None),
        Verdict::NotCompared(reason) => ("not-compared", None, Some(reason)),
        Verdict::Unpaired => (if output.lines[0].is_some() { "removed" } else { "added" }, None, None),
    };
    json!({
        "title": output.title,
        "path": output.path,
        "old_line": output.lines[0],
        "new_line": output.lines[1],
        "changes": changes(&output.changes),
        "rows": verdict,
        "reason": reason,
        "example": found.map(|found| example(found, show)),
        "downstream": Vec::from_iter(output.downstream.iter().map(|script| show(script))),
    })
}

fn example(example: &Example, show: ShowPath<'_>) -> Json {
    let mut inputs = Vec::new();
    for input in &example.inputs {
        let (alias, columns) = (input.alias.as_deref(), columns(input.headings.as_ref()));
        inputs.push(json!({ "alias": alias, "path": input.path, "columns": columns, "rows": rows(&input.rows) }));
    }
    let mut results = example.results.iter().map(|result| match result {
        Ok(found) => json!({ "rows": rows(found) }),
        Err(message) => json!({ "failure": message }),
    });
    let source = match example.source {
        Source::Generated => "made-up",
        Source::LocalData => "local-data",
        Source::Test(_) => "test",
    };
    let parting = example
        .parting
        .as_ref()
        .map(|at| json!({ "alias": at.alias.as_deref(), "path": show(&at.file), "line": at.line }));
    json!({
        "source": source,
        "inputs": inputs,
        "made_up_calls": example.calls,
        "parting": parting,
        "columns": columns(example.schema.as_ref()),
        "old": results.next(),
        "new": results.next(),
        "table": example.difference.as_ref().map(|difference| &difference.table),
    })
}

fn columns(schema: Option<&Schema>) -> Json {
    json!(schema.map(|schema| Vec::from_iter(schema.iter().map(|field| field.name().map(|name| name.as_str())))))
}

fn rows(rows: &[Tuple]) -> Json {
    rows.iter().map(|cells| row(cells)).collect()
}

fn row(cells: &[Value]) -> Json {
    cells.iter().map(cell).collect()
}

/// A value that JSON has no type for is its text.
fn cell(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Boolean(truth) => json!(truth),
        Value::Int(number) => json!(number),
        Value::Long(number) => json!(number),
        Value::Float(number) if number.is_finite() => json!(number),
        Value::Double(number) if number.is_finite() => json!(number),
        Value::Tuple(cells) => row(cells),
        Value::Bag(bag) => bag.rows().map(row).collect(),
        Value::Map(map) => Json::Object(map.entries().map(|(key, value)| (key.to_string(), cell(value))).collect()),
        _ => json!(value.to_string()),
    }
}
