use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use snout_analysis::ParameterSource;
use snout_project::{Options, Workspace, json_schema};

use crate::Project;

fn docs(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)
}

/// The text that the error points at, and all that it says.
fn mistake(config: &str) -> (String, String) {
    let project = Project::new(&[("snout.toml", config)]);
    let found = Workspace::new(Options::default()).context(&project.path("a.pig")).unwrap_err().diagnostic;
    let words = [found.message].into_iter().chain(found.fixes.into_iter().map(|fix| fix.title)).chain(found.notes);
    (config[found.at.range].to_owned(), words.collect::<Vec<_>>().join("; "))
}

#[test]
fn the_json_schema_is_current() {
    expect_file![docs("snout.schema.json")].assert_eq(&json_schema());
}

#[test]
fn the_manuals_example_is_read_as_it_says() {
    let manual = fs::read_to_string(docs("configuration.md")).unwrap();
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let project = Project::new(&[("snout.toml", example)]);
    let context = project.context("monthly/report.pig");
    let value = |name: &str, value: &str| ParameterSource::Value(name.into(), value.into());
    let file = ParameterSource::File(project.path("conf/dev.params").display().to_string());
    assert_eq!(
        context.settings.parameters,
        [file, value("DAY", "2024-03-01"), value("REDUCERS", "20"), value("DAY", "2024-03")]
    );
    assert_eq!(context.working_folder, project.path(""));
    assert_eq!(context.mappings["hdfs://warehouse/shop"], project.path("samples/shop"));
    assert_eq!(context.settings.declared.functions["com.example.udf.Country"], "country:chararray");
    assert_eq!(project.context("monthly/old/report.pig").settings.parameters.len(), 3);
}

#[test]
fn an_unknown_key_gets_the_nearest_at_any_depth() {
    for (config, key, meant) in [
        ("param_files = []", "param_files", "param-files"),
        ("[schemas.table]", "table", "tables"),
        ("format = { widht = 80 }", "widht", "width"),
        ("[[override]]\nscripts = []\n[[override]]\nscripts = []\nformat.indnet = 2", "indnet", "indent"),
        ("[[override]]\nscripts = []\nparam = {}", "param", "params"),
    ] {
        assert_eq!(mistake(config), (key.into(), format!("unknown key `{key}`; write `{meant}`")));
    }
    assert!(mistake("colour = 1").1.contains("the keys here are `exclude`, `override`"));
}

#[test]
fn an_unknown_rule_gets_the_nearest_in_an_override_too() {
    let (at, said) = mistake("[[override]]\nscripts = []\nrules.null-comparisn = 'off'");
    assert_eq!(at, "null-comparisn");
    assert_eq!(said, "there is no rule named `null-comparisn`; write `null-comparison`");
}

#[test]
fn a_file_cannot_grant_trust() {
    assert!(mistake("trust = true").1.contains("trust never comes from a file"));
}

#[test]
fn a_bad_value_is_pointed_at() {
    for (config, at, said) in [
        ("params.RATE = 1.50", "1.50", "in quotes"),
        ("params.DAY = 2024-03-01", "2024-03-01", "in quotes"),
        ("[properties]\npig.exec = 1", "pig", "dots needs quotes"),
        ("exclude = ['a[']", "['a[']", "glob"),
        ("schemas.tables.t = 'id:integer'", "'id:integer'", "not a Pig schema"),
        ("[[override]]\nparams = {}", "[[override]]", "missing key `scripts`"),
    ] {
        let (found, message) = mistake(config);
        assert!(found == at && message.contains(said), "{config}: {found}: {message}");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let project = Project::new(&[("snout.toml", "\u{feff}[params]\r\nA = 'x'\r\n")]);
    assert_eq!(project.context("a.pig").settings.parameters, [ParameterSource::Value("A".into(), "x".into())]);
}

#[test]
fn the_nearest_file_applies_alone_and_an_override_is_searched_first() {
    let inner = "import-paths = ['all']\n[[override]]\nscripts = ['new']\nimport-paths = ['own']";
    let project = Project::new(&[("snout.toml", "params.A = 1"), ("team/snout.toml", inner)]);
    let context = project.context("team/new/deep/a.pig");
    assert_eq!(context.settings.parameters, []);
    assert_eq!(context.root, project.path("team"));
    assert_eq!(context.import_paths, [project.path("team/own"), project.path("team/all")]);
}

#[test]
fn a_parameter_takes_a_files_content() {
    let project = Project::new(&[("snout.toml", "params.S = { file = 's.txt' }"), ("s.txt", "\u{feff}a,\r\n$b\r\n")]);
    assert_eq!(project.context("a.pig").settings.parameters, [ParameterSource::Value("S".into(), "a,\n$b".into())]);
    assert!(mistake("params.S = { flie = 's.txt' }").1.contains("{ file = "));
}

#[test]
fn entries_that_match_nothing_are_pointed_at() {
    let config = "class-path = ['lib/a.jar', 'lib/b.jar', 'lib/*', 'none/*']\nlaunchers = ['gone.sh', '*.xml']\n\
        exclude = ['attic']\nparams.S = { file = 's.txt' }\n\
        [[override]]\nscripts = ['jobs', 'attic/*.pig', 'job/*.pig', 'lib']\nimport-paths = ['macros']";
    let project = Project::new(&[("snout.toml", config), ("lib/a.jar", ""), ("jobs/a.pig", ""), ("attic/b.pig", "")]);
    let unmatched = || Workspace::new(Options::default()).configuration_findings([&*project.path("jobs/a.pig")]);
    let pointed_at: Vec<_> = unmatched().iter().map(|finding| &config[finding.diagnostic.at.range]).collect();
    assert_eq!(pointed_at.join(" "), "'lib/b.jar' 'none/*' 'gone.sh' '*.xml' 's.txt' 'job/*.pig' 'lib' 'macros'");
    project.write("snout.toml", &format!("rules.unmatched-setting = 'off'\n{config}"));
    assert!(unmatched().is_empty());
}
