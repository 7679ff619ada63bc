//! Users' functions and commands that misbehave, and hosts that stay warm. Conformance cases cover their results.

mod files;
mod health;
mod shared_variables;

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use snout_data::{Bag, Type, Value};
use snout_udf::{Call, ErrorKind, Hosts, Interface, Registration, Setup};

use crate::java::require_java;
use crate::sandbox::{Output, Sandbox};

/// A script that passes the numbers 1 to 3 to `f`, which the file defines.
fn calling(file: &str, language: &str, source: &str) -> Sandbox {
    let (registration, f) = match language {
        "java" => ("REGISTER 'udfs.jar';".into(), "F"),
        _ => (format!("REGISTER '{file}' USING {language} AS own;"), "own.f"),
    };
    let script = format!("{registration}\nn = LOAD 'n.tsv' AS (n:int);\nr = FOREACH n GENERATE {f}(n);\nDUMP r;\n");
    let sandbox = Sandbox::new(&[("s.pig", &script), ("n.tsv", "1\n2\n3\n"), (file, source)]);
    if language == "java" {
        sandbox.build_jar("udfs.jar", &[file]);
    }
    sandbox
}

fn java_class(body: &str) -> String {
    let head = "public class F extends org.apache.pig.EvalFunc<Integer> { static int calls;";
    let exec =
        "public Integer exec(org.apache.pig.data.Tuple t) throws java.io.IOException { int n = (Integer) t.get(0);";
    format!("{head}\n{exec}\n{body}\n}} }}\n")
}

fn in_java(body: &str) -> Sandbox {
    calling("F.java", "java", &java_class(body))
}

fn in_cpython(body: &str) -> Sandbox {
    let head = "import os, sys, time\nfrom pig_util import outputSchema\n@outputSchema('r:int')\ndef f(n):";
    calling("own.py", "streaming_python", &format!("{head}\n    {body}\n"))
}

fn in_javascript(body: &str) -> Sandbox {
    calling(
        "own.js",
        "javascript",
        &format!("f.outputSchema = 'r:int';\nvar calls = 0;\nfunction f(n) {{\n{body}\n}}\n"),
    )
}

fn counting(rows: usize) -> String {
    (1..=rows).map(|number| format!("{number}\n")).collect()
}

#[track_caller]
fn blames_the_second_row(sandbox: &Sandbox, cause: &str, frame: &str) {
    let output = sandbox.snout("run s.pig").exits(1).prints("").says(cause).says(frame);
    output.says("r = FOREACH n").says("for (2)").says("line 2 of");
}

#[test]
fn an_exception_shows_the_frame_the_statement_and_the_row() {
    blames_the_second_row(&in_cpython("return 1 // (n - 2)"), "ZeroDivisionError", "at f (own.py:5)");
    blames_the_second_row(&in_javascript("if (n == 2) throw new Error('no two');"), "no two", "at f (own.js:4");
}

#[test]
fn cpython_keeps_the_order_of_results_of_mixed_kinds() {
    let code = "from pig_util import outputSchema\n@outputSchema('r:chararray')\ndef f(n):\n    \
        return [u'', 7, None, u'a\\0b', u'c', True, u'\\xe9'][n - 1]\n";
    let script = "REGISTER 'own.py' USING streaming_python AS own;
        n = LOAD 'n.tsv' AS (n:int); r = FOREACH n GENERATE own.f(n); DUMP r;";
    let sandbox = Sandbox::new(&[("own.py", code), ("s.pig", script), ("n.tsv", &counting(7))]);
    sandbox.snout("run s.pig").exits(0).prints("()\n(7)\n()\n(a\0b)\n(c)\n(true)\n(é)\n");
}

#[test]
fn an_exception_in_the_jvm_shows_the_frame_the_statement_and_the_row() {
    require_java!();
    blames_the_second_row(&in_java("return 1 / (n - 2);"), "ArithmeticException", "at F.exec (F.java:3)");
    let jython = calling("own.py", "jython", "def f(n):\n    return 1 / (n - 2)\n");
    blames_the_second_row(&jython, "ZeroDivisionError", "at f (own.py:2)");
}

#[test]
fn a_result_that_is_not_of_its_declared_type_is_shown() {
    in_cpython("return 'many'").snout("run s.pig").exits(1).says("returned `many`, which is not the `int`");
}

