use std::fs;
use std::path::PathBuf;

use crate::java::require_java;
use crate::sandbox::{Sandbox, files_in, repository};

/// An example without what running or building it has left.
fn copy_of(name: &str) -> Sandbox {
    let (example, sandbox) = (repository().join("examples").join(name), Sandbox::new(&[]));
    let is_made = |path: &PathBuf| ["out", "target"].iter().any(|made| path.starts_with(example.join(made)));
    for path in files_in(&example).into_iter().filter(|path| !is_made(path)) {
        sandbox.write(path.strip_prefix(&example).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
    }
    sandbox
}

#[test]
fn the_shop_report_checks_and_runs() {
    let sandbox = copy_of("shop");
    sandbox.snout("check --strict").exits(0).prints("Found no mistakes in 2 scripts.\n");
    let output = sandbox.snout("run report.pig").exits(0).prints("(Porto,2,161.0)\n(Leeds,2,86.5)\n(Bergen,1,62.5)\n");
    assert_eq!(output.stderr.matches("nulled-by-cast").count(), 1, "both jobs meet the value, and it is told once");
    output.says("the first is `two`, at line 9").says("Stored 3 rows in out/best-sellers.");
    assert_eq!(sandbox.stored("out/best-sellers"), "Bergen\tcoffee\t49.5\nLeeds\tteapot\t44.0\nPorto\tkettle\t69.0\n");
    sandbox.snout("run report.pig -p MONTH=2024-04 --overwrite").exits(0).prints("(Porto,1,22.0)\n");
}

#[test]
fn the_javascript_example_stores_its_schema() {
    let sandbox = copy_of("javascript");
    sandbox.snout("run subjects.pig").exits(0);
    assert_eq!(sandbox.stored("out"), "history\t77.5\tben\nmaths\t78.0\tada\n");
    assert_eq!(fs::read_to_string(sandbox.path("out/.pig_header")).unwrap(), "subject\tmedian\tbest\n");
}

#[test]
fn the_streaming_example_runs() {
    let balances = "(ada,2024-03-01,100)\n(ada,2024-03-02,80)\n(ada,2024-03-05,50)\n(ben,2024-03-01,15)\n";
    copy_of("streaming").snout("run balances.pig").exits(0).prints(balances);
}

#[test]
fn the_java_example_runs() {
    require_java!();
    let sandbox = copy_of("java");
    let sources = ["src/main/java/com/example/IsRobot.java", "src/main/java/com/example/Section.java"];
    sandbox.build_jar("target/visit-udfs.jar", &sources);
    sandbox.snout("run sections.pig").exits(0).prints("(blog,1)\n(docs,2)\n(home,1)\n");
}

#[test]
fn the_python_example_runs() {
    require_java!();
    let output = copy_of("python").snout("run latest.pig").exits(0).says("celsius: double}");
    output.says("(harbour,12,14.0)\n(harbour,15,15.0)\n(hill,9,5.0)\n(hill,12,)\n");
}

#[test]
fn the_ruby_example_runs() {
    require_java!();
    copy_of("ruby").snout("run slugs.pig").exits(0).prints("(1,hello-world)\n(2,10-ways-to-group-a-bag)\n(3,)\n");
}

#[test]
fn each_examples_fixtures_pass_and_fail_with_a_diff_once_its_script_is_broken() {
    let breakages = [
        ("java", "sections.pig", "NOT com", "com", "- missing   \"home\"   1\n"),
        ("javascript", "marks.js", "b.mark - a.mark", "a.mark - b.mark", "+ actual    \"history\"  77.5    \"ada\"\n"),
        ("python", "latest.pig", "BY hour", "BY hour DESC", "`recent` has the expected rows in another order"),
        ("ruby", "slugs.pig", "GENERATE id,", "GENERATE id + 1,", "+ actual    2   \"hello\"\n"),
        ("shop", "report.pig", "quantity * price", "quantity + price", "+ actual    \"Leeds\"  1       12.0\n"),
        ("streaming", "balances.pig", "BY day", "BY amount", "+ actual    \"ada\"    \"2024-03-02\"  -20\n"),
    ];
    let folders = fs::read_dir(repository().join("examples")).unwrap();
    assert_eq!(folders.filter(|entry| entry.as_ref().unwrap().path().is_dir()).count(), breakages.len());
    for (example, file, right, wrong, shown) in breakages {
        let sandbox = copy_of(example);
        let before = files_in(sandbox.folder());
        sandbox.snout("test").exits(0);
        assert_eq!(files_in(sandbox.folder()), before);
        sandbox.write(file, sandbox.read(file).replace(right, wrong));
        sandbox.snout("test").exits(1).says(shown);
    }
}
