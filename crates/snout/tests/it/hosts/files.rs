//! The files that functions, storers and streamed commands see, and those that they leave.

use super::in_java;
use crate::java::require_java;
use crate::sandbox::{Output, Sandbox};

const STORE_THEN: &str = "n = LOAD 'n.tsv' AS (n:int);\nrmf side\nSTORE n INTO 'side';\nexec;\n";

/// A project in which an earlier run has left another row in `side`, and whose test expects the fresh one in `r`.
fn with_stale_output(rest: &str) -> Sandbox {
    let fixture = "script = 's.pig'\n[[test]]\nname = 'fresh'\ngiven.n = [[7]]\nexpect.r = [[7]]\n";
    let script = format!("{STORE_THEN}{rest}\nSTORE r INTO 'out';\n");
    Sandbox::new(&[("s.pig", &script), ("s.pigtest.toml", fixture), ("side/part-m-00000", "1\n")])
}

fn with_stale_output_and_function(members: &str) -> Sandbox {
    let sandbox = with_stale_output("REGISTER udfs.jar;\nr = FOREACH n GENERATE F();");
    let source = format!(
        "import java.io.*; import java.util.*; import org.apache.hadoop.fs.Path;
        public class F extends org.apache.pig.EvalFunc<Integer> {{
            static org.apache.hadoop.fs.FileSystem files() throws IOException {{
                return org.apache.hadoop.fs.FileSystem.get(new org.apache.hadoop.conf.Configuration());
            }}
            {members}
        }}"
    );
    sandbox.write("F.java", source);
    sandbox.build_jar("udfs.jar", &["F.java"]);
    sandbox
}

fn exec(body: &str) -> String {
    format!("public Integer exec(org.apache.pig.data.Tuple t) throws IOException {{ {body} }}")
}

