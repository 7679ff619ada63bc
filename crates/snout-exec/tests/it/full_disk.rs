//! A write that fails gives an error that names it, and leaves no output behind.

use std::process::Command;

use snout_exec::{Options, Target};

use crate::job::{Job, numbers};

const IS_LIMITED: &str = "SNOUT_TEST_FILES_ARE_LIMITED";

/// A limit on the size of files stands in for a full disk. The test starts itself again under one.
#[test]
fn no_output_appears_if_one_cannot_be_written() {
    if std::env::var_os(IS_LIMITED).is_none() {
        let test = std::thread::current().name().unwrap().to_owned();
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" --exact "$1""#]);
        let output = shell.arg(std::env::current_exe().unwrap()).arg(test).env(IS_LIMITED, "1").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
    }
    let endings = [
        ("STORE c INTO 'out'", "cannot write"),
        ("STORE c INTO 'out.gz'", "cannot write"),
        ("STORE c INTO 'out' USING AvroStorage()", "cannot write"),
        ("STORE c INTO 'out' USING parquet.pig.ParquetStorer()", "cannot write"),
        ("STORE c INTO 'out' USING org.apache.pig.piggybank.storage.MultiStorage('out', '0')", "cannot write"),
        ("o = ORDER c BY n; DUMP o", "cannot spill rows to"),
    ];
    for (ending, start) in endings {
        let script = format!(
            "a = LOAD 'a' AS (n:int); STORE a INTO 'small'; b = FOREACH a GENERATE FLATTEN(TOBAG(1, 2, 3, 4, 5, 6)) AS k, n;
            c = FOREACH b GENERATE 'key' AS key, n, SQRT(n * 7 + k) AS x; {ending};"
        );
        let job = Job::new(&script, &[("a", &numbers(800))]);
        let memory = ending.contains("ORDER").then_some(16 << 10);
        let error = job.run(&Options { memory, ..Options::default() }).unwrap_err().to_string();
        assert!(error.starts_with(start) && error.ends_with("(os error 27)"), "{ending}: {error}");
        assert_eq!(job.folder.path().read_dir().unwrap().count(), 1, "{ending}");
    }
}

#[test]
fn a_dump_that_cannot_be_printed_fails() {
    let job = Job::new("a = LOAD 'a'; DUMP a;", &[("a", &numbers(10))]);
    let dump = Target::Dump { node: job.dumps[0], out: &mut &mut [0u8; 4][..] };
    assert!(job.execute(vec![dump], &Options::default()).unwrap_err().message.starts_with("cannot print the rows"));
}
