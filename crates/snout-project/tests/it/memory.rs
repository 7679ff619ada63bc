//! Shows from salsa's events why the memory of a script that is being edited stays bounded.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use salsa::{EventKind, Setter};
use snout_analysis::{Answer, Database};
use snout_project::{Buffers, Options, Workspace, load, settle};

#[test]
fn new_statements_schemas_and_patterns_take_the_slots_of_old_ones() {
    let slots = Arc::new(AtomicUsize::new(0));
    let counted = slots.clone();
    let mut db = Database::observed(move |event| {
        counted.fetch_add(matches!(event.kind, EventKind::DidInternValue { .. }).into(), Ordering::Relaxed);
    });
    let text = |n: usize| -> Arc<str> {
        let own = format!("a = LOAD 'in' AS (name:chararray, f{n}:int); b = FILTER a BY name MATCHES 'x{n}.*';");
        format!("DEFINE few(r) RETURNS o {{ d = DISTINCT $r; $o = LIMIT d {n}; }}; {own} c = few(b); DUMP c;").into()
    };
    let context = Workspace::new(Options::default()).unconfigured_context("job.pig".as_ref());
    let script = load(&mut db, &context, text(0), &Buffers::default());
    let for_one_text = slots.load(Ordering::Relaxed);
    const EDITS: usize = 2000;
    for edit in 1..=EDITS {
        script.set_text(&mut db).to(text(edit));
        settle(&mut db, script, |_| Some(Answer::Absent));
    }
    // Salsa keeps a few revisions in each of its shards, whose number grows with that of the cores.
    let shards = 4 * std::thread::available_parallelism().unwrap().get().next_power_of_two();
    let slots = slots.load(Ordering::Relaxed);
    assert!(slots < EDITS.min(4 * shards * for_one_text), "{slots} slots, of which one text needs {for_one_text}");
}
