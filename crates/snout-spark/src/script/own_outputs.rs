//! The schema that a LOAD will find in what the script itself stores, which is not there when it is translated.

use snout_analysis::{Answer, Database, Need, Script, analyze};
use snout_data::{Schema, Type};
use snout_functions::storage::Format;
use snout_functions::storage::options::PigStorageOptions;
use snout_plan::{Action, Class, Operator, StorageCall};
use snout_project::{Buffers, Context, record, settle};

/// Each round can settle the schema of a STORE that a later LOAD reads.
const MOST_ROUNDS: usize = 100;

pub(crate) fn foresee_schemas(db: &mut Database, context: &Context, script: Script, buffers: &Buffers) {
    for _ in 0..MOST_ROUNDS {
        let answers = foreseen(db, script);
        if !record(db, script, answers) {
            return;
        }
        settle(db, script, |need| Some(context.answer(need, buffers)));
    }
}

fn foreseen(db: &Database, script: Script) -> Vec<(Need, Answer)> {
    let analysis = analyze(db, script);
    let (plan, mut answers) = (analysis.plan(), Vec::new());
    let describes = plan.steps.iter().any(|step| matches!(step.action, Action::Describe { .. }));
    for (index, step) in plan.steps.iter().enumerate() {
        let Action::Sink(id) = step.action else { continue };
        let (Operator::Store(store), Some(schema)) = (&*plan[id].operator, &plan[id].schema) else { continue };
        // Pig looks for a schema when it reads the LOAD, so it finds one only after the STORE has run.
        let Some(barrier) = plan.steps[index..].iter().find(|later| later.is_barrier()) else { continue };
        let is_loaded_earlier = analysis.nodes().any(|node| {
            matches!(&*plan[node].operator, Operator::Load(load) if names_output(&load.path, &store.path))
                && analysis.statement_of(node) < barrier.statement
        });
        for need in &analysis.needs {
            if let Need::StoredSchema { path, loader, folder } = need
                && names_output(path, &store.path)
                && *folder == step.origin.folder
                && !is_loaded_earlier
                && keeps_schema(&store.storer, loader, schema, describes)
            {
                answers.retain(|(known, _)| known != need);
                answers.push((need.clone(), Answer::Schema(Some(schema.clone()))));
            }
        }
    }
    answers
}

fn names_output(loaded: &str, stored: &str) -> bool {
    let rest = loaded.strip_prefix(stored.trim_end_matches('/'));
    rest.is_some_and(|rest| matches!(rest, "" | "/" | "/*") || rest.starts_with("/part"))
}

/// Whether the loader reads back the same schema that the storer was given. Avro and Parquet rename the tuples
/// of bags, which shows only if the script `describes` them.
fn keeps_schema(storer: &StorageCall, loader: &StorageCall, schema: &Schema, describes: bool) -> bool {
    let (Class::Bundled(writes), Class::Bundled(reads)) = (&storer.class, &loader.class) else { return false };
    let flags = |call: &StorageCall| PigStorageOptions::new(&call.options).ok();
    let writes_file = match writes.format {
        Some(Format::PigStorage) => flags(storer).is_some_and(|flags| flags.has_schema),
        format => matches!(format, Some(Format::PigStorageSchema | Format::Json)),
    };
    if schema.iter().any(|field| field.ty.unseen_within().is_some()) {
        return false;
    }
    match reads.format {
        Some(Format::PigStorage) => writes_file && flags(loader).is_some_and(|flags| !flags.ignores_schema),
        Some(Format::PigStorageSchema | Format::Json) => writes_file,
        Some(Format::Avro | Format::Parquet) => {
            let has_no_schema = storer.options.iter().all(|name| name.chars().all(char::is_alphanumeric));
            let is_kept = schema.iter().all(|field| field.name().is_some() && is_in_every_format(&field.ty));
            let shows_names = describes && schema.iter().any(|field| field.ty.is_complex());
            writes == reads && has_no_schema && loader.options.is_empty() && is_kept && !shows_names
        }
        _ => false,
    }
}

fn is_in_every_format(ty: &Type) -> bool {
    match ty {
        Type::Tuple(_) | Type::Bag(_) => ty.fields().is_some_and(|all| all.iter().all(|it| is_in_every_format(&it.ty))),
        Type::Map(value) => value.as_ref().is_some_and(|value| is_in_every_format(&value.ty)),
        _ => !matches!(ty, Type::DateTime | Type::BigInteger | Type::BigDecimal | Type::Unset),
    }
}
