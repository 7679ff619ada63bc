//! Shows from salsa's events which statements an edit makes it look at again.

use std::sync::{Arc, Mutex};

use salsa::{Database as _, EventKind, Setter};
use snout_analysis::{Database, Settings, analyze};

const SCRIPT: &str = "\
sales = LOAD 'sales' AS (shop:chararray, price:double, day:chararray);
large = FILTER sales BY price > 10;
slim = FOREACH large GENERATE shop, price;
by_shop = GROUP slim BY shop;
totals = FOREACH by_shop GENERATE group, SUM(slim.price);
other = LOAD 'other' AS (id:int);
STORE totals INTO 'out';
";

/// How many statements are parsed and how many are inferred after an edit.
fn work_after(before: &str, old: &str, new: &str) -> (usize, usize) {
    let executed = Arc::new(Mutex::new(Vec::new()));
    let log = executed.clone();
    let mut db = Database::observed(move |event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key.ingredient_index());
        }
    });
    let script = crate::script(&db, before, Settings::default());
    assert_eq!(analyze(&db, script).diagnostics, []);
    executed.lock().unwrap().clear();

    assert!(before.contains(old));
    script.set_text(&mut db).to(before.replacen(old, new, 1).into());
    analyze(&db, script);
    let executed = executed.lock().unwrap();
    let runs_of = |query: &str| executed.iter().filter(|index| db.ingredient_debug_name(**index) == query).count();
    assert_eq!(runs_of("analyze"), 1);
    (runs_of("parse"), runs_of("infer"))
}

#[test]
fn an_edit_that_keeps_the_schema_infers_no_later_statement() {
    assert_eq!(work_after(SCRIPT, "price > 10", "price > 100 AND day IS NOT NULL"), (1, 1));
    assert_eq!(work_after(SCRIPT, "'sales'", "'sales-2021'"), (1, 1));
}

#[test]
fn a_changed_schema_is_followed_only_as_far_as_it_matters() {
    // The LOAD, the FILTER that passes `day` on, and the FOREACH that drops it.
    assert_eq!(work_after(SCRIPT, "day:chararray", "day:int"), (1, 3));
    assert_eq!(work_after(SCRIPT, "price:double", "price:long"), (1, 6));
}

#[test]
fn moving_statements_costs_nothing() {
    assert_eq!(work_after(SCRIPT, "sales = ", "-- Sales by shop.\n\nsales = "), (0, 0));
}

#[test]
fn a_changed_parameter_reaches_only_the_statements_that_use_it() {
    let script = format!("%default LEAST 10\n{}", SCRIPT.replace("> 10", "> $LEAST"));
    assert_eq!(work_after(&script, "LEAST 10", "LEAST 20"), (1, 1));
}

#[test]
fn a_macro_is_not_inferred_again_for_an_edit_elsewhere() {
    let script =
        format!("DEFINE few(r) RETURNS o {{ d = DISTINCT $r; $o = LIMIT d 3; }};\n{SCRIPT}some = few(large);\n");
    assert_eq!(work_after(&script, "price > 10", "price > 11"), (1, 1));
}
