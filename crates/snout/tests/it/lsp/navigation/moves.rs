//! Moving a file or folder leaves every script and test of the project working.

use std::fs;

use crate::lsp::client::Client;
use crate::sandbox::{files_in, repository};

fn shop() -> Client {
    let (client, folder) = (Client::new(&[]), repository().join("examples/shop"));
    for path in files_in(&folder) {
        client.sandbox.write(path.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
    }
    client
}

#[test]
fn the_shop_example_works_after_each_move() {
    for (old, new, file, text) in [
        ("macros/ranking.pig", "ranking.pig", "report.pig", "IMPORT 'ranking.pig'"),
        ("macros/ranking.pig", "lib/top.macro", "report.pig", "IMPORT 'lib/top.macro'"),
        ("macros/ranking.pig", "macros/old/top.pig", "report.pig", "IMPORT 'old/top.pig'"),
        ("macros", "lib/pig", "snout.toml", "import-paths = [\"lib/pig\"]"),
        ("data", "samples", "snout.toml", "= \"samples\""),
        ("report.pig", "jobs/daily.pig", "report.pigtest.toml", "script = \"jobs/daily.pig\""),
        ("report.pigtest.toml", "tests/all.pigtest.toml", "tests/all.pigtest.toml", "script = \"../report.pig\""),
    ] {
        let mut client = shop();
        client.move_file(old, new);
        client.has(file, text);
        client.works();
    }
}

#[test]
fn registered_shipped_and_loaded_files_are_followed() {
    let script = "%default LIB 'lib'\nREGISTER '$LIB/f.py' USING jython AS f;\nREGISTER jars/*.jar\n\
        DEFINE cut `sh cut.sh` SHIP('bin/cut.sh');\na = LOAD 'in/a.tsv';\nb = STREAM a THROUGH `sh bin/cut.sh`;\n\
        STORE a INTO 'out';\nc = LOAD 'out';\n";
    let fixture = "[[test]]\ngiven.'in/a.tsv' = 'rows.tsv'\nexpect.a.count = 1\n";
    let mut client = Client::new(&[("a.pig", script), ("a.pigtest.toml", fixture), ("rows.tsv", "1\n")]);
    for name in ["lib/f.py", "jars/x.jar", "bin/cut.sh", "in/a.tsv", "out/part-0"] {
        client.sandbox.write(name, "");
    }
    for (old, new) in [
        ("lib/f.py", "lib/g.py"),
        ("lib", "udfs"),
        ("jars", "vendor"),
        ("bin/cut.sh", "bin/trim.sh"),
        ("in", "input"),
        ("out", "out.old"),
        ("rows.tsv", "tests/rows.tsv"),
    ] {
        client.move_file(old, new);
    }
    let moved = [("'lib'", "'udfs'"), ("f.py", "g.py"), ("jars", "vendor"), ("cut.sh", "trim.sh"), ("'in/", "'input/")];
    let expected = moved.iter().fold(script.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(client.sandbox.read("a.pig"), expected);
    client.has("a.pigtest.toml", "given.\"input/a.tsv\" = 'tests/rows.tsv'");
}

#[test]
fn a_moved_script_keeps_its_imports_and_its_settings() {
    let mut client = Client::new(&[
        ("snout.toml", "[[override]]\nscripts = ['jobs/*.pig']\nparams.N = 1\n"),
        ("jobs/a.pig", "IMPORT '../lib/outer.inc';\na = LOAD 'x';\nb = LIMIT a $N;\n"),
        ("lib/outer.inc", "IMPORT '../lib/inner.inc';\n"),
        ("lib/inner.inc", ""),
    ]);
    client.move_file("lib/inner.inc", "lib/base.inc");
    client.has("lib/outer.inc", "'../lib/base.inc'");
    client.move_file("jobs/a.pig", "a.pig");
    client.has("a.pig", "'lib/outer.inc'");
    client.has("lib/outer.inc", "'lib/base.inc'");
    client.has("snout.toml", "['jobs/*.pig', \"a.pig\"]");
    client.works();
}

#[test]
fn launchers_follow_a_moved_script() {
    let action = "<action name='a'>\n<pig><script>pig/a.pig</script></pig><ok to='end'/></action>";
    let mut client = Client::new(&[
        ("snout.toml", "launchers = ['run.sh', 'workflow.xml']\n"),
        ("run.sh", "#!/bin/sh\npig -x local -param A=1 \\\n  -f \"$HERE/pig/a.pig\"\n"),
        ("workflow.xml", &format!("<workflow-app name='w'><start to='a'/>\n{action}<end name='end'/></workflow-app>")),
        ("pig/a.pig", "a = LOAD 'x';\n"),
    ]);
    client.move_file("pig/a.pig", "jobs/b.pig");
    client.has("run.sh", "\"$HERE/jobs/b.pig\"");
    client.has("workflow.xml", "<script>jobs/b.pig</script>");
}

#[cfg(unix)]
#[test]
fn an_import_through_a_link_follows_its_file() {
    let mut client = Client::new(&[("a.pig", "IMPORT 'linked/m.pig';\n"), ("lib/m.pig", "")]);
    std::os::unix::fs::symlink("lib", client.sandbox.path("linked")).unwrap();
    client.move_file("lib/m.pig", "lib/k.pig");
    client.works();
    client.has("a.pig", "/k.pig'");
}
