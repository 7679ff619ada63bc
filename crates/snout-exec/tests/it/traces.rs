//! Following rows changes no result, and accounts for every row.

use std::sync::Arc;

use snout_exec::Options;
use snout_exec::trace::Trace;
use snout_plan::{NodeId, Operator, Release};

use crate::job::in_pieces;
use crate::random::{Judge, pipeline};
use crate::rows::typed_rows;

#[test]
fn a_trace_leaves_the_rows_of_random_pipelines_as_they_are() {
    let mut passages = 0;
    for seed in crate::seeds(0..40) {
        let pipeline = pipeline(seed, Judge::Snout, Release::default());
        let job = pipeline.job(&pipeline.outputs()).unwrap();
        let loads = job.plan.upstream(&job.dumps).into_iter();
        let start = loads.filter(|&node| matches!(*job.plan[node].operator, Operator::Load(_))).min().unwrap();
        for options in [Options::default(), Options { memory: Some(4 << 10), ..in_pieces() }] {
            let options = Options { optimise: false, ..options };
            let trace = Arc::new(Trace::new(start, None, 5));
            let traced = job.collect(&Options { trace: Some(trace.clone()), ..options.clone() }).unwrap();
            for (traced, plain) in traced.collected.iter().zip(job.collect(&options).unwrap().collected) {
                assert_eq!(typed_rows(&traced.rows, false), typed_rows(&plain.rows, false), "seed {seed}");
            }
            for journey in trace.take_journeys().rows {
                let rows = |node: &NodeId| journey.get(node).map_or(0, |passage| passage.rows);
                for id in job.plan.upstream(&job.dumps) {
                    let is_accounted_for = journey.get(&id).is_some_and(|passage| passage.rows + passage.dropped > 0);
                    let has_entered = job.plan[id].inputs.iter().any(|input| rows(input) > 0);
                    assert!(
                        is_accounted_for || !has_entered,
                        "seed {seed}: a row vanished in {id:?}\n{}",
                        pipeline.script
                    );
                }
                passages += journey.len();
            }
        }
    }
    assert!(passages > 400, "{passages}");
}