#[test]
fn a_function_that_exits_fails_the_job() {
    in_cpython("os._exit(7)").snout("run s.pig").exits(1).says("Python exited with status 7");
    in_cpython("sys.exit(0)").snout("run s.pig").exits(1).says("SystemExit");
    require_java!();
    in_java("System.exit(0); return n;").snout("run s.pig").exits(1).says("the JVM exited with status 0");
}

#[test]
fn endless_recursion_fails_the_job() {
    in_javascript("return f(n) + 1;").snout("run s.pig").exits(1).says("stack");
    in_cpython("a = []; a.append((a,)); return a").snout("run s.pig").exits(1).says("recursion");
}

#[test]
fn a_function_that_floods_or_reads_the_standard_streams_changes_no_row() {
    let flood = "os.write(1, b'~' * 999999); sys.stderr.write('x' * 999999); return n + len(sys.stdin.read())";
    in_cpython(flood).snout("run s.pig").exits(0).prints("(1)\n(2)\n(3)\n");
    require_java!();
    let raw = "new java.io.FileOutputStream(java.io.FileDescriptor.out).write(new byte[999999]);";
    let output = in_java(&format!("{raw} System.out.print('~'); return n + 1 + System.in.read();")).snout("run s.pig");
    assert_eq!(output.exits(0).stdout.replace('\0', ""), "~~~(1)\n(2)\n(3)\n");
}

#[test]
fn a_function_sees_many_rows_in_order() {
    let sandbox = in_javascript("if (n != ++calls) throw new Error('out of order'); return 'fine';");
    sandbox.write("n.tsv", counting(200_000));
    assert_eq!(sandbox.snout("run s.pig").exits(0).stdout.lines().count(), 200_000);
}

#[test]
fn without_java_the_message_says_what_to_install_and_the_rest_works() {
    let without_java =
        |sandbox: &Sandbox, arguments| Output::of(sandbox.command(arguments).env("PATH", "").env_remove("JAVA_HOME"));
    let jython = calling("own.py", "jython", "def f(n):\n    return n\n");
    without_java(&jython, "run s.pig").exits(3).says("install a JDK");
    without_java(&jython, "setup java").exits(3).says("install a JDK");
    without_java(&jython, "check --trust s.pig").exits(0);
    without_java(&in_javascript("return n;"), "run s.pig").exits(0).prints("(1)\n(2)\n(3)\n");
}

#[test]
fn without_pigs_jars_the_message_says_how_to_get_them() {
    require_java!();
    let sandbox = in_java("return n;");
    let mut run = sandbox.command("run s.pig");
    Output::of(run.env("SNOUT_CACHE_DIR", sandbox.path("cache")).env_remove("PIG_CLASSPATH"))
        .exits(3)
        .says("snout setup java");
}

