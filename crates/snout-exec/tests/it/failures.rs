//! What a run says when it cannot go on, and what it leaves behind.

use std::sync::atomic::Ordering;

use snout_exec::{ErrorKind, Options};

use crate::job::{Job, in_pieces, numbers};

fn file_names(job: &Job) -> Vec<String> {
    let entries = std::fs::read_dir(job.folder.path()).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn the_first_failure_names_its_statement_line_and_value() {
    let script = "a = LOAD 'a' AS (n:int);
        b = FILTER a BY n % 2 == 0;
        c = FOREACH b GENERATE (n >= 700 ? ToDate(CONCAT('bad ', (chararray)n)) : ToDate(0L));
        STORE c INTO 'out';";
    let job = Job::new(script, &[("a", &numbers(2000))]);
    let error = job.run(&in_pieces()).unwrap_err();
    let statement = error.statement.as_ref().unwrap();
    assert_eq!((error.kind, statement.alias.as_deref(), statement.origin.line), (ErrorKind::Failed, Some("c"), 3));
    assert_eq!((error.input.unwrap().line, error.value.as_deref()), (700, Some("(bad 700)")));
    assert_eq!(file_names(&job), ["a"]);
}

#[test]
fn an_assertion_shows_the_row() {
    let job =
        Job::new("a = LOAD 'a' AS (n:int); ASSERT a BY n < 3, 'too big'; STORE a INTO 'out';", &[("a", &numbers(5))]);
    let error = job.run(&Options::default()).unwrap_err();
    assert!(error.to_string().starts_with("Assertion violated: too big, for (3), at line 3 of "), "{error}");
}

#[test]
fn without_hosts_the_users_code_is_refused_by_name_before_any_work() {
    let refused = [
        ("b = STREAM a THROUGH `cut -f1`;", "cut -f1"),
        ("b = FOREACH a GENERATE com.example.Clean($0);", "com.example.Clean"),
        ("b = LOAD 'a' USING com.example.Reader();", "com.example.Reader"),
    ];
    for (statement, name) in refused {
        let job = Job::new(&format!("a = LOAD 'absent'; STORE a INTO 'out'; {statement} DUMP b;"), &[]);
        let error = job.run(&Options::default()).unwrap_err();
        assert_eq!(error.kind, ErrorKind::NeedsTrust);
        assert!(error.message.contains(name), "{error}");
    }
}

#[test]
fn an_output_that_exists_is_replaced_only_when_asked() {
    let job = Job::new("a = LOAD 'a'; STORE a INTO 'out';", &[("a", "1\n")]);
    job.run(&Options::default()).unwrap();
    assert_eq!(job.run(&Options::default()).unwrap_err().kind, ErrorKind::OutputExists);
    assert_eq!(job.run(&Options { overwrite: true, ..Options::default() }).unwrap().1.stored[0].rows, 1);
}

#[test]
fn a_cancelled_run_leaves_nothing() {
    let (job, options) = (Job::new("a = LOAD 'a'; STORE a INTO 'out';", &[("a", "1\n")]), Options::default());
    options.cancel.store(true, Ordering::Relaxed);
    assert_eq!(job.run(&options).unwrap_err().kind, ErrorKind::Cancelled);
    assert_eq!(file_names(&job), ["a"]);
}

#[test]
fn a_merge_join_names_the_keys_that_are_out_of_order() {
    let script = "a = LOAD 'a' AS (n:int); b = LOAD 'b' AS (n:int); j = JOIN a BY n, b BY n USING 'merge'; DUMP j;";
    let job = Job::new(script, &[("a", &numbers(300)), ("b", &format!("{}5\n", numbers(300)))]);
    let message = "a merge join needs sorted inputs, but on the right the key (5) follows (300)";
    let error = job.run(&Options::default()).unwrap_err();
    assert_eq!((&error.message[..], error.input.unwrap().line), (message, 301));
    assert_eq!(job.run(&Options { split_bytes: 1, ..in_pieces() }).unwrap_err().message, message);
}
