//! Turns a witness into what the report shows of it.

use snout_data::{Name, Tuple, Type};
use snout_fixture::comparing::{
    ExampleTest, GivenRows, RowDifference, StubbedFunction, row_difference, same_rows, spelled_value,
};

use snout_plan::Operator;

use super::aspects::with_fixed_bags;
use super::datasets::{Datasets, Inputs};
use super::judge::{Judge, Judgement};
use super::model::{MadeUp, MadeUpCall, Model, Obstacle, Outcome};
use super::parting::parting;
use super::report::{Example, InputTable, Source};
use super::search::Witness;
use super::steps::Steps;

/// With more calls than this, a test would be mostly stubs.
const MOST_CALLS_IN_A_TEST: usize = 200;

pub(super) fn example(
    judge: &Judge<'_>,
    witness: &Witness,
    steps: &Steps,
    made_up: &MadeUp,
) -> Result<Example, Obstacle> {
    let (inputs, new_model) = (&witness.inputs, judge.models[1]);
    let (outcomes, calls) = made_up.recording(|| judge.outcomes(inputs));
    let outcomes = outcomes?;
    let statement = match &outcomes[1] {
        Outcome::Failed { node: Some(node), .. } => *node,
        _ => parting(judge, steps, inputs)?[1],
    };
    let mut before_shrinking = None;
    if witness.source == Source::LocalData && witness.original.row_count() > inputs.row_count() {
        before_shrinking = difference(judge, &judge.outcomes(&witness.original)?).map(|difference| difference.summary);
    }
    Ok(Example {
        source: witness.source.clone(),
        inputs: input_tables(&judge.models, judge.datasets, inputs),
        schema: new_model.plan[judge.outputs[1].relation].schema.clone(),
        difference: difference(judge, &outcomes),
        before_shrinking,
        is_less_sorted: witness.judgement == Judgement::LessSorted,
        parting: Some(new_model.statement(statement)),
        calls: calls.iter().map(spelled_call).collect(),
        test: test(judge, inputs, &outcomes[0], &calls),
        results: outcomes.map(result).into(),
    })
}

fn result(outcome: Outcome) -> Result<Vec<Tuple>, String> {
    match outcome {
        Outcome::Rows(rows) => Ok(rows),
        Outcome::Failed { message, .. } => Err(message),
        Outcome::TooLarge => Err("it gives too many rows".into()),
    }
}

fn difference(judge: &Judge<'_>, outcomes: &[Outcome; 2]) -> Option<RowDifference> {
    let (old, new) = (outcomes[0].rows()?, outcomes[1].rows()?);
    let schemas = [0, 1].map(|side| judge.models[side].plan[judge.outputs[side].relation].schema.as_ref());
    // The widest schema names the columns. Its types are left out, since they may not be those of both sides.
    let widest = schemas.into_iter().flatten().max_by_key(|schema| schema.len());
    let headings = widest.map(|schema| schema.iter().map(|field| field.with_type(Type::Bytearray)).collect());
    if same_rows(old, new, judge.orders.of_rows) {
        let table =
            row_difference([&with_fixed_bags(old), &with_fixed_bags(new)], ["old", "new"], headings.as_ref(), false)
                .table;
        return Some(RowDifference { summary: "a sorted bag in another order".into(), table });
    }
    Some(row_difference([old, new], ["old", "new"], headings.as_ref(), judge.orders.of_rows))
}

/// The inputs that have rows.
pub(crate) fn input_tables(models: &[&Model<'_>], datasets: &Datasets<'_>, inputs: &Inputs) -> Vec<InputTable> {
    let mut tables = Vec::new();
    for (dataset, rows) in datasets.0.iter().zip(&inputs.rows) {
        if let Some(reading) = dataset.readings.last().filter(|_| !rows.is_empty()) {
            let alias = models[reading.side].plan[reading.node].written_alias.clone();
            tables.push(InputTable {
                alias,
                path: reading.load.path.clone(),
                headings: dataset.headings(),
                rows: rows.clone(),
            });
        }
    }
    tables
}

fn spelled_call(MadeUpCall { name, call }: &MadeUpCall) -> String {
    let arguments: Vec<_> = call.arguments.iter().map(|argument| spelled_value(argument, &Type::Bytearray)).collect();
    format!("{name}({}) = {}", arguments.join(", "), spelled_value(&call.result, &Type::Bytearray))
}

/// A test of the new version that expects what the old one gives.
fn test(judge: &Judge<'_>, inputs: &Inputs, old: &Outcome, calls: &[MadeUpCall]) -> Option<String> {
    let (model, output) = (judge.models[1], judge.outputs[1]);
    let (assumed, upstream) = (model.assumed, model.plan.upstream(&[output.relation]));
    let given = judge.datasets.given(1, inputs);
    let mut given_rows = Vec::new();
    for reading in judge.datasets.0.iter().flat_map(|dataset| &dataset.readings) {
        if reading.side == 1 && upstream.contains(&reading.node) {
            let schema = assumed.tables.get(&reading.load.path).map(String::as_str);
            given_rows.push(GivenRows { load: reading.node, schema, rows: &given[&reading.node] });
        }
    }
    let mut stubs = Vec::<StubbedFunction<'_>>::new();
    for (node, name) in model.replaced.code.iter().filter(|(node, _)| upstream.contains(node)) {
        // A test cannot give a STREAM a result for each row.
        if matches!(*model.linked[*node].operator, Operator::Stream(_)) || calls.len() > MOST_CALLS_IN_A_TEST {
            return None;
        }
        if stubs.iter().all(|stub| stub.name != name) {
            stubs.push(stub(name, assumed.functions.get(name), calls));
        }
    }
    let test = ExampleTest {
        parameters: assumed.parameters.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        commands: assumed.commands.iter().map(|(line, output)| (line.as_str(), output.as_str())).collect(),
        given: given_rows,
        stubs,
        output: output.relation,
        expected: old.rows(),
        is_ordered: judge.orders.of_rows,
    };
    test.keys(model.analysis())
}

fn stub<'a>(name: &'a Name, schema: Option<&'a String>, calls: &'a [MadeUpCall]) -> StubbedFunction<'a> {
    let own: Vec<_> = calls.iter().filter(|made_up| made_up.name == *name).map(|made_up| &made_up.call).collect();
    StubbedFunction {
        name,
        schema: schema.map(String::as_str),
        result_type: own.first().map_or(&Type::Bytearray, |call| &call.result_type),
        cases: own.iter().map(|call| (&call.arguments[..], &call.result)).collect(),
    }
}
