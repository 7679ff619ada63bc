//! STORE.

use snout_data::{Field, Schema, Type, reread_names};
use snout_functions::properties::Properties;
use snout_functions::storage::avro::AvroOptions;
use snout_functions::storage::options::{CsvOptions, MultiOptions, PigStorageOptions};
use snout_functions::storage::{Format, Storage};
use snout_plan::{Store, TextRole};

use super::arguments::{Arguments, bundled, option, path, refusal, untranslated, valid};
use super::schemas;
use crate::context::Context;
use crate::finding::Result;
use crate::python::{Py, pig};
use crate::relation::Relation;
use crate::{settings, types};

/// The call that writes the rows.
pub(crate) fn store(cx: &mut Context<'_>, store: &Store, input: &Relation) -> Result<Py> {
    let class = bundled(&store.storer)?;
    let schema = cx.current_node().and_then(|node| node.schema.as_ref());
    let properties = settings::of_job(cx);
    let named_part = cx.paths.named_part(&store.path);
    let mut frame = input.frame.clone();
    if named_part.is_some_and(|name| name.ends_with("-00000")) {
        frame = frame.method("coalesce", [Py::int(1)]);
    }
    let mut arguments = Arguments(vec![frame, path(cx, TextRole::StorePath, &store.path)?]);
    let prefix = named_part.and_then(|name| name.get(.."part-r".len())).map(str::to_owned);
    if let Some(helper) = typed_storer(cx, store, class, schema, &properties, &mut arguments)? {
        if helper == "store_avro" {
            arguments.text("parts", prefix.as_deref());
        } else if let Some(name) = named_part {
            cx.warn(None, format!("the script later reads `{name}`, and Spark gives this output's files other names"));
        }
        return Ok(pig(helper, arguments.0));
    }
    let helper = text_storer(cx, store, class, schema, &mut arguments)?;
    if class.format != Some(Format::MultiStorage) {
        arguments.text("compression", settings::text_compression(&properties));
        arguments.text("parts", prefix.or(properties.output_base_name().map(|name| format!("{name}-r"))).as_deref());
    }
    Ok(pig(helper, arguments.0))
}

/// Adds the options of a storer of text, and returns its helper.
fn text_storer(
    cx: &mut Context<'_>,
    store: &Store,
    class: &Storage,
    schema: Option<&Schema>,
    arguments: &mut Arguments,
) -> Result<&'static str> {
    let call = &store.storer;
    let described = schema.map(|schema| schema.columns().to_string());
    Ok(match class.format {
        Some(format @ (Format::PigStorage | Format::PigStorageSchema)) => {
            arguments.delimiter(cx, call, TextRole::StorerOption(0), b'\t')?;
            let options = valid(call, PigStorageOptions::new(&["\t".to_owned(), option(call, 1).to_owned()]))?;
            if let (Some(described), true) = (described, options.has_schema || format == Format::PigStorageSchema) {
                arguments.keyword("schema_file", schemas::argument(cx, described));
            }
            arguments.flag("overwrite", options.overwrites);
            "store"
        }
        Some(Format::Json) => {
            let Some(described) = described else { return Err(refusal(call, "needs a schema")) };
            arguments.0.push(schemas::argument(cx, described));
            "store_json"
        }
        Some(Format::ExcelCsv) => {
            let options = valid(call, CsvOptions::new(&call.options))?;
            arguments.byte("delimiter", options.delimiter, b',');
            arguments.flag("multiline", options.multiline);
            arguments.text("line_end", options.line_end);
            if let (Some(schema), true) = (schema, options.writes_header) {
                arguments.texts("header", &reread_names(schema));
            }
            if options.line_end == Some("\r\n") {
                cx.warn(None, "Spark ends each line with CR LF, as `WINDOWS` asks, whereas Pig has a bug here");
            }
            "store_csv"
        }
        Some(Format::MultiStorage) => {
            let options = valid(call, MultiOptions::new(&call.options))?;
            if option(call, 0).trim_end_matches('/') == store.path.trim_end_matches('/') {
                // The option repeats the path, so it need not keep a parameter from being an argument.
                cx.argument(TextRole::StorerOption(0));
            }
            arguments.keyword("keys", Py::list(options.keys.iter().map(Py::int)));
            arguments.delimiter(cx, call, TextRole::StorerOption(3), b'\t')?;
            let codecs = [(".gz", "gzip"), (".bz2", "bzip2")];
            arguments
                .text("compression", codecs.iter().find(|codec| codec.0 == options.extension).map(|codec| codec.1));
            arguments.flag("remove_keys", options.removes_keys);
            "store_by_key"
        }
        _ => return Err(untranslated(call)),
    })
}

/// Adds the arguments for a format whose files have types of their own, and returns its helper.
fn typed_storer(
    cx: &mut Context<'_>,
    store: &Store,
    class: &Storage,
    schema: Option<&Schema>,
    properties: &Properties,
    arguments: &mut Arguments,
) -> Result<Option<&'static str>> {
    let call = &store.storer;
    let helper = match (class.format, class.simple_name()) {
        (Some(Format::Parquet), _) => "store_parquet",
        (Some(Format::Avro | Format::PiggybankAvro), _) => "store_avro",
        (None, "OrcStorage") => "store_orc",
        (None, "HCatStorer") => "store_table",
        _ => return Ok(None),
    };
    let Some(schema) = schema else { return Err(refusal(call, "needs a schema")) };
    arguments.0.push(schemas::argument(cx, schemas::exact_columns(schema)));
    let mut names = reread_names(schema);
    match helper {
        "store_parquet" => {
            arguments.text("compression", properties.get("parquet.compression"));
            if has(schema, |ty| matches!(ty, Type::Bag(_))) {
                cx.warn(None, "Spark writes a bag as a standard Parquet list, which has one more level than Pig's");
            }
        }
        "store_avro" => {
            let options = valid(call, AvroOptions::new(class, &call.options).map_err(|error| error.to_string()))?;
            if options.schema_file.is_some() || options.example_file.is_some() {
                return Err(refusal(call, "has no translation where its schema is in another file"));
            }
            let written = match &options.schema {
                Some(given) => given.text(),
                None => valid(call, options.derive_schema(schema))?.text(),
            };
            arguments.keyword("avro_schema", cx.constant("avro_schema", Py::str(written)));
            if properties.switch("mapreduce.output.fileoutputformat.compress", false) {
                arguments.text("compression", properties.get("avro.output.codec").or(Some("deflate")));
            }
            names = types::field_names(schema);
        }
        "store_table" if !option(call, 0).is_empty() => {
            let partition = cx.text(TextRole::StorerOption(0), option(call, 0));
            arguments.keyword("partition", partition);
        }
        _ => {}
    }
    if helper != "store_avro" && has(schema, |ty| matches!(ty, Type::BigDecimal)) {
        cx.warn(None, "Spark stores a bigdecimal with 18 decimal places");
    }
    if names != types::field_names(schema) {
        arguments.texts("names", &names);
    }
    Ok(Some(helper))
}

fn has(fields: &[Field], test: impl Fn(&Type) -> bool) -> bool {
    fields.iter().any(|field| types::contains(&field.ty, &test))
}
