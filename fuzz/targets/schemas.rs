//! A schema in Pig Latin, as it stands in `snout.toml`, a loader's argument or a function's decorator.

#![no_main]

use std::path::Path;

use snout_analysis::{Answers, Database, Declared, Script, Settings, analyze};
use snout_data::Schema;
use snout_fuzz::assert_within;
use snout_syntax::ast::{FieldDefinition, TypeKind};
use snout_syntax::parse_schema;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match parse_schema(&text) {
        Err(mistake) => assert_within(&text, mistake.at),
        Ok(fields) => {
            fields.iter().for_each(|field| assert_names_are_in_place(&text, field));
            let Some(schema) = declared(&text) else { return };
            let printed = schema.columns().to_string();
            assert_eq!(declared(&printed), Some(schema), "printed as {printed}");
        }
    }
});

fn assert_names_are_in_place(text: &str, field: &FieldDefinition) {
    assert_within(text, field.range);
    assert!(field.name.iter().all(|name| text[name.range] == name.text));
    match field.ty.as_ref().map(|ty| &ty.kind) {
        Some(TypeKind::Tuple(fields)) => fields.iter().for_each(|field| assert_names_are_in_place(text, field)),
        Some(TypeKind::Bag(Some(inner)) | TypeKind::Map(Some(inner))) => assert_names_are_in_place(text, inner),
        _ => {}
    }
}

/// The schema of a table that is declared so, unless a placeholder or a mistake hides a part of it.
fn declared(text: &str) -> Option<Schema> {
    let declared = Declared { tables: [("t".to_owned(), text.to_owned())].into(), ..Declared::default() };
    let (db, settings) = (Database::default(), Settings { declared, ..Settings::default() });
    let source = "a = LOAD 't' USING org.apache.hive.hcatalog.pig.HCatLoader();";
    let analysis =
        analyze(&db, Script::new(&db, Path::new("a.pig").into(), source.into(), settings, Answers::default()));
    let is_plain = analysis.diagnostics.is_empty() && !text.contains('$');
    is_plain.then(|| analysis.schema(analysis.relations[0].1).expect("the declared schema").clone())
}
