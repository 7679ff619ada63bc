use std::fs;

use snout_analysis::{Database, Script, analyze};
use snout_project::{Buffers, Context, load, outdated, record, settle};

use crate::Project;

const IMPORTER: &str = "IMPORT 'shared.pig';\n";

fn loading(field: &str) -> String {
    format!("a = LOAD 'x' AS ({field});\n")
}

fn described(db: &Database, script: Script) -> String {
    let analysis = analyze(db, script);
    analysis.relations.iter().map(|(alias, node)| analysis.describe(alias, *node)).collect()
}

fn describe(context: &Context, text: &str, buffers: &Buffers) -> String {
    let mut db = Database::default();
    let script = load(&mut db, context, text.into(), buffers);
    described(&db, script)
}

#[test]
fn an_import_is_looked_for_where_pig_looks_and_then_upward() {
    let places = ["start", "searched", "listed", "jobs/daily", "jobs", "."];
    let config =
        "working-folder = 'start'\nimport-paths = ['listed']\nproperties.'pig.import.search.path' = '../searched'";
    let project = Project::new(&[("snout.toml", config)]);
    for (index, place) in places.iter().enumerate() {
        project.write(&format!("{place}/shared.pig"), &loading(&format!("f{index}")));
    }
    let context = project.context("jobs/daily/a.pig");
    let mut strict = context.clone();
    strict.settings.strict = true;
    for (index, place) in places.iter().enumerate() {
        let found = format!("a: {{f{index}: bytearray}}");
        assert_eq!(describe(&context, IMPORTER, &Buffers::default()), found);
        assert_eq!(describe(&strict, IMPORTER, &Buffers::default()), if index < 3 { &found } else { "" });
        fs::remove_file(project.path(&format!("{place}/shared.pig"))).unwrap();
    }
}

#[test]
fn nothing_is_looked_for_above_the_root() {
    let project = Project::new(&[("shared.pig", &loading("x")), ("inner/snout.toml", "")]);
    assert_eq!(describe(&project.context("inner/a.pig"), IMPORTER, &Buffers::default()), "");
}

#[test]
fn an_open_buffer_wins_over_the_disk_and_need_not_be_saved() {
    let project = Project::new(&[]);
    let buffers = Buffers::from_iter([(project.path("shared.pig").into(), loading("typed").into())]);
    assert_eq!(describe(&project.context("a.pig"), IMPORTER, &buffers), "a: {typed: bytearray}");
    project.write("shared.pig", &loading("saved"));
    assert_eq!(describe(&project.context("a.pig"), IMPORTER, &buffers), "a: {typed: bytearray}");
}

#[test]
fn answers_follow_a_changed_file() {
    let project = Project::new(&[("shared.pig", &loading("old")), ("deeper.pig", &loading("new"))]);
    let (context, buffers, mut db) = (project.context("a.pig"), Buffers::default(), Database::default());
    let script = load(&mut db, &context, IMPORTER.into(), &buffers);
    let answer = |need: &_| context.answer(need, &buffers);
    assert_eq!(outdated(script.answers(&db), answer), []);

    project.write("shared.pig", "IMPORT 'deeper.pig';");
    let news = outdated(script.answers(&db), answer);
    assert!(record(&mut db, script, news.clone()));
    assert!(!record(&mut db, script, news));
    settle(&mut db, script, |need| Some(answer(need)));
    assert_eq!(described(&db, script), "a: {new: bytearray}");
}

#[test]
fn a_schema_is_read_from_mapped_data_and_from_data_at_the_root() {
    let schema = r#"{"fields":[{"name":"n","type":10}],"version":0,"sortKeys":[],"sortKeyOrders":[]}"#;
    let config = "mappings.'hdfs://cluster/in' = 'data'";
    let project = Project::new(&[("snout.toml", config), ("data/.pig_schema", schema), ("data/part-0", "1\n")]);
    for text in ["a = LOAD 'hdfs://cluster/in';", "a = LOAD 'data';"] {
        assert_eq!(describe(&project.context("jobs/a.pig"), text, &Buffers::default()), "a: {n: int}");
    }
}

#[cfg(unix)]
#[test]
fn a_backtick_runs_only_with_trust_and_only_once() {
    let project = Project::new(&[("snout.toml", "param-files = ['p']"), ("p", "F=given")]);
    let text = "%default F guessed\n%declare NAME `echo $F | tee -a ran`\na = LOAD 'x' AS ($NAME);";
    let (mut context, buffers, mut db) = (project.context("a.pig"), Buffers::default(), Database::default());
    load(&mut db, &context, text.into(), &buffers);
    assert!(!project.path("ran").exists());

    context.trust = true;
    let script = load(&mut db, &context, text.into(), &buffers);
    assert_eq!(described(&db, script), "a: {given: bytearray}");
    assert_eq!(outdated(script.answers(&db), |need| context.answer(need, &buffers)), []);
    assert_eq!(fs::read_to_string(project.path("ran")).unwrap(), "given\n");
}