#[test]
fn a_cache_link_hides_the_users_file_of_that_name_and_leaves_it_alone() {
    require_java!();
    let body = "new java.io.FileWriter(\"log\").close(); return (int) new java.io.File(\"link\").length(); }
        public java.util.List<String> getCacheFiles() { return java.util.Arrays.asList(\"n.tsv#link\");";
    let sandbox = in_java(body);
    sandbox.write("link", "the user's own");
    let temporary = Sandbox::new(&[]);
    Output::of(sandbox.command("run s.pig").env("TMPDIR", temporary.folder())).exits(0).prints("(6)\n(6)\n(6)\n");
    assert_eq!(temporary.folder().read_dir().unwrap().count(), 0, "the links go with the run");
    assert_eq!(sandbox.read("link"), "the user's own");
    assert!(sandbox.path("log").is_file(), "what the function writes reaches the working folder");
}

#[cfg(unix)]
#[test]
fn a_command_finds_the_cache_files_of_a_property_in_a_private_folder() {
    let script = "SET mapred.cache.files 'data/n.tsv#link';
        n = LOAD 'data/n.tsv';
        r = STREAM n THROUGH `sh probe.sh`;
        DUMP r;";
    let probe = "cat link; echo kept > log; ls -ld \"$(pwd -P | sed 's|\\(snout-work-[^/]*\\).*|\\1|')\" | cut -c1-10";
    let sandbox = Sandbox::new(&[("s.pig", script), ("data/n.tsv", "5\n"), ("probe.sh", probe)]);
    sandbox.snout("run s.pig").exits(0).prints("(5)\n(drwx------)\n");
    assert_eq!(sandbox.read("log"), "kept\n");
}

#[cfg(unix)]
#[test]
fn a_command_in_a_test_reads_what_the_script_stored() {
    for definition in ["`cat side/part-m-00000`", "`cat link` CACHE('side/part-m-00000#link')"] {
        let sandbox = with_stale_output(&format!("DEFINE c {definition};\nr = STREAM n THROUGH c AS (n:int);"));
        sandbox.snout("test").exits(0);
        assert_eq!(sandbox.read("side/part-m-00000"), "1\n");
    }
}

#[cfg(unix)]
#[test]
fn a_command_in_a_test_is_refused_an_absolute_path_that_would_be_stale() {
    let sandbox = with_stale_output("r = STREAM n THROUGH `cat PLACE` AS (n:int);");
    refuses_the_stale_path(&sandbox, "s.pig");

    let sandbox = with_stale_output("r = STREAM n THROUGH `sh copy.sh` AS (n:int);");
    sandbox.write("copy.sh", "cat PLACE\n");
    refuses_the_stale_path(&sandbox, "copy.sh");
}

/// Writes the stale output's absolute path in place of `PLACE`, and its project's in place of `PROJECT`.
fn fill_in_paths(sandbox: &Sandbox, file: &str) {
    let text = sandbox.read(file).replace("PLACE", &sandbox.path("side/part-m-00000").to_string_lossy());
    sandbox.write(file, text.replace("PROJECT", &sandbox.folder().to_string_lossy()));
}

#[track_caller]
fn refuses_the_stale_path(sandbox: &Sandbox, file: &str) {
    fill_in_paths(sandbox, file);
    let output = sandbox.snout("test");
    assert_ne!(output.status, Some(0));
    assert!(format!("{output:?}").contains("only in its own copy"), "{output:?}");
}

fn with_stale_output_and_python(language: &str, argument: &str, path: &str) -> Sandbox {
    let sandbox = with_stale_output(&format!(
        "REGISTER 'own.py' USING {language} AS own;\nr = FOREACH n GENERATE own.f({argument});"
    ));
    let import = if language == "jython" { "" } else { "from pig_util import outputSchema\n" };
    let function = format!("@outputSchema('r:int')\ndef f(given):\n    return int(open({path}).read())\n");
    sandbox.write("own.py", format!("import os\n{import}{function}"));
    sandbox
}

#[cfg(unix)]
#[test]
fn a_python_function_in_a_test_never_reads_a_stale_file_by_its_absolute_path() {
    refuses_the_stale_path(&with_stale_output_and_python("streaming_python", "n", "'PLACE'"), "own.py");
    refuses_the_stale_path(&with_stale_output_and_python("streaming_python", "'PLACE'", "given"), "s.pig");
    let from_parts = with_stale_output_and_python("streaming_python", "'PROJECT'", "given + '/side/part-m-00000'");
    refuses_the_stale_path(&from_parts, "s.pig");

    let beside_itself = "os.path.join(os.path.dirname(__file__), 'side/part-m-00000')";
    with_stale_output_and_python("streaming_python", "n", beside_itself).snout("test").exits(0);
}

#[cfg(unix)]
#[test]
fn a_function_in_the_jvm_never_reads_a_stale_file_by_its_absolute_path() {
    require_java!();
    refuses_the_stale_path(&with_stale_output_and_python("jython", "n", "'PLACE'"), "own.py");

    let sandbox = with_stale_output_and_function(&exec("return new FileReader(\"PLACE\").read() - '0';"));
    fill_in_paths(&sandbox, "F.java");
    sandbox.build_jar("udfs.jar", &["F.java"]);
    refuses_the_stale_path(&sandbox, "s.pig");
}

#[test]
fn a_python_function_in_a_test_reads_what_the_script_stored() {
    let sandbox =
        with_stale_output("REGISTER 'own.py' USING streaming_python AS own;\nr = FOREACH n GENERATE own.f(n);");
    let source = "from pig_util import outputSchema\n@outputSchema('r:int')\ndef f(n):\n    return int(open('side/part-m-00000').read())\n";
    sandbox.write("own.py", source);
    sandbox.snout("test").exits(0);
}

#[test]
fn a_java_function_in_a_test_reads_what_the_script_stored() {
    require_java!();
    let body = "int relative = new Scanner(new File(\"side/part-m-00000\")).nextInt();
        int cached = new Scanner(new File(\"link\")).nextInt();
        Path part = files().globStatus(new Path(System.getenv(\"SIDE\"), \"part*\"))[0].getPath();
        return Math.min(Math.min(relative, cached), new Scanner(files().open(part)).nextInt());";
    let cached = "public List<String> getCacheFiles() { return Arrays.asList(\"side/part-m-00000#link\"); }";
    let sandbox = with_stale_output_and_function(&format!("{} {cached}", exec(body)));
    Output::of(sandbox.command("test").env("SIDE", sandbox.path("side"))).exits(0);
}

#[test]
fn a_java_function_in_a_test_cannot_change_files_through_hadoop() {
    require_java!();
    let sandbox = with_stale_output_and_function(&exec("files().delete(new Path(\"F.java\"), false); return 7;"));
    let output = sandbox.snout("test");
    assert!(format!("{output:?}").contains("can keep only the output of a STORE"), "{output:?}");
    assert!(sandbox.path("F.java").exists());
}

fn storing_with(members: &str) -> Sandbox {
    let source = format!(
        "import java.io.*; import org.apache.hadoop.mapreduce.Job;
        public class S extends org.apache.pig.builtin.PigStorage {{ {members} }}"
    );
    let script = "REGISTER udfs.jar;\nn = LOAD 'n.tsv' AS (n:int);\nSTORE n INTO 'day/out' USING S();\n";
    let sandbox = Sandbox::new(&[("s.pig", script), ("n.tsv", "1\n2\n"), ("S.java", &source)]);
    sandbox.build_jar("udfs.jar", &["S.java"]);
    sandbox
}

#[test]
fn a_storer_that_fails_is_told_so_and_replaces_nothing() {
    require_java!();
    let sandbox = storing_with(
        "public void putNext(org.apache.pig.data.Tuple row) { throw new IllegalStateException(\"full\"); }
        public void cleanupOnFailure(String location, Job job) throws IOException {
            super.cleanupOnFailure(location, job);
            new File(\"cleaned\").createNewFile();
        }",
    );
    sandbox.write("day/out/part-m-00000", "old\n");
    sandbox.snout("run --overwrite s.pig").exits(1).says("full");
    assert!(sandbox.path("cleaned").exists());
    assert_eq!(sandbox.stored("day/out"), "old\n");
}

#[cfg(unix)]
#[test]
fn what_a_storer_writes_without_hadoop_is_part_of_its_output() {
    require_java!();
    let sandbox = storing_with(
        "public void cleanupOnSuccess(String location, Job job) throws IOException {
            File folder = new File(location.replaceFirst(\"^file:\", \"\"));
            folder.mkdirs();
            new FileWriter(new File(folder, \"manifest\")).append(\"2 rows\").close();
        }",
    );
    sandbox.write("s.pigtest.toml", "script = 's.pig'\n[[test]]\nname = 'stores'\nexpect.'day/out' = [[1], [2]]\n");
    sandbox.snout("test").exits(0);
    assert!(!sandbox.path("day").exists(), "a test writes nothing");
    for command in ["run s.pig", "run --overwrite s.pig"] {
        sandbox.snout(command).exits(0);
        assert_eq!(sandbox.stored("day/out"), "1\n2\n");
        assert!(sandbox.path("day/out/manifest").exists());
    }
}
