use std::fs;

use snout_analysis::Analysis;
use snout_data::Value;
use snout_plan::NodeId;
use snout_project::{PreviewOptions, Stopped, preview};

use crate::Project;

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
fn it_refuses_a_gap_or_mistake_that_it_needs() {
    for (text, said) in
        [("b = FILTER a BY (chararray)n == '$N';", "`N` has no value"), ("b = FILTER a BY m > 1;", "no field `m`")]
    {
        let Err(Stopped::Failed(findings)) = rows(&project(), text) else { panic!("{text} did not fail") };
        assert!(findings[0].diagnostic.message.contains(said), "{findings:?}");
    }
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