#[test]
fn a_cache_file_is_linked_under_its_name_while_the_job_runs() {
    require_java!();
    let body = "return (int) new java.io.File(\"link\").length(); }
        public java.util.List<String> getCacheFiles() { return java.util.Arrays.asList(\"n.tsv#link\");";
    let sandbox = in_java(body);
    sandbox.snout("run s.pig").exits(0).prints("(6)\n(6)\n(6)\n");
    assert!(sandbox.path("link").symlink_metadata().is_err());
}

#[test]
fn javascript_can_read_and_return_bytearrays_and_datetimes() {
    let script =
        "REGISTER 'own.js' USING javascript; r = LOAD 'r' AS (t:datetime, y); r = FOREACH r GENERATE f(t, y); DUMP r;";
    let source = "f.outputSchema = 'r:(t:datetime, y, text:chararray)';
        function f(t, y) { return {t: t, y: y, text: [t.getYear(), t.getHourOfDay(), t.getDayOfWeek(), y, y.size()].join(' ')}; }";
    let sandbox = Sandbox::new(&[("s.pig", script), ("own.js", source), ("r", "2021-03-07T05:06:07.089+02:00\té\n")]);
    sandbox.snout("run s.pig").exits(0).prints("((2021-03-07T05:06:07.089+02:00,é,2021 5 7 é 2))\n");
}

#[test]
fn a_corrupt_jar_is_named() {
    require_java!();
    let sandbox = in_java("return n;");
    sandbox.write("udfs.jar", "<html>Not found</html>");
    assert_ne!(sandbox.snout("run s.pig").says("udfs.jar").status, Some(0));
}

fn setup(sandbox: &Sandbox, path: &str, language: Option<&str>) -> Setup {
    let registration = Registration { path: path.into(), language: language.map(Into::into), namespace: None };
    Setup { working_folder: sandbox.folder().into(), registrations: vec![registration], ..Setup::default() }
}

fn call_once(setup: Setup, name: &str) -> Result<String, snout_udf::Error> {
    let call = Call { name, options: &[], arguments: None };
    let mut function = Hosts::new(setup).function(&call, &Type::Int)?;
    function.start(&Interface::Exec)?;
    let results = function.call(&Bag::of_cells(vec![Value::Int(1)]))?;
    Ok(results[0].to_string())
}

#[test]
fn a_warm_jvm_sees_a_rebuilt_jar_and_forgets_static_fields() {
    require_java!();
    let body = |added: u32| {
        format!(
            "System.setProperty(\"runs\", \"\" + (Integer.getInteger(\"runs\", 0) + 1));\nreturn {added} + 10 * ++calls + Integer.getInteger(\"runs\");"
        )
    };
    let sandbox = in_java(&body(100));
    let run = || call_once(setup(&sandbox, "udfs.jar", None), "F").unwrap();
    // Other tests in this process may push the JVM out of the pool, so one of several tries must find it warm.
    assert!((0..5).any(|_| run().starts_with("11") && !run().ends_with('1')));
    sandbox.write("F.java", java_class(&body(200)));
    sandbox.build_jar("udfs.jar", &["F.java"]);
    assert!(run().starts_with("21"));
}

#[test]
fn a_warm_jvm_sees_a_saved_module() {
    require_java!();
    let sandbox =
        Sandbox::new(&[("own.py", "import rate\ndef f(n):\n    return rate.RATE\n"), ("rate.py", "RATE = 5\n")]);
    let run = || call_once(setup(&sandbox, "own.py", Some("jython")), "f").unwrap();
    assert_eq!(run(), "5");
    sandbox.write("rate.py", "RATE = 60\n");
    assert_eq!(run(), "60");
    assert_eq!(fs::read_dir(sandbox.folder()).unwrap().count(), 2, "nothing is written beside the script");
}

#[test]
fn cancelling_stops_a_function_that_hangs() {
    let stops = |setup: Setup, name| {
        let cancel = Arc::<AtomicBool>::clone(&setup.cancel);
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(300));
            cancel.store(true, Ordering::Relaxed);
        });
        assert_eq!(call_once(setup, name).unwrap_err().kind, ErrorKind::Cancelled);
    };
    stops(setup(&in_javascript("for (;;) try { for (;;); } catch (e) {}"), "own.js", Some("javascript")), "f");
    stops(setup(&in_cpython("time.sleep(9999)"), "own.py", Some("streaming_python")), "f");
    require_java!();
    stops(setup(&in_java("for (;;);"), "udfs.jar", None), "F");
}

#[cfg(unix)]
mod commands {
    use std::io::Read;
    use std::process::Stdio;

    use super::*;

    fn streaming(command: &str, rows: usize, rest: &str) -> Sandbox {
        let script = format!("n = LOAD 'n.tsv';\nr = STREAM n THROUGH `{command}`;\n{rest}\nDUMP r;\n");
        Sandbox::new(&[("s.pig", &script), ("n.tsv", &counting(rows))])
    }

    #[test]
    fn more_rows_than_a_pipe_holds_go_through_in_order() {
        let output = streaming("cat", 200_000, "").snout("run s.pig").exits(0);
        assert!(output.stdout.replace(['(', ')'], "") == counting(200_000));
    }

    #[test]
    fn a_command_may_stop_reading_early() {
        streaming("head -n 1", 200_000, "").snout("run s.pig").exits(0).prints("(1)\n");
    }

    #[test]
    fn a_limit_ends_a_command_that_never_does() {
        streaming("yes", 1, "r = LIMIT r 2;").snout("run s.pig").exits(0).prints("(y)\n(y)\n");
    }

    #[test]
    fn a_missing_command_is_named() {
        streaming("no-such-program", 1, "")
            .snout("run s.pig")
            .exits(1)
            .says("`no-such-program` exited with status 127");
    }

