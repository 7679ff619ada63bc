//! Tests of previews. Runs and tests of scripts are tested through the command line.

use std::fs;
use std::path::PathBuf;

use snout_analysis::Analysis;
use snout_data::Value;
use snout_plan::NodeId;
use snout_project::{Context, Options, Workspace};
use snout_run::{Missing, PreviewOptions, Stopped, preview};
use tempfile::TempDir;

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(TempDir::with_prefix("snout-test-").unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        snout_project::absolute(&self.0.path().join(name))
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// As in an editor that has the project's folder open.
    fn context(&self, script: &str) -> Context {
        let options = Options { open_folders: vec![self.path("")], ..Options::default() };
        Workspace::new(options).context(&self.path(script)).unwrap()
    }
}

const LOAD: &str = "a = LOAD 'n.txt' AS (n:int);\n";

fn project() -> Project {
    Project::new(&[("n.txt", "1\n2\n3\n"), ("kept/part-0", "9\n")])
}

fn last(analysis: &Analysis) -> Vec<NodeId> {
    analysis.relations.last().map(|(_, node)| *node).into_iter().collect()
}

/// The first two rows of the last relation, and `...` if it has more.
fn rows(project: &Project, text: &str) -> Result<String, Stopped> {
    let options = PreviewOptions { limit: 2, ..PreviewOptions::default() };
    let found =
        preview(&project.context("jobs/a.pig"), format!("{LOAD}{text}").into(), options, last)?.results.remove(0);
    let rows: String = found.rows.into_iter().map(|row| Value::Tuple(row).to_string()).collect();
    Ok(if found.truncated { rows + "..." } else { rows })
}

#[test]
fn it_stops_at_the_limit_and_finds_data_at_the_root() {
    assert_eq!(rows(&project(), "").unwrap(), "(1)(2)...");
    assert_eq!(rows(&project(), "b = FILTER a BY n > 1;").unwrap(), "(2)(3)");
}

#[test]
fn it_replays_stores_and_file_commands_without_changing_the_disk() {
    let project = project();
    let text = "big = FILTER a BY n > 2;\nSTORE big INTO 'stage' USING PigStorage(',', '-schema');\n\
        rmf kept\nmv stage kept\nsh touch touched\nagain = LOAD 'kept';\nb = FOREACH again GENERATE n + 1;";
    assert_eq!(rows(&project, text).unwrap(), "(4)");
    assert_eq!(fs::read_to_string(project.path("kept/part-0")).unwrap(), "9\n");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 2);
}

#[test]
fn it_leaves_out_what_the_relation_does_not_need() {
    let text = "gone = LOAD 'absent';\nSTORE gone INTO 'other';\nSTORE a INTO '$OUT';\nrm absent\n\
        wrong = FOREACH a GENERATE nothing;\nb = LOAD 'kept';\nrmf kept";
    assert_eq!(rows(&project(), text).unwrap(), "(9)");
}

#[test]
fn it_follows_an_earlier_set() {
    let text = "SET pig.datetime.default.tz '+02:00';\nb = FOREACH (FILTER a BY n == 1) GENERATE GetHour(ToDate(0L));";
    assert_eq!(rows(&project(), text).unwrap(), "(2)");
}

#[test]
fn it_refuses_a_mistake_that_it_needs() {
    let Err(Stopped::Failed(findings)) = rows(&project(), "b = FILTER a BY m > 1;") else { panic!("it did not fail") };
    assert!(findings[0].diagnostic.message.contains("no field `m`"), "{findings:?}");
}

#[test]
fn it_asks_for_a_parameter_or_input_that_it_needs() {
    let (parameter, input) = (|name: &str| Missing::Parameter(name.into()), |path: &str| Missing::Input(path.into()));
    for (text, expected) in [
        ("b = FILTER a BY (chararray)n == '$N';", parameter("N")),
        ("b = LIMIT a $N;", parameter("N")),
        ("%declare IN '$ROOT/n.txt'\nb = LOAD '$IN';", parameter("ROOT")),
        ("DEFINE Split PigStorage('$SEP');\nb = LOAD 'n.txt' USING Split;", parameter("SEP")),
        ("b = LOAD 'absent';", input("absent")),
        ("b = LOAD 'n.txt,logs/*.gz';", input("logs/*.gz")),
        ("b = LOAD 'hdfs://cluster/logs';", input("hdfs://cluster/logs")),
        ("b = LOAD 'absent';\nSTORE b INTO 'stage';\nc = LOAD 'stage';", input("absent")),
    ] {
        let Err(Stopped::Needs(missing, _)) = rows(&project(), text) else { panic!("{text} asked for nothing") };
        assert_eq!(missing, expected, "{text}");
    }
}

fn trail(project: &Project, text: &str) -> String {
    let options = PreviewOptions { limit: 2, ..PreviewOptions::default() };
    let found = preview(&project.context("a.pig"), format!("{LOAD}{text}").into(), options, last).unwrap();
    let stages = found.results[0].trail.iter().map(|stage| {
        let rows = stage.rows.map_or("?".into(), |rows| rows.to_string());
        format!("{} {} {rows}", stage.alias.as_deref().unwrap_or("_"), stage.operator)
    });
    stages.collect::<Vec<_>>().join(", ")
}

#[test]
fn it_counts_the_rows_of_each_statement_on_the_way() {
    let text = "idle = LIMIT a 1;\nb = FILTER a BY n > 1;\ng = GROUP b ALL;\nc = FOREACH g GENERATE COUNT(b);";
    assert_eq!(trail(&project(), text), "a LOAD 3, b FILTER 2, g GROUP 1, c FOREACH 1");
    let text = "DEFINE m(r) RETURNS o { few = LIMIT $r 2; $o = LIMIT few 1; };\nb = m(a);";
    assert_eq!(trail(&project(), text), "a LOAD 3, m.few LIMIT 2, b LIMIT 1");
}

#[test]
fn a_large_input_is_read_no_further_than_the_limit_needs() {
    let project = Project::new(&[("n.txt", &"1234567\n".repeat(200_000))]);
    assert_eq!(trail(&project, "b = FILTER a BY n > 1;"), "a LOAD ?, b FILTER ?");
    let emptied = "b = FOREACH a GENERATE n, n + 1 AS m;\nc = FILTER b BY n < 0;";
    assert_eq!(trail(&project, emptied), "a LOAD 200000, b FOREACH 200000, c FILTER 0");
}

#[test]
fn it_asks_for_trust_before_any_of_the_users_code() {
    for text in [
        "b = STREAM a THROUGH `cat`;",
        "b = FOREACH a GENERATE com.example.F(n);",
        "%declare N `echo 1`\nb = LIMIT a $N;",
    ] {
        assert!(matches!(rows(&project(), text), Err(Stopped::NeedsTrust(_))), "{text}");
    }
}

#[test]
fn it_can_be_cancelled() {
    let options = PreviewOptions { limit: 2, cancel: std::sync::Arc::new(true.into()), ..PreviewOptions::default() };
    assert!(matches!(preview(&project().context("a.pig"), LOAD.into(), options, last), Err(Stopped::Cancelled)));
}
