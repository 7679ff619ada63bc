//! `snout diff --against`, with ports in awk.

use serde_json::json;

use crate::diff_scripts::report;
use crate::sandbox::{Sandbox, files_in};

const JOB: &str = "\
orders = LOAD 'data/orders.csv' USING PigStorage(',') AS (id:int, shop:chararray, amount:int);
large = FILTER orders BY amount > 100;
by_shop = GROUP large BY shop;
counts = FOREACH by_shop GENERATE group AS shop, COUNT(large) AS orders;
STORE counts INTO 'out/counts' USING PigStorage(',');
";
/// COUNT skips a row whose first field is null.
const PORT: &str = "BEGIN { FS = OFS = \",\" }\n$3 != \"\" && $3 > 100 { counts[$2] += $1 != \"\" }\n\
                    END { for (shop in counts) print shop, counts[shop] }\n";
const AGAINST: &str = "job.pig --against 'awk -f port.awk {orders} > {output}'";

fn project(script: &str, port: &str) -> Sandbox {
    Sandbox::new(&[("job.pig", script), ("port.awk", port)])
}

#[test]
fn a_right_port_passes_in_few_runs() {
    let tried = report(&project(JOB, PORT), AGAINST, 0)["scripts"][0]["tried"].take();
    assert!(tried["made_up_inputs"].as_u64() > Some(100) && tried["command_runs"].as_u64() <= Some(5), "{tried}");
}

#[test]
fn a_right_port_passes_although_a_cell_holds_the_delimiter() {
    let script = "a = LOAD 'a' AS (name:chararray, n:int);\nb = FILTER a BY n > 0;\nc = ORDER b BY n;\n\
                  STORE c INTO 'out' USING PigStorage(',');\n";
    let sandbox = project(script, "BEGIN { FS = \"\\t\" }\n$2 != \"\" && $2 > 0 { print $2 \"\\t\" $1 \",\" $2 }\n");
    sandbox.write("a", "Doe, Jane\t1\nRoe\t1\nPoe, Edgar\t1\n");
    sandbox.snout("diff job.pig --against 'awk -f port.awk a | sort -n | cut -f 2- > out'").exits(0);
    sandbox.snout("diff job.pig --against 'awk -f port.awk a | sort -nr | cut -f 2- > out'").exits(1);
}

#[test]
fn a_bracket_in_a_bag_hides_no_difference_and_makes_none() {
    let script = "a = LOAD 'a' AS (name:chararray, team:chararray);\nb = FILTER a BY team == 'x';\n\
                  c = GROUP b BY team;\nSTORE c INTO 'out';\n";
    let port = "BEGIN { FS = \"\\t\" }\n$2 == \"x\" { bag = bag \",(\" prefix $1 \",x)\" }\n\
                END { if (bag) print \"x\\t{\" substr(bag, 2) \"}\" }\n";
    let sandbox = project(script, port);
    sandbox.write("a", "[22\tx\nb\tx\n(c\tx\nd\tx\n");
    sandbox.snout("diff job.pig --against 'awk -f port.awk a > out'").exits(0);
    sandbox.snout("diff job.pig --against 'awk -v prefix=z -f port.awk a > out'").exits(1);
}

#[test]
fn a_cross_gets_few_rows() {
    let script = "a = LOAD 'a' AS (n:int);\nb = LOAD 'a' AS (n:int);\nc = LOAD 'a' AS (n:int);\nd = CROSS a, b, c;\n\
                  e = FOREACH (GROUP d ALL) GENERATE COUNT_STAR(d);\nSTORE e INTO 'out';\n";
    let sandbox = project(script, "END { if (NR) print NR * NR * NR }\n");
    sandbox.write("a", "1\n".repeat(10_000));
    let tried = report(&sandbox, "job.pig --against 'awk -f port.awk a > out'", 0)["scripts"][0]["tried"].take();
    assert_eq!(tried["local_rows"], 20, "{tried}");
}

#[test]
fn a_subtly_wrong_port_is_caught_on_one_row_in_few_runs() {
    for (right, wrong) in [("> 100", ">= 100"), ("+= $1 != \"\"", "+= 1"), ("{ counts", "&& $2 != \"\" { counts")] {
        let script = report(&project(JOB, &PORT.replace(right, wrong)), AGAINST, 1)["scripts"][0].take();
        assert_eq!(script["outputs"][0]["example"]["inputs"][0]["rows"].as_array().unwrap().len(), 1, "{script:#}");
        assert!(script["tried"]["command_runs"].as_u64() <= Some(8), "{script:#}");
    }
}

