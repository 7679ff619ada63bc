//! A run must not destroy what it did not write.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{Output, Sandbox, files_in};

const ROWS: &str = "1\n2\n";

fn project(script: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.write("in.tsv", ROWS);
    sandbox.write("job.pig", script);
    sandbox
}

fn contents(sandbox: &Sandbox) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    files_in(sandbox.folder()).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// The run is refused with and without `--overwrite`, which it does not recommend, and no file changes.
#[track_caller]
fn assert_kept(sandbox: &Sandbox, arguments: &str, reason: &str) {
    let before = contents(sandbox);
    for flag in ["", "--overwrite"] {
        let output = sandbox.snout(&format!("run {flag} {arguments}")).exits(1).says(reason);
        assert!(!output.stderr.contains("--overwrite"), "{}", output.stderr);
    }
    assert_eq!(contents(sandbox), before);
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn only_a_jobs_output_is_replaced() {
    let files = [("notes/part-list.txt", "x"), (".git/HEAD", "x"), ("out/monday/part-r-00000", "x"), ("file", "x")];
    let sandbox = project("a = LOAD 'in.tsv'; STORE a INTO '$OUT';", &files);
    for output in ["notes", ".git", "out/", "file"] {
        assert_kept(&sandbox, &format!("-p OUT={output} job.pig"), "job's output");
    }
    sandbox.write("marked/_SUCCESS", "");
    fs::create_dir(sandbox.path("empty")).unwrap();
    for output in ["marked", "empty", "out/monday"] {
        sandbox.snout(&format!("run -p OUT={output} job.pig")).exits(1).says("--overwrite");
        sandbox.snout(&format!("run -p OUT={output} job.pig --overwrite")).exits(0);
        assert_eq!(sandbox.stored(output), ROWS);
    }
}

#[test]
fn pigs_own_option_replaces_a_folder_of_files_and_no_more() {
    let script = "a = LOAD 'data'; STORE a INTO '$OUT' USING PigStorage('\\t', '-overwrite true');";
    let config = "mappings.'hdfs://nn/x' = 'samples'";
    let files =
        [("days/monday/x", "x"), ("data/in.tsv", ROWS), ("samples/x", "x"), ("old/x", "x"), ("snout.toml", config)];
    let sandbox = project(script, &files);
    assert_kept(&sandbox, "-p OUT=days job.pig", "not a job's output");
    assert_kept(&sandbox, "-p OUT=data job.pig", "before it stores there");
    sandbox.snout("run -p OUT=hdfs://nn/x job.pig").exits(3).says("local sample");
    sandbox.snout("run -p OUT=old job.pig").exits(0);
    assert_eq!(sandbox.stored("old"), ROWS);
}

#[test]
fn earlier_days_stay_even_under_a_folder_that_a_job_once_wrote() {
    let files = [("out/_SUCCESS", ""), ("out/monday/_SUCCESS", ""), ("out/monday/part-m-00000", "x")];
    let sandbox = project("%default DAY ''\na = LOAD 'in.tsv'; STORE a INTO 'out/$DAY';", &files);
    assert_kept(&sandbox, "job.pig", "`out/monday`, which is the output of another job");
}

#[test]
fn an_input_is_never_replaced() {
    let files = [("data/part-00000", ROWS), ("snout.toml", "mappings.'hdfs://nn/in' = 'data'")];
    for input in ["data", "data/part-00000", "d*/p*", "absent,data", "link", "hdfs://nn/in"] {
        let sandbox = project(&format!("a = LOAD '{input}'; STORE a INTO 'data';"), &files);
        symlink("data", sandbox.path("link")).unwrap();
        assert_kept(&sandbox, "job.pig", "before it stores there");
        assert_kept(&sandbox, "job.pig --unconfined", "before it stores there");
    }
}

#[test]
fn an_input_of_an_earlier_job_of_the_script_is_not_replaced() {
    let script = "a = LOAD 'data'; DUMP a;\nmkdir x\nb = LOAD 'in.tsv'; STORE b INTO 'data';";
    let sandbox = project(script, &[("data/part-00000", "old\n")]);
    sandbox.snout("run job.pig --overwrite").exits(1).says("before it stores there");
    assert_eq!(sandbox.stored("data"), "old\n");
}

#[test]
fn the_scripts_own_files_are_never_replaced() {
    let files = [("jobs/job.pig", "a = LOAD 'in.tsv'; STORE a INTO 'jobs';"), ("jobs/_SUCCESS", "")];
    assert_kept(&project("", &files), "jobs/job.pig", "reads `jobs/job.pig`");
}

#[test]
fn an_output_inside_the_input_is_not_read_again() {
    let sandbox = project("a = LOAD 'data'; STORE a INTO 'data/clean';", &[("data/in.tsv", ROWS)]);
    sandbox.snout("run job.pig --overwrite").exits(0);
    assert_kept(&sandbox, "job.pig", "reads `data/clean/part-m-00000`");

    sandbox.write("job.pig", "a = LOAD 'data/*.tsv'; STORE a INTO 'data/clean';");
    sandbox.snout("run job.pig --overwrite").exits(0);
    assert_eq!(sandbox.stored("data/clean"), ROWS);
}

#[test]
fn what_the_script_stores_before_it_reads_is_no_input() {
    let sandbox = project("a = LOAD 'in.tsv'; STORE a INTO 'tmp'; b = LOAD 'tmp'; STORE b INTO 'out';", &[]);
    for _ in 0..2 {
        sandbox.snout("run job.pig --overwrite").exits(0);
        assert_eq!(sandbox.stored("out"), ROWS);
    }
}

#[test]
fn one_output_may_lie_inside_another() {
    for stores in ["STORE b INTO 'out/sub'; STORE a INTO 'out';", "STORE a INTO 'out'; STORE b INTO 'out/sub';"] {
        let sandbox = project(&format!("a = LOAD 'in.tsv'; b = FILTER a BY $0 == 2; {stores}"), &[]);
        for flag in ["", "--overwrite"] {
            sandbox.snout(&format!("run job.pig {flag}")).exits(0);
            assert_eq!(sandbox.read("out/part-m-00000"), ROWS);
            assert_eq!(sandbox.read("out/sub/part-m-00000"), "2\n");
        }
    }
}

#[test]
fn a_later_job_does_not_replace_the_folder_around_an_earlier_output() {
    let script = "a = LOAD 'in.tsv'; STORE a INTO 'out/sub';\nexec;\nSTORE a INTO 'out';";
    let sandbox = project(script, &[("out/_SUCCESS", "")]);
    sandbox.snout("run job.pig --overwrite").exits(1).says("the output of another job");
    assert_eq!(sandbox.stored("out/sub"), ROWS);
}

#[test]
fn a_load_waits_for_a_store_that_it_reaches_by_another_way() {
    let config = "[mappings]\n'hdfs://a/x' = 'real/mid'\n'hdfs://b/y' = 'real/mid'";
    let ways = [("hdfs://a/x", "hdfs://b/y"), ("real/mid", "link/mid"), ("link/mid", "real"), ("real/mid", "l*/mid")];
    for (stored, loaded) in ways.into_iter().chain([("real/mid", "all")]) {
        let script = format!("a = LOAD 'in.tsv'; STORE a INTO '{stored}'; b = LOAD '{loaded}'; STORE b INTO 'out';");
        let sandbox = project(&script, &[("snout.toml", config), ("real/mid/part-m-00000", "stale\n")]);
        symlink("real", sandbox.path("link")).unwrap();
        fs::create_dir(sandbox.path("all")).unwrap();
        symlink("../real/mid", sandbox.path("all/mid")).unwrap();

        // The overlay of a test comes first, while the files on disk are stale.
        sandbox.write("job.pigtest.toml", "[[test]]\nname = 'fresh'\nexpect.b = [['1'], ['2']]\n");
        sandbox.snout("test").exits(0);
        sandbox.snout("run job.pig --overwrite").exits(0);
        assert_eq!(sandbox.stored("out"), ROWS, "{stored} and {loaded}");
    }
}

#[test]
fn the_configuration_cannot_lead_out_of_the_project() {
    let configs = [
        ("mappings.'hdfs://nn' = '..'", "hdfs://nn/victim"),
        ("mappings.'hdfs://nn' = 'up'", "hdfs://nn/victim"),
        ("working-folder = '..'", "victim"),
        ("working-folder = 'up'", "victim"),
    ];
    for (config, path) in configs {
        let sandbox = Sandbox::new(&[("project/snout.toml", config), ("victim/part-00000", "x")]);
        symlink("..", sandbox.path("project/up")).unwrap();
        sandbox.write("project/job.pig", format!("rmf {path}\n"));
        sandbox.snout("run project/job.pig").exits(3).says("outside the project");
        Output::of(sandbox.command("run job.pig").current_dir(sandbox.path("project"))).exits(3);
        assert_eq!(sandbox.stored("victim"), "x");
        sandbox.snout("run project/job.pig --unconfined").exits(0);
        assert!(!sandbox.path("victim").exists());
    }
}

#[test]
fn a_sample_outlives_the_commands_that_name_its_path() {
    let config = "[mappings]\n'hdfs://nn/data' = 'samples'\n'hdfs://nn/one' = 'samples/orders.tsv'";
    let commands = [
        "rmf hdfs://nn/data",
        "rm hdfs://nn/one",
        "fs -rm -r hdfs://nn/data/*",
        "mv hdfs://nn/one gone",
        "cp in.tsv hdfs://nn/one",
        "fs -getmerge in.tsv hdfs://nn/one",
        "cd hdfs://nn/data\nrmf orders.tsv",
    ];
    for command in commands {
        let sandbox = project(&format!("{command}\n"), &[("snout.toml", config), ("samples/orders.tsv", "x")]);
        sandbox.snout("run job.pig").exits(3).says("local sample");
        assert_eq!(sandbox.read("samples/orders.tsv"), "x");
    }
}

#[test]
fn a_mapped_path_that_holds_outputs_is_removed() {
    let script = "rmf hdfs://nn/out\na = LOAD 'in.tsv';\nSTORE a INTO 'hdfs://nn/out/a';\nSTORE a INTO 'hdfs://nn/out/b';\n\
        cp in.tsv hdfs://nn/out/copy\nrm hdfs://nn/out/copy\n";
    let sandbox = project(script, &[("snout.toml", "mappings.'hdfs://nn/out' = 'build'")]);
    for _ in 0..2 {
        sandbox.snout("run job.pig").exits(0);
        assert_eq!(sandbox.stored("build"), ROWS.repeat(2));
    }
}

#[test]
fn a_replaced_output_keeps_its_link_and_its_permissions() {
    let sandbox = project("a = LOAD 'in.tsv'; STORE a INTO 'out';", &[("disk/out/part-m-00000", "old\n")]);
    symlink("disk/out", sandbox.path("out")).unwrap();
    fs::set_permissions(sandbox.path("disk/out"), Permissions::from_mode(0o700)).unwrap();
    sandbox.snout("run job.pig --overwrite").exits(0);
    assert!(sandbox.path("out").is_symlink());
    assert_eq!(sandbox.stored("disk/out"), ROWS);
    assert_eq!(mode(&sandbox, "disk/out"), 0o700);
}

#[test]
fn temporary_folders_are_private() {
    let script = "a = LOAD 'in.tsv'; STORE a INTO 'mid'; b = LOAD 'mid';\n\
        c = STREAM b THROUGH `sh -c \"ls -ld \\$TMPDIR/snout-overlay-* | cut -c1-10\"`; DUMP c;";
    let fixture = "[[test]]\nname = 'private'\nexpect.c = [['drwx------']]\n";
    let sandbox = project(script, &[("job.pigtest.toml", fixture)]);
    let temporary = Sandbox::new(&[]);
    Output::of(sandbox.command("test").env("TMPDIR", temporary.folder())).exits(0);
}

#[test]
fn hadoops_umask_closes_an_output() {
    let sandbox = project("SET fs.permissions.umask-mode '077';\na = LOAD 'in.tsv'; STORE a INTO 'out';", &[]);
    sandbox.snout("run job.pig").exits(0);
    assert_eq!((mode(&sandbox, "out"), mode(&sandbox, "out/part-m-00000")), (0o700, 0o600));
}