    #[test]
    fn a_shipped_file_is_found_by_its_name_and_nothing_is_left_behind() {
        let script = "DEFINE c `sh copy.sh` INPUT('in') OUTPUT('out') SHIP('bin/copy.sh');
            n = LOAD 'n.tsv'; r = STREAM n THROUGH c; DUMP r;";
        let sandbox =
            Sandbox::new(&[("s.pig", script), ("n.tsv", "1\n"), ("in", "mine"), ("bin/copy.sh", "cp in out")]);
        sandbox.snout("run s.pig").exits(0).prints("(1)\n");
        assert_eq!(fs::read_to_string(sandbox.path("in")).unwrap(), "mine");
        assert!(!sandbox.path("out").exists() && !sandbox.path("copy.sh").exists());
    }

    /// The user's code starts `sleep` with a named pipe open, so the pipe's end shows that the `sleep` has died.
    fn dies_with_snout(sandbox: &Sandbox) {
        assert!(std::process::Command::new("mkfifo").arg(sandbox.path("alive")).status().unwrap().success());
        sandbox.write("linger.sh", "sleep 9999 > alive");
        let mut snout = sandbox.command("run s.pig").stderr(Stdio::null()).spawn().unwrap();
        let mut alive = fs::File::open(sandbox.path("alive")).unwrap();
        snout.kill().unwrap();
        snout.wait().unwrap();
        assert_eq!(alive.read(&mut [0]).unwrap(), 0);
    }

    #[test]
    fn no_child_outlives_a_killed_snout() {
        dies_with_snout(&streaming("sh linger.sh", 1, ""));
        dies_with_snout(&in_cpython("os.system('sh linger.sh')"));
        require_java!();
        dies_with_snout(&in_java("return new ProcessBuilder(\"sh\", \"linger.sh\").start().getInputStream().read();"));
    }
}

#[test]
fn classes_that_do_not_fit_each_other_fail_the_job() {
    require_java!();
    let sandbox = in_java("return n;");
    sandbox.write("F.java", java_class("Base made = new Derived(); return made.number;"));
    sandbox.write("Base.java", "public class Base { public int number = 7; }");
    sandbox.write("Derived.java", "public class Derived extends Base {}");
    sandbox.build_jar("udfs.jar", &["F.java", "Base.java", "Derived.java"]);
    sandbox.write("Derived.java", "public class Derived { String text = \"no number\"; }");
    sandbox.build_jar("newer.jar", &["Derived.java"]);
    sandbox.write("s.pig", format!("REGISTER 'newer.jar';\n{}", sandbox.read("s.pig")));
    sandbox.snout("run s.pig").exits(1).prints("").says("VerifyError").says("rebuild it");
}

#[test]
fn a_wrong_type_is_blamed_on_the_function_that_returned_it() {
    require_java!();
    let sandbox = calling("own.py", "jython", "@outputSchema('r:chararray')\ndef f(n):\n    return n * 100\n");
    sandbox.snout("run s.pig").exits(0).prints("(100)\n(200)\n(300)\n");
    sandbox.write("s.pig", sandbox.read("s.pig").replace("DUMP r;", "loud = FOREACH r GENERATE UPPER(r);\nDUMP loud;"));
    sandbox.snout("run s.pig").exits(0).prints("()\n()\n()\n").says("wrong-result-type").says("s.pig:3");
    sandbox.write("own.py", sandbox.read("own.py") + "def g(text):\n    return text.upper()\n");
    sandbox.write("s.pig", sandbox.read("s.pig").replace("UPPER", "own.g"));
    let output = sandbox.snout("run s.pig").exits(1).says("`own.f` returned `100`, which is of type int");
    output.says("r = FOREACH n GENERATE own.f(n)").says("on line 4");
}

#[test]
fn a_partitioner_is_said_to_be_unused() {
    let script = "n = LOAD 'n.tsv';
        g = GROUP n BY $0 PARTITION BY org.apache.pig.builtin.RoundRobinPartitioner PARALLEL 2;
        STORE g INTO 'out';";
    let sandbox = Sandbox::new(&[("s.pig", script), ("n.tsv", "1\n2\n")]);
    sandbox.snout("run s.pig").exits(0).says("unused-partitioner").says("s.pig:2");
}