#[test]
fn a_port_with_the_scripts_own_paths_leaves_the_real_files_alone() {
    let sandbox = project(JOB, PORT);
    sandbox.write("data/orders.csv", "1,north,500\n");
    sandbox.write("out/counts", "real");
    let before = files_in(sandbox.folder());
    let report = report(&sandbox, "job.pig --against 'awk -f port.awk data/orders.csv > out/counts'", 0);
    assert_eq!(report["scripts"][0]["tried"]["local_rows"], json!(1));
    assert_eq!((files_in(sandbox.folder()), sandbox.read("out/counts")), (before, "real".into()));
}

#[test]
fn a_parameter_that_starts_a_path_stands_for_a_temporary_folder() {
    let script = JOB.replace("data/orders.csv", "$ROOT/in/*.csv").replace("out/counts", "$ROOT/$DAY/counts");
    let sandbox = project(&script, PORT);
    sandbox.write("real/7/counts", "real");
    let against = "diff job.pig -p DAY=7 --against 'awk -f port.awk {ROOT}/in/*.csv > {ROOT}/{DAY}/counts'";
    sandbox.snout(against).exits(0);
    sandbox.snout(&format!("{against} -p ROOT={}", sandbox.path("real").display())).exits(0);
    assert_eq!(sandbox.read("real/7/counts"), "real");
}

#[test]
fn a_command_that_is_not_told_where_to_write_in_place_of_a_real_output_is_not_run() {
    let sandbox = project(JOB, PORT);
    let real = sandbox.path("real").display().to_string();
    sandbox.write("job.pig", JOB.replace("out/counts", &real));
    sandbox.snout(&format!("diff job.pig --against 'awk -f port.awk {{input}} > {real}'")).exits(2).says("`{output1}`");
    assert!(!sandbox.path("real").exists());
    sandbox.snout("diff job.pig --against 'awk -f port.awk \"$SNOUT_INPUT_1\" > \"$SNOUT_OUTPUT_1\"'").exits(0);
}

#[test]
fn a_sorted_output_must_be_sorted_but_ties_may_fall_either_way() {
    let script = "a = LOAD 'a' AS (n:int, m:int);\nb = FILTER a BY n >= 0;\nc = ORDER b BY n;\nSTORE c INTO 'c';\n";
    let sandbox = project(script, "BEGIN { FS = \"\\t\" }\n$1 != \"\" && $1 >= 0\n");
    sandbox.snout("diff job.pig --against 'awk -f port.awk a | sort -k1,1n -k2,2r > c'").exits(0);
    sandbox.snout("diff job.pig --against 'awk -f port.awk a | sort -k1,1nr > c'").exits(1).says("in another order");
}

#[test]
fn the_flags_for_outputs_apply_to_the_commands() {
    let script = "a = LOAD 'a' AS (n:int);\nb = FILTER a BY n > 0 AND n < 100;\n\
                  c = FOREACH b GENERATE n, n / 3.0 AS third;\nSTORE c INTO 'c';\n";
    let sandbox = project(script, "$1 > 0 && $1 < 100 { printf \"%d\\t%.3f\\n\", $1, $1 / 3 }\n");
    let against = "diff job.pig --against 'awk -f port.awk a > c'";
    sandbox.snout(against).exits(1).says("third differs");
    sandbox.snout(&format!("{against} --tolerance 0.001")).exits(0);
    sandbox.snout(&format!("{against} --ignore third")).exits(0);
    sandbox.snout(&format!("{against} --ignore fourth")).exits(2).says("fourth");
}

#[test]
fn a_command_that_fails_writes_nothing_or_is_absent_is_named() {
    let sandbox = project(JOB, PORT);
    sandbox.snout("diff job.pig --against 'echo no such column >&2; exit 4'").exits(1).says("no such column");
    sandbox.snout("diff job.pig --against true").exits(1).says("it wrote nothing at `{output1}`");
    sandbox.snout("diff job.pig --against no-such-program").exits(2).says("cannot be started");
}

#[test]
fn an_output_that_needs_an_unseen_function_is_not_compared() {
    let sandbox = project(&JOB.replace("amount > 100", "acme.IsLarge(amount)"), PORT);
    sandbox.snout(&format!("diff {AGAINST}")).exits(3).says("acme.IsLarge");
}
