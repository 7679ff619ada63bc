//! LOAD.

use snout_data::{Behaviour, Field, Schema, Type};
use snout_functions::storage::avro::AvroOptions;
use snout_functions::storage::options::{CsvOptions, LINE_END, PigStorageOptions, column_ranges};
use snout_functions::storage::{Format, Storage, Target};
use snout_plan::{Load, TextRole};

use super::arguments::{Arguments, bundled, option, path, refusal, untranslated, valid};
use super::schemas;
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, col, pig};
use crate::{Blocker, expression, settings, types};

const REQUESTED_SCHEMA: &str = "where the files' types are not the requested ones, Pig converts the values and Spark \
    may fail; Spark also matches names more loosely, for instance in any letter case";

/// A DataFrame that is laid out as [`Relation::frame`](crate::relation::Relation::frame) says.
pub(crate) fn load(cx: &mut Context<'_>, load: &Load) -> Result<Py> {
    let class = bundled(&load.loader)?;
    settings::set_up(cx)?;
    let schema = cx.current_node().and_then(|node| node.schema.as_deref()).filter(|fields| !fields.is_empty());
    if schema.is_some_and(|fields| fields.iter().any(|field| field.ty.unseen_within().is_some())) {
        let message = format!("snout cannot see the schema that {} finds for this input", class.simple_name());
        let refusal = Refusal::new(Blocker::Unseen(format!("the schema of `{}`", load.path)), message);
        return Err(refusal.note("declare the schema, or map the input to a sample, in snout.toml"));
    }
    schemas::check(cx, schema.unwrap_or_default())?;
    let read = match (&load.own_schema, schema) {
        (Some(own), Some(schema)) if class.facts(&[]).reads_by_name || is_table(class) || retypes(own, schema) => {
            schemas::check(cx, own)?;
            Some(&own[..])
        }
        _ => schema,
    };
    let mut arguments = Arguments(vec![Py::name("spark"), path(cx, TextRole::LoadPath, &load.path)?]);
    let helper = match typed_loader(load, class)? {
        Some(helper) => {
            let Some(fields) = read else { return Err(refusal(&load.loader, "needs a schema on Spark")) };
            arguments.0.push(schemas::argument(cx, schemas::exact_columns(fields)));
            if fields.iter().any(|field| types::contains(&field.ty, &|ty| *ty == Type::BigDecimal)) {
                cx.warn(None, "Spark keeps the trailing zeros of this input's decimals, which Pig may drop");
            }
            if class.format == Some(Format::Parquet) && !option(&load.loader, 0).is_empty() {
                cx.warn(None, REQUESTED_SCHEMA);
            }
            let names: Vec<String> = fields.iter().filter_map(|field| Some(field.name()?.to_string())).collect();
            if names != types::field_names(fields) {
                arguments.texts("names", &names);
            }
            if let Some(Ok(options)) = AvroOptions::of(class, &load.loader.options) {
                match options.schema {
                    Some(given) => arguments.keyword("avro_schema", cx.constant("avro_schema", Py::str(given.text()))),
                    None => arguments.flag("by_name", options.piggybank),
                }
            }
            helper
        }
        None => {
            if let Some(fields) = read {
                arguments.0.push(schemas::argument(cx, schemas::exact_columns(fields)));
            }
            text_loader(cx, load, class, read, &mut arguments)?
        }
    };
    let frame = pig(helper, arguments.0);
    match (read, schema) {
        (Some(read), Some(schema)) if read != schema => with_declared_types(cx, frame, read, schema),
        _ => Ok(frame),
    }
}

fn is_table(class: &Storage) -> bool {
    class.facts(&[]).target == Target::HiveTable || class.simple_name() == "OrcStorage"
}

/// Whether AS changes the loader's own schema in more than names.
fn retypes(own: &Schema, schema: &[Field]) -> bool {
    own.len() != schema.len() || own.iter().zip(schema).any(|(own, field)| own.ty != field.ty)
}

fn with_declared_types(cx: &mut Context<'_>, frame: Py, read: &[Field], schema: &[Field]) -> Result<Py> {
    let (read_names, mut columns) = (types::field_names(read), Vec::new());
    for (index, (field, name)) in schema.iter().zip(types::field_names(schema)).enumerate() {
        let value = match read.get(index) {
            Some(own) => expression::convert(cx, col(&read_names[index]), &own.ty, &field.ty)?,
            None => types::null(&field.ty),
        };
        let has_the_name = value.column_name() == Some(&name);
        columns.push(if has_the_name { value.or_name() } else { value.method("alias", [Py::str(name)]) });
    }
    Ok(frame.method("select", columns))
}

/// The helper for a format whose files have types of their own.
fn typed_loader(load: &Load, class: &Storage) -> Result<Option<&'static str>> {
    let call = &load.loader;
    Ok(Some(match class.format {
        Some(Format::Parquet) if option(call, 1).eq_ignore_ascii_case("true") => {
            return Err(refusal(call, "cannot find columns by position on Spark"));
        }
        Some(Format::Parquet) => "load_parquet",
        Some(Format::Avro | Format::PiggybankAvro) => {
            let options = valid(call, AvroOptions::new(class, &call.options).map_err(|error| error.to_string()))?;
            if options.schema.is_none() && options.gives_schema_to_load() {
                return Err(refusal(call, "has no translation where its schema is in another file"));
            }
            if options.ignores_bad_files || options.allows_recursion {
                return Err(refusal(call, "has no translation where it allows bad files or recursive records"));
            }
            "load_avro"
        }
        None if class.simple_name() == "OrcStorage" => "load_orc",
        None if class.simple_name() == "HCatLoader" => "load_table",
        _ => return Ok(None),
    }))
}

