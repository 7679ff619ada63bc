//! `snout init`, and the commands on a project that it has configured.

use crate::sandbox::{Output, Sandbox};

const WORKFLOW: &str = "<workflow-app xmlns='uri:oozie:workflow:0.4' name='shop'><start to='clean'/>
<action name='clean'><pig><script>clean.pig</script><param>OUT=${work}/clean</param>
  <file>/apps/v2.macro#shipped.macro</file></pig><ok to='report'/></action>
<action name='report'><pig><script>report.pig</script><param>IN=${work}/clean</param></pig><ok to='end'/></action>
<end name='end'/></workflow-app>";

const MACRO: &str = "DEFINE same(a) RETURNS b { $b = FILTER $a BY id > 0; };";

fn shop() -> Sandbox {
    Sandbox::new(&[
        ("oozie/workflow.xml", WORKFLOW),
        (
            "pig/clean.pig",
            "IMPORT 'shipped.macro';\na = LOAD 'raw' AS (id:int, price:int);\nb = same(a);\nSTORE b INTO '$OUT';",
        ),
        (
            "pig/report.pig",
            "REGISTER /opt/udfs.jar;\nIMPORT 'common.macro';\na = LOAD '$IN' AS (id:int, coupon:int, price:int);\nb = same(a);\nDUMP b;",
        ),
        ("shared/v2.macro", MACRO),
        ("macros/common.macro", MACRO),
        ("lib/udfs.jar", ""),
        ("tools/unused.jar", ""),
        ("raw", "1\t5\n"),
    ])
}

#[test]
fn init_alone_links_the_scripts_of_a_workflow() {
    let sandbox = shop();
    sandbox.snout("init").exits(0).says("Launchers start 2 of 2 scripts").says("parameter (work)");
    let config = sandbox.read("snout.toml");
    for line in
        ["launchers = [\"oozie/workflow.xml\"]", "class-path = [\"lib/udfs.jar\"]", "import-paths = [\"macros\"]"]
    {
        assert!(config.lines().any(|written| written == line), "{config}");
    }
    sandbox.snout("check").says("store-load-mismatch");
    sandbox.snout("graph --format text").says("${work}/clean");
    // The launcher sets the parameter, so Pig would not refuse the script.
    sandbox.snout("check --strict pig/clean.pig").exits(0);
}

#[test]
fn init_leaves_a_configuration_as_it_is() {
    let sandbox = shop();
    sandbox.write("snout.toml", "# mine");
    sandbox.snout("init").exits(2).says("is left as it is");
    sandbox.snout("init pig").exits(2).says("already configures this folder");
    sandbox.snout("init --print").exits(0).says("launchers = [\"oozie/workflow.xml\"]");
    assert_eq!(sandbox.read("snout.toml"), "# mine");
    assert!(!sandbox.path("pig/snout.toml").exists());
}

#[test]
fn a_macro_folder_does_not_hide_another_scripts_macros() {
    let importer = "IMPORT 'm.macro';\na = LOAD 'raw' AS (id:int);\nb = same(a);\nDUMP b;";
    let sandbox = Sandbox::new(&[
        ("x/jobs/a [1].pig", importer),
        ("x/lib's/m.macro", MACRO),
        ("y/b.pig", &importer.replace("same", "other")),
        ("y/m.macro", &MACRO.replace("same", "other")),
    ]);
    sandbox.snout("init").exits(0).says("Nothing in the scripts is unseen");
    sandbox.snout("check --deny-warnings").exits(0);
}

#[test]
fn a_run_writes_where_a_launcher_says_only_on_request() {
    let script = "%default OUT scratch\na = LOAD 'raw';\nSTORE a INTO '$OUT';";
    let sandbox = Sandbox::new(&[("a.pig", script), ("run.sh", "pig -p OUT=${BASE}real a.pig"), ("raw", "1\n")]);
    sandbox.snout("init").exits(0);
    sandbox.snout("run a.pig").exits(0);
    assert_eq!(sandbox.stored("scratch"), "1\n");
    sandbox.snout("run a.pig --launch nightly").exits(2).says("its launches are `run.sh:1`");
    sandbox.snout("run a.pig --launch run.sh:1").exits(1).says("BASE");
    sandbox.snout("run a.pig --launch run.sh:1 -p BASE=the-").exits(0);
    assert_eq!(sandbox.stored("the-real"), "1\n");
}

#[test]
fn a_tilde_is_the_home_folder() {
    let sandbox = Sandbox::new(&[
        ("snout.toml", "import-paths = ['~/macros']\nclass-path = ['~/gone.jar']"),
        ("a.pig", "IMPORT 'm.macro';\na = LOAD 'raw' AS (id:int);\nb = same(a);\nDESCRIBE b;"),
        ("home/macros/m.macro", MACRO),
    ]);
    let home = sandbox.path("home");
    let output = Output::of(sandbox.command("check --strict a.pig").env("HOME", &home).env("USERPROFILE", &home));
    output.exits(0).says("`~/gone.jar` does not exist").says("snout.toml:2");
}

#[test]
fn a_declared_loader_option_is_accepted_and_hides_no_other_mistake() {
    let script = "a = LOAD 'raw' USING PigStorage(',', '-skipBad -noschema') AS (id:int);\nDUMP a;";
    let sandbox = Sandbox::new(&[("a.pig", script), ("raw", "1\n")]);
    sandbox.snout("check").exits(1);
    sandbox.write("snout.toml", "loader-options.PigStorage = ['-skipBad']");
    sandbox.snout("check").exits(0);
    sandbox.snout("check --strict").exits(0);
    sandbox.write("a.pig", script.replace("noschema", "noshcema"));
    sandbox.snout("check").exits(1).says("`-noshcema` is not an option");
}
