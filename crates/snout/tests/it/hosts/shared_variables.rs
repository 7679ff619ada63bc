//! Calls that share variables take turns on every row, as in Pig, also after the rows of the trial.

use super::{calling, counting, in_java};
use crate::java::require_java;
use crate::sandbox::Sandbox;

const ROWS: usize = 1200;

/// What two calls of a counter give.
fn turns() -> String {
    (1..=ROWS).map(|row| format!("({},{})\n", 2 * row - 1, 2 * row)).collect()
}

#[track_caller]
fn takes_turns(sandbox: &Sandbox, call: &str) {
    sandbox.write("n.tsv", counting(ROWS));
    sandbox.write("s.pig", sandbox.read("s.pig").replace(call, &format!("{call} AS first, {call} AS second")));
    sandbox.snout("run s.pig").exits(0).prints(&turns());
}

fn javascript_counter(statements: &str) -> Sandbox {
    let file = "var f = (function () { var calls = 0; return function (n) { return String(++calls); }; })();
        function next(n) { return f(n); }\nnext.outputSchema = 's:chararray';\n";
    let script =
        format!("REGISTER 'own.js' USING javascript AS own;\nrows = LOAD 'n.tsv' AS (n:int);\n{statements}\nDUMP r;\n");
    Sandbox::new(&[("own.js", file), ("s.pig", &script), ("n.tsv", &counting(ROWS))])
}

#[test]
fn after_a_flatten_and_in_a_nested_block() {
    let pair = "own.next(n) AS first, own.next(n) AS second";
    let grouped = "whole = GROUP rows ALL;";
    for statements in [
        format!("r = FOREACH rows GENERATE {pair};"),
        format!("{grouped} flat = FOREACH whole GENERATE FLATTEN(rows); r = FOREACH flat GENERATE {pair};"),
        format!("{grouped} r = FOREACH whole {{ pairs = FOREACH rows GENERATE {pair}; GENERATE FLATTEN(pairs); }};"),
    ] {
        javascript_counter(&statements).snout("run s.pig").exits(0).prints(&turns());
    }
}

#[test]
fn a_java_counter_in_a_field_a_map_or_another_class() {
    require_java!();
    takes_turns(&in_java("return ++calls;"), "F(n)");
    let map = "return counts.merge(\"calls\", 1, Integer::sum); }
        static final java.util.Map<String, Integer> counts = new java.util.HashMap<>(); {";
    takes_turns(&in_java(map), "F(n)");
    let other_class = "return ++Tally.ONLY.calls[0]; }
        static class Tally { static final Tally ONLY = new Tally(); int[] calls = {0};";
    takes_turns(&in_java(other_class), "F(n)");
}

#[test]
fn a_jython_counter_in_a_global_a_dictionary_or_an_object() {
    require_java!();
    for source in [
        "calls = 0\ndef f(n):\n    global calls\n    calls += 1\n    return calls\n",
        "seen = {'calls': 0}\ndef f(n):\n    seen['calls'] += 1\n    return seen['calls']\n",
        "class Tally(object):\n    calls = 0\ndef f(n):\n    Tally.calls += 1\n    return Tally.calls\n",
        "class Tally:\n    calls = 0\ntally = Tally()\ndef f(n):\n    tally.calls += 1\n    return tally.calls\n",
    ] {
        takes_turns(&calling("own.py", "jython", source), "own.f(n)");
    }
}

#[test]
fn a_variable_that_first_changes_after_the_trial_stops_the_run_unless_the_script_asks_for_the_order() {
    require_java!();
    let jython = "import re\ncalls = 0\nDIGITS = re.compile('[0-9]+')\nKNOWN = {'a': [1]}\n\
        def f(n):\n    global calls\n    DIGITS.match(str(n))\n    if n > 1198:\n        calls += 1\n    return calls\n";
    for (sandbox, call) in
        [(in_java("return n > 1198 ? ++calls : 0;"), "F(n)"), (calling("own.py", "jython", jython), "own.f(n)")]
    {
        let script = sandbox.read("s.pig").replace(call, &format!("{call} AS first, {call} AS second"));
        sandbox.write("s.pig", &script);
        sandbox.write("n.tsv", counting(1198));
        sandbox.snout("run s.pig").exits(0).prints(&"(0,0)\n".repeat(1198));

        sandbox.write("n.tsv", counting(ROWS));
        sandbox.snout("run s.pig").exits(3).says("SET snout.udf.rowbyrow true;");

        sandbox.write("s.pig", format!("SET snout.udf.rowbyrow true;\n{script}"));
        sandbox.snout("run s.pig").exits(0).prints(&format!("{}(1,2)\n(3,4)\n", "(0,0)\n".repeat(1198)));
    }
}