/// Adds the options of a loader of text, and returns its helper.
fn text_loader(
    cx: &mut Context<'_>,
    load: &Load,
    class: &Storage,
    fields: Option<&[Field]>,
    arguments: &mut Arguments,
) -> Result<&'static str> {
    let call = &load.loader;
    let has_bytearrays = fields.is_none_or(|fields| fields.iter().any(|field| field.ty.is_untyped()));
    let knows_schema_file = has_bytearrays && (load.own_schema.is_some() || cx.paths.is_own_output(&load.path));
    Ok(match class.format {
        Some(format @ (Format::PigStorage | Format::PigStorageSchema | Format::IndexedStorage)) => {
            arguments.delimiter(cx, call, TextRole::LoaderOption(0), b'\t')?;
            let flags = if format == Format::PigStorage { option(call, 1) } else { "" };
            let options = valid(call, PigStorageOptions::new(&["\t".to_owned(), flags.to_owned()]))?;
            arguments.text("tag", if options.tags_file { Some("name") } else { options.tags_path.then_some("path") });
            arguments.flag("ignore_schema_file", knows_schema_file || has_bytearrays && options.ignores_schema);
            "load"
        }
        Some(Format::WholeLines) => "load_lines",
        Some(Format::Json) if fields.is_some_and(has_all_fields) => {
            warn_of_typed_maps(cx, fields.unwrap_or_default());
            "load_json"
        }
        Some(Format::Json) => return Err(refusal(call, "needs the fields of every tuple and bag on Spark")),
        Some(Format::ExcelCsv) => {
            let options = valid(call, CsvOptions::new(&call.options))?;
            arguments.byte("delimiter", options.delimiter, b',');
            arguments.flag("multiline", options.multiline);
            arguments.flag("skip_header", options.skips_header);
            arguments.flag("quote_may_be_escaped", !cx.plan.release.has(Behaviour::QuoteOpensCsvField));
            arguments.flag("ignore_schema_file", knows_schema_file);
            warn_of_headers(cx, options.skips_header);
            "load_csv"
        }
        Some(Format::Csv) => "load_simple_csv",
        Some(Format::Regex) => {
            arguments.keyword("pattern", Py::str(option(call, 0).replace(r"\\", r"\")));
            "load_matches"
        }
        Some(format @ (Format::CommonLog | Format::CombinedLog)) => {
            let pattern = if format == Format::CommonLog { "COMMON_LOG" } else { "COMBINED_LOG" };
            arguments.keyword("pattern", Py::name("pig").attribute(pattern));
            "load_matches"
        }
        Some(Format::FixedWidth) => {
            let is_plain = |field: &Field| {
                !(field.ty.is_complex() || matches!(field.ty, Type::DateTime | Type::BigInteger | Type::BigDecimal))
            };
            if !fields.is_some_and(|fields| fields.iter().all(is_plain)) {
                return Err(refusal(call, "has a translation only for text, booleans, and numbers of up to 64 bits"));
            }
            let mut columns = Vec::new();
            for range in valid(call, column_ranges(option(call, 0)))? {
                let last = if range.end == LINE_END { Py::none() } else { Py::int(range.end) };
                columns.push(Py::Tuple(vec![Py::int(range.start + 1), last]));
            }
            let skips_header = option(call, 1).eq_ignore_ascii_case("SKIP_HEADER");
            arguments.keyword("columns", Py::List(columns));
            arguments.flag("skip_header", skips_header);
            warn_of_headers(cx, skips_header);
            "load_fixed_width"
        }
        Some(Format::Xml) => {
            let element = cx.text(TextRole::LoaderOption(0), option(call, 0));
            arguments.keyword("element", element);
            "load_xml"
        }
        _ => return Err(untranslated(call)),
    })
}

fn has_all_fields(fields: &[Field]) -> bool {
    let lacks_fields = |ty: &Type| matches!(ty, Type::Tuple(_) | Type::Bag(_)) && types::fields(ty).is_none();
    !fields.iter().any(|field| types::contains(&field.ty, &lacks_fields))
}

fn warn_of_typed_maps(cx: &mut Context<'_>, fields: &[Field]) {
    let is_typed_map = |ty: &Type| {
        let values = types::value_type(ty);
        matches!(ty, Type::Map(_)) && !values.is_untyped() && *values != Type::Chararray
    };
    if fields.iter().any(|field| types::contains(&field.ty, &is_typed_map)) {
        cx.warn(None, "Pig's JsonLoader leaves a map's values as text, whatever their type; Spark converts them");
    }
}

fn warn_of_headers(cx: &mut Context<'_>, skips_header: bool) {
    let properties = settings::of_job(cx);
    let keeps_splits_apart = !properties.switch("pig.splitCombination", true)
        || properties.switch("pig.noSplitCombination", false)
        || properties.get("pig.maxCombinedSplitSize").is_some();
    if skips_header && keeps_splits_apart {
        cx.warn(None, "Spark skips the header of every file, whereas Pig skips it only in the first split");
    }
}
